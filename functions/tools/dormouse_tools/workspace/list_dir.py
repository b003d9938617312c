from pathlib import Path
from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, ToolResult, translatable
from dormouse_tools.workspace import file_walk
from dormouse_tools.workspace.declarations import on_disk, reading_tool
from dormouse_tools.workspace.disk.paths import WorkspaceFiles, WorkspacePath

MAX_ROWS = 500


@reading_tool(sentence=translatable("List a folder of the workspace"), icon="📂", keywords="ls tree directory files")
def list_dir(
    context: CallContext,
    path: WorkspacePath = ".",
    depth: Annotated[int, Field(ge=1, le=20)] = 1,
    pattern: Annotated[str | None, Field(max_length=500, description="Only these, such as *.py")] = None,
) -> ToolResult:
    """List a folder of the workspace, with sizes. What .gitignore names is shown, but not entered."""

    def listing(files: WorkspaceFiles) -> str:
        matches = file_walk.matcher(pattern or "*")
        found = [each for each in file_walk.walk(files, files.folder(path), depth=depth) if matches(each.relative_name)]
        rows = [_row(each) for each in found[:MAX_ROWS]]
        if len(found) > MAX_ROWS:
            rows.append(f"[{len(found) - MAX_ROWS:,} more. Give a folder, a pattern or a smaller depth.]")
        return "\n".join(rows) or ("Nothing matches." if pattern else "The folder is empty.")

    return on_disk(context, listing)


def _row(found: file_walk.WalkEntry) -> str:
    if found.entry.is_symlink():
        detail = f" -> {Path(found.entry.path).readlink()}"
    else:
        detail = "/" if found.is_folder else f"  {found.entry.stat().st_size:,} B"
    if found.is_ignored:
        detail += "  (ignored)"
    return found.name + detail
