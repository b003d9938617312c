from typing import Annotated

from pydantic import Field

from dormouse import memory
from dormouse.sdk import CallContext, Effect, Role, ToolError, ToolResult, grants, tool, translatable
from dormouse_tools.memory import calls

ChatId = Annotated[int | None, Field(gt=-(2**53), lt=2**53, description="Another chat, for the owner in private.")]


@tool(
    sentence=translatable("List the memory files of {chat_id}"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    grants=grants.table("memory", "Query") + calls.LIST_GRANTS,
    icon="🧠",
    keywords="notes index remember know people groups",
)
def memory_list(context: CallContext, chat_id: ChatId = None) -> ToolResult:
    """List memory files with their descriptions. For the owner, also the other chats that have some."""
    own = context.conversation.scope
    scope = context.scope_of(chat_id or own)
    if scope != own and not context.sees_every_scope:
        raise ToolError("chat_id: only this chat's memory can be reached from here.")
    context.require_open(scope, "chat_id")
    listed = memory.index(scope)
    lines = [_line(context, file) for file in listed] or ["There are no memory files."]
    if scope == own and (others := calls.visible_scopes(context)[1:]):
        lines.append(f"Other chats with a memory, to list by chat_id: {', '.join(map(str, others))}")
    outside = any(scope != own or file.has_outside_path for file in listed)
    return ToolResult(text="\n".join(lines), outside=outside)


def _line(context: CallContext, file: memory.MemorySummary) -> str:
    # Leaving a marked description out keeps a mere listing from marking the conversation.
    about = "(holds outside content)" if file.marked else file.description
    return f"{calls.address(context, file.place)} ({file.size:,} bytes) {about}".rstrip()
