from typing import Annotated

from pydantic import Field

from dormouse.sdk import OTHER_CHAT, CallContext, Effect, Role, ToolError, ToolResult, grants, tool, translatable
from dormouse.storage import chat_files
from dormouse_tools.telegram import chats, uploads


@tool(
    sentence=(
        translatable("Send the file {path} to {chat_id}"),
        translatable("Send the file {filename} to {chat_id}"),
        translatable("Send a file to {chat_id}"),
    ),
    effect=Effect.UNSAFE,
    role=Role.MEMBER,
    carries_data_out=True,
    harmless=chats.ONLY_SHOWS,
    subjects=OTHER_CHAT,
    grants=chats.GRANTS + grants.TELEGRAM + grants.files(chat_files.PREFIX, "GetObject"),
    layers=("telegram",),
    timeout=uploads.TOOL_SECONDS,
    everyday=True,
    icon="📎",
    keywords="attach export download pdf spreadsheet ics",
)
async def telegram_send_document(
    context: CallContext,
    path: Annotated[str | None, Field(description="A file of this chat. Export a workspace file first")] = None,
    content: Annotated[
        str | None, Field(min_length=1, max_length=1_000_000, description="Or a new file's text")
    ] = None,
    filename: Annotated[
        str | None, Field(max_length=chat_files.MAX_NAME_LENGTH, description="Needed with content")
    ] = None,
    caption: uploads.Caption = None,
    chat_id: chats.ChatId = None,
    reply_to_message_id: chats.MessageId | None = None,
) -> ToolResult:
    """Send a stored file, or text such as CSV, code or a calendar event."""
    to = chats.target(context, chat_id)
    if filename is not None and (not filename.strip(". ") or not filename.isprintable() or {"/", "\\"} & set(filename)):
        raise ToolError("filename: give a name with no folder, such as costs.csv.")
    if path is not None and content is None:
        file = uploads.stored_file(context, path, filename)
    elif path is None and content is not None and filename:
        file = uploads.File(filename, content.encode())
    else:
        raise ToolError("Give either path, or content and filename.")
    return await uploads.send(context, to, file, caption, reply_to_message_id)
