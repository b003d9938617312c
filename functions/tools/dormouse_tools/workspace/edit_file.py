from dormouse.sdk import CallContext, ToolResult, translatable
from dormouse_tools.workspace import editing
from dormouse_tools.workspace.declarations import changing_tool, on_disk
from dormouse_tools.workspace.disk.paths import WorkspacePath


@changing_tool(sentence=translatable("Edit the file {path}"), keywords="workspace change fix patch source code")
def edit_file(
    context: CallContext,
    path: WorkspacePath,
    old_string: editing.OldText,
    new_string: editing.NewText,
    replace_all: bool = False,
) -> ToolResult:
    """Replace an exact piece of text in a file of the workspace. It must occur once, unless replace_all is set."""
    edit = editing.Edit(path=path, old_string=old_string, new_string=new_string, replace_all=replace_all)
    return on_disk(context, lambda files: editing.apply(context, files, [edit]))
