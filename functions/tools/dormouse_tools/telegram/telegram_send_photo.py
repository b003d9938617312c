from typing import Annotated

from pydantic import Field

from dormouse.sdk import OTHER_CHAT, CallContext, Effect, Role, ToolResult, grants, tool, translatable
from dormouse.storage import chat_files
from dormouse_tools.telegram import chats, uploads


@tool(
    sentence=translatable("Send the photo {path} to {chat_id}"),
    effect=Effect.UNSAFE,
    role=Role.MEMBER,
    carries_data_out=True,
    harmless=chats.ONLY_SHOWS,
    subjects=OTHER_CHAT,
    grants=chats.GRANTS + grants.TELEGRAM + grants.files(chat_files.PREFIX, "GetObject"),
    layers=("telegram",),
    timeout=uploads.TOOL_SECONDS,
    icon="🖼️",
    keywords="picture screenshot show",
)
async def telegram_send_photo(
    context: CallContext,
    path: Annotated[str, Field(description="A file of this chat, such as attachments/12-cat.jpg")],
    caption: uploads.Caption = None,
    chat_id: chats.ChatId = None,
    reply_to_message_id: chats.MessageId | None = None,
) -> ToolResult:
    """Send an image file as a photo."""
    to = chats.target(context, chat_id)
    file = uploads.stored_file(context, path)
    return await uploads.send(context, to, file, caption, reply_to_message_id, as_photo=True)
