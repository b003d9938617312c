import io
from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, ToolError, ToolResult, translatable
from dormouse.storage import chat_files
from dormouse_tools.workspace import text_files
from dormouse_tools.workspace.declarations import changing_tool, on_disk
from dormouse_tools.workspace.disk import transfer
from dormouse_tools.workspace.disk.paths import WorkspaceFiles

MAX_BYTES = 100_000_000


@changing_tool(
    sentence=translatable("Copy {path} from this chat's files to the workspace"),
    asks="never",
    harmless="It adds a copy of a file of this chat to the workspace, and replaces nothing.",
    needs=("disk", "import"),
    icon="📥",
    keywords="bring spreadsheet upload",
)
def workspace_import(
    context: CallContext, path: Annotated[str, Field(max_length=300, description="Such as attachments/12-sales.xlsx")]
) -> ToolResult:
    """Copy a file of this chat (an attachment, render or download) into the workspace, under the same path."""
    chat_file = context.handover.chat_file
    assert chat_file

    def copy_in(files: WorkspaceFiles) -> str:
        full_path, file = files.resolve_to_change(chat_file.path), io.BytesIO()
        if not transfer.download(chat_file.url, file, MAX_BYTES):
            raise ToolError(f"path: {chat_files.no_file(path)}")
        if file.tell() > MAX_BYTES:
            raise ToolError(f"path: the file is over {MAX_BYTES // 10**6} MB.")
        if not full_path.exists():
            text_files.save(full_path, file.getvalue())
        elif not full_path.is_file() or full_path.read_bytes() != file.getvalue():
            raise ToolError(f"path: the workspace has a different {chat_file.path}. Move or delete that first.")
        return f"It is in the workspace as {chat_file.path} ({file.tell():,} bytes)."

    return on_disk(context, copy_in)
