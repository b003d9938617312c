import re
import time
import warnings
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, count
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from dormouse.runtime import forked
from dormouse.runtime.time_limits import TimeLimitError
from dormouse.sdk import CallContext, ToolError, ToolResult, translatable
from dormouse_tools.workspace import file_walk, text_files
from dormouse_tools.workspace.declarations import on_disk, reading_tool
from dormouse_tools.workspace.disk.paths import WorkspaceFiles, WorkspacePath

LINE_CHARS = 400
PAGE_CHARS = 28_000
SECONDS = 50
FILE_SECONDS = 10
LEADING_WILDCARD = re.compile(r"\A\.\*\??(?![?*+{])")
DEPENDS_ON_LINES = re.compile(r"\\[AZDWn]|\(\?<?!|\[\^|\[[^]]*\\s|\(\?[a-z]*s")
"""Finds what may match a line and not the text that holds it, or may run on through that text from every position."""

Hit = tuple[int, int]
"""The line and the column of a match, from 0."""


@reading_tool(sentence=translatable("Search the workspace for {pattern}"), icon="🔍", keywords="find text code ripgrep")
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
    deadline = time.monotonic() + SECONDS

    def rows(name: str, text: str) -> Iterator[str]:
        hits = _multiline_hits(expression, text) if multiline else _single_line_hits(expression, text)
        if (first := next(hits, None)) is None:
            return
        if output_mode == "content":
            yield from _content(name, text_files.lines_of(text), chain([first], hits), context_lines)
        else:
            yield f"{name}:{1 + sum(1 for _ in hits)}" if output_mode == "count" else name

    def events(files: WorkspaceFiles) -> Iterator[str | _Progress]:
        numbers = count()
        names = file_walk.files_in(files, files.existing(path), glob, everything=include_ignored)
        for name, text in file_walk.texts_in(files, names):
            yield _Progress(name, is_matching=True)
            yield from (row for row in rows(name, text) if next(numbers) >= offset)
            yield _Progress(name, is_matching=False)

    def search(files: WorkspaceFiles) -> ToolResult:
        with forked.started(partial(events, files)) as fork:
            return _page(fork, offset, limit, deadline)

    return on_disk(context, search)


class _Progress(NamedTuple):
    """The file that the search has reached, and whether the pattern is being matched against it now."""

    name: str
    is_matching: bool


def _page(fork: forked.Fork[str | _Progress], offset: int, limit: int, deadline: float) -> ToolResult:
    """Collects one page of rows from the search, or those that come in time."""
    shown, size, progress, until = list[str](), 0, _Progress("", is_matching=False), deadline
    try:
        while (event := fork.receive(until - time.monotonic())) is not None:
            if isinstance(event, _Progress):
                progress = event
                until = min(deadline, time.monotonic() + FILE_SECONDS) if event.is_matching else deadline
            elif len(shown) == limit or (size := size + len(event) + 1) > PAGE_CHARS:
                shown.append(f"[There is more. To read on, call again with offset={offset + len(shown)}.]")
                break
            else:
                shown.append(event)
    except (TimeLimitError, MemoryError) as error:
        note = _why_stopped(progress.name, error, is_overall=until == deadline)
        return ToolResult(text="\n".join([*shown, note]), is_error=not shown)
    text = "\n".join(shown).removesuffix("\n--")
    return ToolResult(text=text or ("There are no more matches." if offset else "No matches."))


def _why_stopped(name: str, error: BaseException, *, is_overall: bool) -> str:
    where = f" in {name}" if name else ""
    if isinstance(error, MemoryError):
        cause = f"Stopped{where}: the pattern needs too much memory."
    elif is_overall:
        cause = f"Stopped{where} at the limit of {SECONDS} s: the pattern is too slow for this many files."
    else:
        cause = f"Stopped{where}: the pattern took over {FILE_SECONDS} s on this one file."
    return (
        f"[{cause} The rest was not searched, and the same call would stop again. Narrow path or glob, or simplify the "
        "pattern: a repeat inside a repeat, as in (a+)+, is slow, and so is .* on very long lines.]"
    )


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
            expression = re.compile(pattern, flags)
            # The same lines match without a leading .*, which would be tried from every column of a long line.
            return expression if multiline else re.compile(LEADING_WILDCARD.sub("", pattern), flags)
    except (re.error, RecursionError, OverflowError) as error:
        raise ToolError(f"pattern: {error}. Put a backslash before ( [ {{ . * + ? to match them as they are.") from None


def _single_line_hits(expression: re.Pattern[str], text: str) -> Iterator[Hit]:
    """Searches line by line, and yields the first match of each."""
    # Most files have no match, and one search says so.
    if not DEPENDS_ON_LINES.search(expression.pattern) and not expression.search(text):
        return
    for number, line in enumerate(text_files.lines_of(text)):
        if found := expression.search(line):
            yield number, found.start()


def _multiline_hits(expression: re.Pattern[str], text: str) -> Iterator[Hit]:
    """Searches the whole text, and yields column 0 of each line that a match covers."""
    line = at = unseen = 0
    for found in expression.finditer(text):
        if found.start() < len(text):
            line, at = line + text.count("\n", at, found.start()), found.start()
            end = line + found[0].removesuffix("\n").count("\n") + 1
            yield from ((number, 0) for number in range(max(line, unseen), end))
            unseen = end


def _content(name: str, lines: list[str], hits: Iterable[Hit], context_lines: int) -> Iterator[str]:
    """Yields the matching lines and their context, in grep's format. Each match is yielded as soon as it is found."""

    def context(start: int, end: int) -> Iterator[str]:
        return (_row(name, "-", number, lines[number]) for number in range(start, min(end, len(lines))))

    unshown = after_end = 0  # The first line not yet shown, and the end of the last match's context.
    for number, column in hits:
        before = max(number - context_lines, unshown)
        yield from context(unshown, min(after_end, before))
        if context_lines and 0 < after_end < before:
            yield "--"
        yield from context(before, number)
        yield _row(name, ":", number, lines[number], column)
        unshown, after_end = number + 1, number + 1 + context_lines
    yield from context(unshown, after_end)
    if context_lines:
        yield "--"


def _row(name: str, sign: str, number: int, line: str, column: int = 0) -> str:
    start = max(column - LINE_CHARS // 4, 0) if len(line) > LINE_CHARS else 0
    ellipsis = "…" if start else ""
    return f"{name}{sign}{number + 1}{sign}{ellipsis}{text_files.clipped(line[start:], LINE_CHARS)}"
