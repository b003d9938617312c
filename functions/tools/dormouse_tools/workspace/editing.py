"""Makes exact text replacements in any number of files: all of them or none."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import islice
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from dormouse.sdk import CallContext, ToolError, ToolResult
from dormouse_tools.workspace import notebooks, secret_scan, text_files
from dormouse_tools.workspace.disk.paths import WorkspaceFiles, WorkspacePath
from dormouse_tools.workspace.text_files import TextFile

MAX_CHARS = 1_000_000
DIFF_CHARS = 6000
ANY_LINE_END = r"(?:\r\n|\r(?!\n)|(?<!\r)\n)"

OldText = Annotated[
    str, Field(min_length=1, max_length=MAX_CHARS, description="Exactly as it is, without line numbers.")
]
NewText = Annotated[str, Field(max_length=MAX_CHARS)]


# One exact replacement in one file. A docstring here would become part of `multi_edit`'s schema in the prompt.
class Edit(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    path: WorkspacePath
    old_string: OldText
    new_string: NewText
    replace_all: bool = False


def apply(context: CallContext, files: WorkspaceFiles, edits: Sequence[Edit]) -> ToolResult:
    """Makes the edits in order, saves the files, and returns their diffs."""
    before: dict[Path, TextFile] = {}
    after: dict[Path, TextFile] = {}
    for number, edit in enumerate(edits):
        try:
            full_path = files.resolve_to_change(edit.path)
            if full_path not in before:
                before[full_path] = after[full_path] = text_files.decode_to_change(
                    text_files.load(files.file(edit.path))
                )
            after[full_path] = replaced(after[full_path], edit)
        except ToolError as error:
            if len(edits) == 1:
                raise
            raise ToolError(f"edits.{number} ({edit.path}): {error} None of the edits was made.") from None
    diffs, seen = [], dict[str, str]()
    for full_path, text in after.items():
        name, old = files.name(full_path), before[full_path]
        secret_scan.check(name, text.plain, old.plain)
        notebooks.check_if_notebook(name, text.plain)
        text_files.save(full_path, data := text.encode())
        diffs.append(text_files.diff(name, old.plain, text.plain, max(DIFF_CHARS // len(after), 300)))
        if text_files.version(name, old.encode()).items() <= context.seen.items():
            seen |= text_files.version(name, data)
    return ToolResult(text="\n".join([f"Edited {', '.join(map(files.name, after))}.", *diffs]), seen=seen)


def replaced(text: TextFile, edit: Edit) -> TextFile:
    """Returns a file with one edit made. The new text takes the line ends of the text that it replaces."""
    old, new = text_files.plain(edit.old_string), text_files.plain(edit.new_string)
    if old == new:
        raise ToolError("new_string: it is the same as old_string.")
    whole = text.plain
    if (first := whole.find(old)) < 0:
        raise ToolError(f"old_string: it is not in the file.{_nearest(text.lines, old)}")
    if not edit.replace_all and whole.find(old, first + 1) >= 0:
        starts = [found.start() for found in islice(re.finditer(f"(?={re.escape(old)})", whole), 11)]
        numbers = ", ".join(str(whole.count("\n", 0, start) + 1) for start in starts[:10])
        if len(starts) > 10:
            numbers += ", …"
        raise ToolError(
            f"old_string: it is in the file more than once (lines {numbers}). "
            "Add the lines around it, or set replace_all."
        )
    if len(whole) + whole.count(old) * (len(new) - len(old)) > text_files.MAX_BYTES:
        raise ToolError(f"new_string: the file would be over {text_files.MAX_BYTES // 2**20} MB.")
    if "\r" not in text.raw:
        return text.with_raw(whole.replace(old, new))
    usual = text.line_end

    def styled(found: re.Match[str]) -> str:
        own = text_files.LINE_END.search(found[0])
        return new.replace("\n", own[0] if own else usual)

    return text.with_raw(re.sub(ANY_LINE_END.join(map(re.escape, old.split("\n"))), styled, text.raw))


def _nearest(lines: list[str], old: str) -> str:
    """Returns a hint that shows the lines most like `old`, which was not found."""
    wanted = text_files.lines_of(old)
    squeezed, sought = ["".join(line.split()) for line in lines], ["".join(line.split()) for line in wanted]
    starts = (n for n, line in enumerate(squeezed) if line == sought[0] and squeezed[n : n + len(sought)] == sought)
    start, cause = next(starts, None), "It differs only in white space from"
    if start is None:
        offset, longest = max(enumerate(sought), key=lambda each: len(each[1]))
        matcher, best, cause = SequenceMatcher(b=longest[:300]), 0.7, "The nearest is at"
        for n, line in enumerate(squeezed[:20_000]):
            matcher.set_seq1(line[:300])
            if matcher.real_quick_ratio() > best and matcher.quick_ratio() > best and matcher.ratio() > best:
                start, best = max(n - offset, 0), matcher.ratio()
    if start is None:
        return " Read the file again."
    shown = (text_files.clipped(line, 300) for line in lines[start : start + min(len(wanted), 20)])
    return f" {cause} line {start + 1}:\n" + "\n".join(shown)
