"""What the memory tools share: what a call may see, what it has seen, and whether it has run before."""

import hashlib
from typing import Annotated

from pydantic import Field

from dormouse import memory
from dormouse.memory import MemoryFile, MemoryLocation, MemorySummary
from dormouse.sdk import CallContext, grants

Path = Annotated[str, Field(description="Such as memories/notes/travel.md")]
LISTING = grants.table("memory", "Query", index="listed")
WRITING = grants.table("memory", "GetItem", "PutItem", "UpdateItem") + LISTING


def visible_scopes(context: CallContext) -> list[int]:
    """The caller's own comes first."""
    own = context.conversation.scope
    return list(dict.fromkeys([own, *memory.known_scopes()])) if context.sees_every_scope else [own]


def address(context: CallContext, place: MemoryLocation) -> str:
    return memory.address(place, context.conversation.scope)


def is_outside(context: CallContext, file: MemorySummary) -> bool:
    return file.marked or file.scope != context.conversation.scope


def seen(place: MemoryLocation, version: str | None) -> dict[str, str]:
    """For a result that shows the model this version, or that there is no such file."""
    return {_key(place): version or ""}


def version_seen(context: CallContext, place: MemoryLocation) -> str | None:
    return context.seen.get(_key(place)) or None


def digest(context: CallContext) -> str:
    return hashlib.sha256(f"{context.conversation.key} {context.call_id}".encode()).hexdigest()[:12]


def number_written(context: CallContext, file: MemoryFile) -> int | None:
    """The number of the version that an earlier run of this very call wrote."""
    call = digest(context)
    return file.number - file.calls[::-1].index(call) if call in file.calls else None


def receipt(context: CallContext, verb: str, place: MemoryLocation) -> str:
    shared = f" It is in the memory of chat {place.scope}, and can be read there."
    return f"{verb} {address(context, place)}." + shared * (place.scope != context.conversation.scope)


def _key(place: MemoryLocation) -> str:
    return f"memory:{place.scope}:{place.path}"
