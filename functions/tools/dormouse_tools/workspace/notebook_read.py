from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, ToolResult, translatable
from dormouse_tools.workspace import notebooks, text_files
from dormouse_tools.workspace.declarations import on_disk, reading_tool
from dormouse_tools.workspace.disk.paths import WorkspaceFiles, WorkspacePath


@reading_tool(sentence=translatable("Read the notebook {path}"), icon="📓", keywords="ipynb")
def notebook_read(
    context: CallContext,
    path: WorkspacePath,
    offset: Annotated[int, Field(ge=1, description="The first cell.")] = 1,
    limit: Annotated[int, Field(ge=1)] = 200,
) -> ToolResult:
    """Read a Jupyter notebook of the workspace: its cells, with their outputs and pictures."""

    def read(files: WorkspaceFiles) -> ToolResult:
        full_path = files.file(path)
        data = text_files.load(full_path)
        result = notebooks.show(notebooks.parse(text_files.decode(data).plain), offset, limit)
        return result.model_copy(update={"seen": text_files.version(files.name(full_path), data)})

    return on_disk(context, read)
