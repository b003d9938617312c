from dormouse.sdk import CallContext, ToolResult, translatable
from dormouse_tools.workspace import editing, text_files
from dormouse_tools.workspace.declarations import on_disk, reading_tool
from dormouse_tools.workspace.disk.paths import WorkspaceFiles, WorkspacePath


@reading_tool(
    sentence=translatable("Compare the file {path} with an earlier text"), icon="🔍", keywords="compare changes"
)
def show_diff(context: CallContext, path: WorkspacePath, original_content: editing.NewText) -> ToolResult:
    """Show a unified diff from a text that you give to a file of the workspace as it is now."""

    def compare(files: WorkspaceFiles) -> str:
        full_path = files.file(path)
        now = text_files.decode(text_files.load(full_path)).plain
        original = text_files.plain(original_content)
        return (
            "No differences found."
            if now == original
            else text_files.diff(files.name(full_path), original, now, 100_000)
        )

    return on_disk(context, compare)
