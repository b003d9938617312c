"""Puts an import's steps in words."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import get_args

from dormouse.credentials.redaction import redact
from dormouse_cli.moving.found import Kind
from dormouse_cli.moving.planning.steps import Outcome, Step

LABELS: dict[Outcome, str] = {"brought": "bring", "changed": "change", "there": "there", "left": "leave"}
MAX_LISTED_NOTES = 12
MAX_WHAT_CHARS = 200


def plan(steps: list[Step]) -> Iterator[str]:
    """Yields the plan's lines. Several that are left for one reason have it once, after them."""
    for kind in get_args(Kind):
        if own := [step for step in steps if step.kind == kind]:
            yield from ("", kind)
        for outcome, label in LABELS.items():
            alike = _with_folders([step for step in own if step.outcome == outcome])
            alike = sorted(alike, key=lambda step: step.notes) if outcome == "left" else alike
            for notes, group in groupby(alike, key=lambda step: step.notes):
                for step in group:
                    detail = f" → {step.detail}" if step.detail else ""
                    yield printable(f"  {label:6}  {step.what[:MAX_WHAT_CHARS]}{detail}")
                    if outcome != "left":
                        yield from (printable(f"            {note}") for note in notes)
                if outcome == "left":
                    yield from (printable(f"            {note}") for note in notes)


def totals(steps: list[Step], *, is_done: bool) -> str:
    count = Counter(step.outcome for step in steps)
    bring, leave = ("Brought", "left") if is_done else ("To bring", "to leave")
    return (
        f"{bring} as they are: {count['brought']:,}; with a change: {count['changed']:,}; "
        f"there already: {count['there']:,}; {leave}: {count['left']:,}."
    )


def printable(line: str) -> str:
    """Returns a line without keys, and without what a terminal would take for a command. Names can hold both."""
    return "".join(each if each.isprintable() else "?" for each in redact(line))


def _with_folders(steps: list[Step]) -> list[Step]:
    """Returns the steps with one for each folder of many memory files that need no note."""

    def folder(step: Step) -> str | None:
        return (
            posixpath.dirname(step.what)
            if step.kind == "Memory" and not step.notes and " chat " not in step.detail
            else None
        )

    sizes, merged = Counter(map(folder, steps)), {}
    for place, step in enumerate(steps):
        if (name := folder(step)) and sizes[name] > MAX_LISTED_NOTES:
            target = step.detail and f"{posixpath.dirname(step.detail)}/"
            merged[name] = Step(step.kind, f"{name}/: {sizes[name]:,} files", step.outcome, detail=target)
        else:
            merged[f"{place}:"] = step
    return list(merged.values())
