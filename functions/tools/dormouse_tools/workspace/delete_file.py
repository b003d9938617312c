from dormouse.sdk import CallContext, Sentence, ToolError, ToolResult, translatable
from dormouse_tools.workspace.declarations import changing_tool, on_disk
from dormouse_tools.workspace.disk import index
from dormouse_tools.workspace.disk.paths import WorkspaceFiles, WorkspacePath


@changing_tool(
    sentence=(
        Sentence(
            text=translatable("Delete {path} from the workspace, with all that is in it"), when={"recursive": True}
        ),
        translatable("Delete {path} from the workspace"),
    ),
    icon="🗑️",
    keywords="workspace remove clear reset",
)
def delete_file(context: CallContext, path: WorkspacePath, recursive: bool = False) -> ToolResult:
    """Delete a file, link or folder of the workspace. With recursive, the path "." empties all of it."""
    if path == "." and recursive and not context.denied:  # This also works if the stored disk is damaged.
        return on_disk(context, lambda files: "Emptied the workspace.", from_empty=True)

    def delete(files: WorkspaceFiles) -> str:
        full_path = files.resolve_to_change(path, may_be_link=True)
        if not full_path.is_symlink() and files.existing(path).is_dir():
            if not recursive and any(full_path.iterdir()):
                raise ToolError(f"path: the folder {path} is not empty. Set recursive to delete all in it.")
            files.check_contents_allowed(full_path)
        index.wipe(full_path)
        return f"Deleted {files.name(full_path)}."

    return on_disk(context, delete)
