from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, ToolResult, translatable
from dormouse_tools.workspace import file_walk
from dormouse_tools.workspace.declarations import on_disk, reading_tool
from dormouse_tools.workspace.disk.paths import WorkspaceFiles, WorkspacePath

MAX_ROWS = 200


@reading_tool(
    sentence=translatable("Find the files {pattern} in the workspace"), icon="🔍", keywords="filename wildcard search"
)
def glob(
    context: CallContext,
    pattern: Annotated[str, Field(min_length=1, max_length=500, description="Such as src/**/*.{ts,tsx} or *test*")],
    path: WorkspacePath = ".",
    include_ignored: bool = False,
) -> ToolResult:
    """Find files of the workspace by name, newest first. It leaves out what .gitignore names."""

    def find(files: WorkspaceFiles) -> str:
        names = list(file_walk.files_in(files, files.folder(path), pattern, everything=include_ignored))
        names.sort(key=lambda name: -(files.root / name).stat().st_mtime)
        rows = names[:MAX_ROWS]
        if len(names) > MAX_ROWS:
            rows.append(f"[{len(names) - MAX_ROWS:,} older ones are left out. Narrow the pattern.]")
        return "\n".join(rows) or "No file matches."

    return on_disk(context, find)
