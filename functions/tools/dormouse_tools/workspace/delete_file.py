from dormouse.sdk import CallContext, ToolError, ToolResult
from dormouse_tools.workspace.declarations import changing_tool, on_disk
from dormouse_tools.workspace.disk import index
from dormouse_tools.workspace.disk.paths import Files, Given


@changing_tool(icon="🗑️", keywords="workspace remove clear reset")
def delete_file(context: CallContext, path: Given, recursive: bool = False) -> ToolResult:
    """Delete a file, link or folder of the workspace. With recursive, the path "." empties all of it."""
    if path == "." and recursive and not context.denied:  # This also works if the stored disk is damaged.
        return on_disk(context, lambda files: "Emptied the workspace.", afresh=True)

    def delete(files: Files) -> str:
        place = files.to_change(path, may_be_link=True)
        if not place.is_symlink() and files.existing(path).is_dir():
            if not recursive and any(place.iterdir()):
                raise ToolError(f"path: the folder {path} is not empty. Set recursive to delete all in it.")
            files.check_within(place)
        index.wipe(place)
        return f"Deleted {files.name(place)}."

    return on_disk(context, delete)
