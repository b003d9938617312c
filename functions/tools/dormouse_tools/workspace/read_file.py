from typing import Annotated

from pydantic import Field

from dormouse.reading import file_types, members, paging, reader
from dormouse.sdk import CallContext, ToolError, ToolResult, translatable
from dormouse_tools.workspace import notebooks, text_files
from dormouse_tools.workspace.declarations import on_disk, reading_tool
from dormouse_tools.workspace.disk.paths import WorkspaceFiles, WorkspacePath

PAGE_CHARS = 28_000


@reading_tool(
    sentence=translatable("Read the file {path}"),
    needs=("disk", "converted text"),
    icon="📖",
    keywords="workspace open cat view source code",
)
def read_file(
    context: CallContext,
    path: WorkspacePath,
    offset: Annotated[
        int,
        Field(
            ge=0,
            le=paging.MAX_OFFSET,
            description="The first line or cell, from 1. In a document, characters to skip.",
        ),
    ] = 0,
    limit: Annotated[int, Field(ge=1, description="Lines.")] = 2000,
    pages: Annotated[
        str, Field(max_length=200, coerce_numbers_to_str=True, description="Pages, sheets or slides: 2-5,9")
    ] = "",
    member: members.Member = "",
) -> ToolResult:
    """Read a file of the workspace: text with numbered lines, or a picture, PDF, office document, zip or notebook."""

    def read(files: WorkspaceFiles) -> ToolResult:
        full_path = files.file(path)
        data = text_files.load(full_path)
        result: ToolResult | None
        if member or file_types.of(data) != "text" or file_types.reader_of(data) == file_types.MAIL_READER:
            storage, zone = context.handover.converted_text, context.caller.timezone or ""
            result = reader.read(data, pages, offset, storage, member=member, zone=zone)
        else:
            text = text_files.decode(data)
            result = _as_notebook(text, offset, limit) if full_path.suffix.lower() == ".ipynb" else None
            result = result or ToolResult(text=_numbered(text, max(offset, 1), limit))
        return result.model_copy(update={"seen": text_files.version(files.name(full_path), data)})

    return on_disk(context, read)


def _as_notebook(text: text_files.TextFile, offset: int, limit: int) -> ToolResult | None:
    """Shows a notebook's cells. Returns None for a broken one, which is shown as text so that it can be mended."""
    try:
        notebook = notebooks.parse(text.plain)
    except ToolError:
        return None
    return notebooks.show(notebook, max(offset, 1), limit)


def _numbered(text: text_files.TextFile, first: int, limit: int) -> str:
    """Returns one page of numbered lines, from line `first` on."""
    if not (lines := text.lines):
        return "[The file is empty.]"
    if first > len(lines):
        raise ToolError(f"offset: the file has only {len(lines):,} lines.")
    shown, size = list[str](), 0
    for number, line in enumerate(lines[first - 1 : first - 1 + limit], first):
        row = f"{number:6}\t{text_files.clipped(line)}"
        if (size := size + len(row) + 1) > PAGE_CHARS:
            break
        shown.append(row)
    if (last := first + len(shown) - 1) < len(lines):
        shown.append(f"[Lines {first} to {last} of {len(lines)}. To read on, call again with offset={last + 1}.]")
    if text.encoding != "utf-8":
        shown.insert(0, f"[In {text.encoding}, which edits keep.]")
    return "\n".join(shown)
