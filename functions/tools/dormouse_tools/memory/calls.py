"""What the memory tools share: what a call may see, what it has seen, and whether it has run before."""

import hashlib
from typing import Annotated

from pydantic import Field

from dormouse import memory
from dormouse.i18n import tr, translatable
from dormouse.memory import MemoryFile, MemoryLocation, MemorySummary, known_versions, profile
from dormouse.sdk import CallContext, ToolResult, grants
from dormouse.telegram.pieces import Piece, keyboard

Path = Annotated[str, Field(description="As memories/notes/travel.md")]
UNDOABLE = (
    "The file is marked in turn, `/memory undo` takes the change back, and the last version written without outside "
    "content is always kept."
)
HELD_FOR_MODEL = " It counts once the person has checked it, since outside content had a part in it."
HELD_FOR_PERSON = translatable(
    "🧠 I changed your profile, but text from outside, such as a web page or a forward, may have had a part in it. "
    "The change counts once you have checked it and pressed Trust."
)
LIST_GRANTS = grants.table("memory", "Query", index="listed")
WRITE_GRANTS = grants.table("memory", "GetItem", "PutItem", "UpdateItem") + LIST_GRANTS


def visible_scopes(context: CallContext) -> list[int]:
    """Returns the scopes whose memory the call may read, with its own first."""
    own = context.conversation.scope
    others = memory.known_scopes() if context.sees_every_scope else []
    return [each for each in dict.fromkeys([own, *others]) if each not in context.closed_chats]


def address(context: CallContext, location: MemoryLocation) -> str:
    """Returns the path by which this conversation names the file."""
    return memory.address(location, context.conversation.scope)


def is_outside(context: CallContext, file: MemorySummary) -> bool:
    """Returns whether the file counts as outside content: it is marked, or is another chat's."""
    return file.marked or file.scope != context.conversation.scope


def seen(location: MemoryLocation, version: str | None) -> dict[str, str]:
    """Returns the `seen` entry for a result that shows the model this version, or that there is no such file."""
    return {known_versions.key(location): version or ""}


def version_seen(context: CallContext, location: MemoryLocation) -> str | None:
    """Returns the version of the file that the model last saw, if any."""
    return context.seen.get(known_versions.key(location)) or None


def digest(context: CallContext) -> str:
    """Returns a short id of this call, which is stored with what it writes."""
    return hashlib.sha256(f"{context.conversation.key} {context.call_id}".encode()).hexdigest()[:12]


def number_written(context: CallContext, file: MemoryFile) -> int | None:
    """Returns the number of the version that an earlier run of this same call wrote, if one did."""
    call = digest(context)
    return file.number - file.calls[::-1].index(call) if call in file.calls else None


def confirmation(context: CallContext, verb: str, file: MemorySummary, known: dict[str, str]) -> ToolResult:
    """Returns the result of a write, with `known` as its `seen`.

    It says so if the file is in another chat's memory, or is a profile whose change waits for the person's trust.
    """
    text, receipt = f"{verb} {address(context, file.place)}.", None
    if file.scope != context.conversation.scope:
        text += f" It is in the memory of chat {file.scope}, and can be read there."
    elif file.marked and profile.is_at(file.place):
        text += HELD_FOR_MODEL
        receipt = Piece(text=tr(HELD_FOR_PERSON), buttons=keyboard([{tr("Check it"): "/memory profile"}]))
    return ToolResult(text=text, receipt=receipt, seen=known)
