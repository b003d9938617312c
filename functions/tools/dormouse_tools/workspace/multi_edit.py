from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, Subject, ToolResult, translatable
from dormouse_tools.workspace import editing
from dormouse_tools.workspace.declarations import changing_tool, on_disk


@changing_tool(
    sentence=translatable("Edit files in the workspace"),
    subjects=(Subject(kind="path", argument="edits.path"),),
    keywords="workspace refactor rename patch code",
)
def multi_edit(
    context: CallContext, edits: Annotated[list[editing.Edit], Field(min_length=1, max_length=100)]
) -> ToolResult:
    """Make several exact replacements in order, in one or more files of the workspace: all of them or none."""
    return on_disk(context, lambda files: editing.apply(context, files, edits))
