from dormouse.sdk import CallContext, Subject, ToolError, ToolResult, translatable
from dormouse_tools.workspace.declarations import changing_tool, on_disk
from dormouse_tools.workspace.disk.paths import WorkspaceFiles, WorkspacePath


@changing_tool(
    sentence=translatable("Move {source} to {destination}"),
    subjects=(Subject(kind="path", argument="source"), Subject(kind="path", argument="destination")),
    keywords="workspace",
)
def move_file(context: CallContext, source: WorkspacePath, destination: WorkspacePath) -> ToolResult:
    """Move or rename a file or folder of the workspace. The destination is its whole new path, and must be free."""

    def move(files: WorkspaceFiles) -> str:
        old = files.resolve_to_change(source, "source", may_be_link=True)
        new = files.resolve_to_change(destination, "destination", may_be_link=True)
        if not old.is_symlink():
            files.existing(source, "source")
        if new.is_symlink() or new.exists():
            raise ToolError(f"destination: {destination} exists. Give a free path, or delete that first.")
        if new.is_relative_to(old):
            raise ToolError("destination: it is inside the source.")
        files.check_contents_allowed(old)
        files.check_contents_allowed(old, as_if_at=new)
        new.parent.mkdir(parents=True, exist_ok=True)
        old.rename(new)
        return f"Moved {files.name(old)} to {files.name(new)}."

    return on_disk(context, move)
