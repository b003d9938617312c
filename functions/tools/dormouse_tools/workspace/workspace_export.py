from dormouse.sdk import CallContext, Effect, ToolError, ToolResult, translatable
from dormouse_tools.workspace.declarations import on_disk, reading_tool
from dormouse_tools.workspace.disk import transfer
from dormouse_tools.workspace.disk.paths import WorkspaceFiles, WorkspacePath

MAX_BYTES = 50 * 2**20
"""The largest file that Telegram lets a bot send."""


@reading_tool(
    sentence=translatable("Copy {path} from the workspace to this chat's files"),
    effect=Effect.REPEATABLE,
    harmless="It adds a copy of a file to this chat's files, and replaces nothing.",
    needs=("disk", "export"),
    icon="📤",
    keywords="share picture download",
)
def workspace_export(context: CallContext, path: WorkspacePath) -> ToolResult:
    """Copy a file of the workspace to this chat's files, for telegram_send_document or telegram_send_photo to send."""
    chat_file = context.handover.chat_file
    assert chat_file

    def export(files: WorkspaceFiles) -> str:
        full_path = files.file(path)
        if not 0 < (size := full_path.stat().st_size) <= MAX_BYTES:
            raise ToolError(f"path: the file has {size:,} bytes, and Telegram takes from 1 byte to 50 MB.")
        with full_path.open("rb") as file:
            transfer.upload_once(chat_file.url, file)
        return f"Copied, and not sent yet. To send it, use the path {chat_file.path}"

    return on_disk(context, export)
