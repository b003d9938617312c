import io
from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, ToolError, ToolResult
from dormouse_tools.workspace import text_files
from dormouse_tools.workspace.declarations import changing_tool, on_disk
from dormouse_tools.workspace.disk import transfer
from dormouse_tools.workspace.disk.paths import Files

MAX_BYTES = 100_000_000


@changing_tool(asks="never", needs=("disk", "import"), icon="📥", keywords="bring spreadsheet upload")
def workspace_import(
    context: CallContext, path: Annotated[str, Field(max_length=300, description="Such as attachments/12-sales.xlsx")]
) -> ToolResult:
    """Copy a file of this chat (an attachment, render or download) into the workspace, under the same path."""
    lent = context.handover.chat_file
    assert lent

    def bring(files: Files) -> str:
        place, file = files.to_change(lent.path), io.BytesIO()
        if not transfer.download(lent.url, file, MAX_BYTES):
            raise ToolError(f"path: this chat has no file {path}.")
        if file.tell() > MAX_BYTES:
            raise ToolError(f"path: the file is over {MAX_BYTES // 10**6} MB.")
        if not place.exists():
            text_files.save(place, file.getvalue())
        elif not place.is_file() or place.read_bytes() != file.getvalue():
            raise ToolError(f"path: the workspace has a different {lent.path}. Move or delete that first.")
        return f"It is in the workspace as {lent.path} ({file.tell():,} bytes)."

    return on_disk(context, bring)
