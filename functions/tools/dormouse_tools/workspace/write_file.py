from dormouse.sdk import CallContext, Sentence, ToolError, ToolResult, translatable
from dormouse_tools.workspace import editing, notebooks, secret_scan, text_files
from dormouse_tools.workspace.declarations import changing_tool, on_disk
from dormouse_tools.workspace.disk.paths import WorkspaceFiles, WorkspacePath


@changing_tool(
    sentence=(
        Sentence(text=translatable("Add to the file {path}"), when={"append": True}),
        translatable("Write the file {path}"),
    ),
    keywords="workspace create save script",
)
def write_file(context: CallContext, path: WorkspacePath, content: editing.NewText, append: bool = False) -> ToolResult:
    """Create a text file in the workspace, add to one, or replace one that you have read."""

    def write(files: WorkspaceFiles) -> ToolResult:
        full_path = files.resolve_to_change(path)
        name, existed = files.name(full_path), full_path.exists()
        if full_path.is_dir() or path.endswith("/"):
            raise ToolError(f"path: {path} is a folder. Give a file's name; its folders are made for it.")
        data = text_files.load(full_path) if existed else b""
        is_known = not data or text_files.version(name, data).items() <= context.seen.items()
        if not (is_known or append or context.by_hand):
            raise ToolError(f"path: {name} exists, and you have not read it as it is now. Read it first.")
        old = text_files.decode_to_change(data)
        added = old.match_line_ends(content)
        new = old.with_raw(old.raw + added if append else added)
        secret_scan.check(name, new.plain, old.plain)
        notebooks.check_if_notebook(name, new.plain)
        text_files.save(full_path, data := new.encode())
        if not existed:
            verb = "Created"
        elif append:
            verb = "Added to"
        else:
            verb = "Replaced"
        seen = text_files.version(name, data) if is_known or not append else {}
        return ToolResult(text=f"{verb} {name}. Lines: {len(new.lines):,}.", seen=seen)

    return on_disk(context, write)
