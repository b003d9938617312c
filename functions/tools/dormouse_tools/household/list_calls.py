"""What the list tools share: their function, finding a list by its name, and changing it once."""

import zlib
from collections.abc import Callable
from functools import partial
from typing import Annotated

from pydantic import AfterValidator, Field

from dormouse.credentials.redaction import redact
from dormouse.household import list_messages, list_names, lists
from dormouse.household.lists import SharedList
from dormouse.identity import Conversation
from dormouse.sdk import CallContext, Effect, Role, ToolError, ToolResult, grants, tool
from dormouse.telegram.errors import RefusedError, UnavailableError

list_tool = partial(
    tool,
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    function="lists",
    grants=grants.table("household", "GetItem", "PutItem", "DeleteItem", "Query", keys=(f"{lists.BOX}*",))
    + grants.table("household", "GetItem", keys=("consent:*",))
    + grants.table("config", "BatchGetItem")
    + grants.table("messages", "Query")
    + grants.TELEGRAM,
    layers=("telegram",),
    timeout=30,
    icon="📝",
)


def _one_line(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return redact(" ".join(text.split()))


Name = Annotated[str, Field(max_length=lists.MAX_NAME_CHARS + 40, description="Its name"), AfterValidator(_one_line)]
Texts = Annotated[
    list[Annotated[str, Field(max_length=lists.MAX_ITEM_CHARS), AfterValidator(_one_line)]],
    Field(max_length=lists.MAX_ITEMS),
]


def find(context: CallContext, name: str) -> SharedList | None:
    return list_names.among(list_names.labelled(context.conversation.scope), name)


def overview(context: CallContext, opening: str = "", *, is_error: bool = False) -> ToolResult:
    """Returns a result that names this chat's lists. A name that someone else chose is outside content."""
    found = list_names.labelled(context.conversation.scope)
    lines = [f"- {label}: {state_of(context, each)}" for label, each in found]
    return ToolResult(
        text=opening + ("\n".join(["The lists here:", *lines]) if lines else "There are no lists here."),
        is_error=is_error,
        outside=any(each.named_by != context.caller.user_id for _, each in found),
    )


def no_such(context: CallContext) -> ToolResult:
    return overview(context, "list: there is none of that name. ", is_error=True)


def state_of(context: CallContext, shown: SharedList) -> str:
    """Says how many of a list's items are open, and who else sees it. A group is told only how many do."""
    others = [scope for scope in (shown.scope, *shown.shared_with) if scope != context.conversation.scope]
    audience = "only in this chat"
    if others:
        audience = f"shared with {list_names.names_of(others) if context.conversation.is_private else 'other chats'}"
    return f"{sum(not each.is_done for each in shown.items)} open of {len(shown.items)}, {audience}"


def require_own(context: CallContext, shown: SharedList, verb: str) -> None:
    if shown.scope != context.conversation.scope:
        raise ToolError(f"Only the chat that made this list can {verb} it.")


def require_short(name: str, field: str) -> None:
    if len(name) > lists.MAX_NAME_CHARS:
        raise ToolError(f"{field}: a name has {lists.MAX_NAME_CHARS} characters at most.")


async def change(context: CallContext, found: SharedList, edit: Callable[[SharedList], SharedList]) -> SharedList:
    """Applies `edit` unless this call has, and brings the list's messages up to date."""
    call = zlib.crc32(context.call_id.encode())

    def once(old: SharedList) -> SharedList:
        return old if call in old.calls else edit(old).but(calls=(*old.calls, call)[-lists.REMEMBERED_CALLS :])

    new = lists.change(found.scope, found.id, context.conversation.scope, once)
    await list_messages.refresh(new)
    return new


async def show(shown: SharedList, to: Conversation) -> bool:
    """Sends a list's message, and returns whether Telegram took it."""
    try:
        await list_messages.send(shown, to)
    except (RefusedError, UnavailableError):
        return False
    return True
