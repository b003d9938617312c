import re
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Literal

from pydantic import Field

from dormouse.sdk import CallContext, ToolError, ToolResult
from dormouse_tools.workspace import file_walk, text_files
from dormouse_tools.workspace.declarations import on_disk, reading_tool
from dormouse_tools.workspace.disk.paths import WorkspaceFiles, WorkspacePath

LINE_CHARS = 400
PAGE_CHARS = 28_000


@reading_tool(icon="🔍", keywords="find text code ripgrep")
def grep(
    context: CallContext,
    pattern: Annotated[str, Field(min_length=1, max_length=2000, description="A regular expression.")],
    path: WorkspacePath = ".",
    glob: Annotated[str | None, Field(max_length=500, description="Only these files: *.{py,pyi} or !*.lock")] = None,
    output_mode: Literal["content", "files_with_matches", "count"] = "content",
    context_lines: Annotated[int, Field(ge=0, le=50)] = 0,
    ignore_case: bool = False,
    multiline: Annotated[bool, Field(description="A match may span lines.")] = False,
    include_ignored: bool = False,
    offset: Annotated[int, Field(ge=0, le=10**7, description="Rows to skip.")] = 0,
    limit: Annotated[int, Field(ge=1, le=2000)] = 200,
) -> ToolResult:
    """Search the text of the workspace's files. It leaves out what .gitignore names, and binary files."""
    expression = _compiled(pattern, ignore_case=ignore_case, multiline=multiline)

    def rows(files: WorkspaceFiles) -> Iterator[str]:
        names = file_walk.files_in(files, files.existing(path), glob, everything=include_ignored)
        for name, text in file_walk.texts_in(files, names):
            if hits := _multiline_hits(expression, text) if multiline else _single_line_hits(expression, text):
                if output_mode == "content":
                    yield from _content(name, text_files.lines_of(text), hits, context_lines)
                else:
                    yield f"{name}:{len(hits)}" if output_mode == "count" else name

    def search(files: WorkspaceFiles) -> str:
        shown, size = list[str](), 0
        for row in islice(rows(files), offset, None):
            if len(shown) == limit or (size := size + len(row) + 1) > PAGE_CHARS:
                shown.append(f"[There is more. To read on, call again with offset={offset + len(shown)}.]")
                break
            shown.append(row)
        return "\n".join(shown).removesuffix("\n--") or ("There are no more matches." if offset else "No matches.")

    return on_disk(context, search)


def _compiled(pattern: str, *, ignore_case: bool, multiline: bool) -> re.Pattern[str]:
    flags = re.MULTILINE
    if ignore_case:
        flags |= re.IGNORECASE
    if multiline:
        flags |= re.DOTALL
    if re.search(r"\[:[a-z]+:\]", pattern):
        raise ToolError("pattern: for classes such as [:digit:], write \\d, \\w or \\s.")
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(pattern, flags)
    except (re.error, RecursionError, OverflowError) as error:
        raise ToolError(f"pattern: {error}. Put a backslash before ( [ {{ . * + ? to match them as they are.") from None


def _single_line_hits(expression: re.Pattern[str], text: str) -> dict[int, int]:
    """Searches line by line, and returns the column of the first match by line number, from 0."""
    # Most files have no match, and one search says so. Some patterns match a line and not the text that holds it.
    if not re.search(r"\\[AZ]|\(\?<?!", expression.pattern) and not expression.search(text):
        return {}
    return {n: found.start() for n, line in enumerate(text_files.lines_of(text)) if (found := expression.search(line))}


def _multiline_hits(expression: re.Pattern[str], text: str) -> dict[int, int]:
    """Searches the whole text, and returns column 0 for each line that a match covers."""
    hits, line, at = dict[int, int](), 0, 0
    for found in expression.finditer(text):
        if found.start() < len(text):
            line, at = line + text.count("\n", at, found.start()), found.start()
            hits |= dict.fromkeys(range(line, line + found[0].removesuffix("\n").count("\n") + 1), 0)
    return hits


def _content(name: str, lines: list[str], hits: dict[int, int], context_lines: int) -> Iterator[str]:
    """Yields the matching lines and their context, in grep's format."""
    numbers = sorted(
        {n for hit in hits for n in range(max(hit - context_lines, 0), min(hit + context_lines + 1, len(lines)))}
    )
    for number, following in zip(numbers, [*numbers[1:], None], strict=True):
        line, sign = lines[number], ":" if number in hits else "-"
        start = max(hits.get(number, 0) - LINE_CHARS // 4, 0) if len(line) > LINE_CHARS else 0
        ellipsis = "…" if start else ""
        yield f"{name}{sign}{number + 1}{sign}{ellipsis}{text_files.clipped(line[start:], LINE_CHARS)}"
        if context_lines and following != number + 1:
            yield "--"
