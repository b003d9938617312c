"""Shows an edit's old and new text as one diff, which is easier for an approver to judge."""

import json
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

MAX_COMPARED_LINES = 1000


def in_place_of_edits(arguments: dict[str, Any]) -> dict[str, Any]:
    """Returns the arguments with each edit's two texts replaced by a diff.

    Arguments of any other shape are unchanged.
    """
    if _is_edit(arguments):
        return _other_arguments(arguments) | {"diff": "\n".join(["", *_diff_lines(arguments)])}
    edits = arguments.get("edits")
    if isinstance(edits, list) and edits and all(map(_is_edit, edits)):
        lines = [line for edit in edits for line in (_heading(_other_arguments(edit)), *_diff_lines(edit))]
        return arguments | {"edits": "\n".join(["", *lines])}
    return arguments


def _is_edit(value: Any) -> bool:
    has_both = isinstance(value, dict) and all(isinstance(value.get(key), str) for key in ("old_string", "new_string"))
    return has_both and "diff" not in value


def _other_arguments(edit: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in edit.items() if name not in ("old_string", "new_string")}


def _heading(rest: dict[str, Any]) -> str:
    return f"@@ {json.dumps(rest['path'] if rest.keys() == {'path'} else rest, ensure_ascii=False)}"


def _diff_lines(edit: dict[str, Any]) -> Iterator[str]:
    old, new = edit["old_string"], edit["new_string"]
    if old.endswith("\n") and (new.endswith("\n") or not new):
        old, new = old[:-1], new[:-1]
    before, after = old.split("\n"), new.split("\n") if edit["new_string"] else []
    is_small = len(before) + len(after) <= MAX_COMPARED_LINES
    steps = (
        SequenceMatcher(None, before, after).get_opcodes() if is_small else [("replace", 0, len(before), 0, len(after))]
    )
    for kind, start, end, new_start, new_end in steps:
        yield from (("  " if kind == "equal" else "- ") + line for line in before[start:end])
        yield from (f"+ {line}" for line in after[new_start:new_end] if kind != "equal")
