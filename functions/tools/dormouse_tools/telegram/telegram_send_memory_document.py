from typing import Annotated

from pydantic import Field

from dormouse import memory
from dormouse.sdk import OTHER_CHAT, CallContext, Effect, Role, ToolError, ToolResult, grants, tool, translatable
from dormouse_tools.telegram import chats, uploads


@tool(
    sentence=translatable("Send the memory file {path} to {chat_id}"),
    effect=Effect.UNSAFE,
    role=Role.MEMBER,
    carries_data_out=True,
    harmless=chats.ONLY_SHOWS,
    subjects=OTHER_CHAT,
    grants=chats.GRANTS + grants.TELEGRAM + grants.table("memory", "GetItem"),
    layers=("telegram",),
    timeout=uploads.TOOL_SECONDS,
    icon="📎",
    keywords="export download notes",
)
async def telegram_send_memory_document(
    context: CallContext,
    path: Annotated[str, Field(description="As memories/notes/travel.md")],
    caption: uploads.Caption = None,
    chat_id: chats.ChatId = None,
    reply_to_message_id: chats.MessageId | None = None,
) -> ToolResult:
    """Send one of your memory files as a document."""
    to = chats.target(context, chat_id)
    location = memory.locate_for_call(context, path)
    stored = memory.read(location)
    if stored is None:
        raise ToolError(f"path: there is no {memory.address(location, context.conversation.scope)}.")
    file = uploads.File(location.path.rpartition("/")[2], stored.content.encode())
    return await uploads.send(context, to, file, caption, reply_to_message_id)
