"""Joins a paragraph's runs of text, so that neighbours with the same formatting share one mark."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from dormouse.reading import marks


class Look(NamedTuple):
    """The formatting of a run that changes what it means."""

    labels: tuple[str, ...] = ()
    """Such as "deleted" and "struck", the outermost first."""
    link: str = ""
    script: str = ""
    """`^` for raised text and `_` for lowered text."""


Span = tuple[Look, str]
PLAIN = Look()
MIN_SHIFT = 3
"""Text that is raised or lowered by fewer half-points is only being lined up with its neighbours."""
LONGEST_NOTE_SIGN = 3


def script_of(half_points: float) -> str:
    return "^" if half_points >= MIN_SHIFT else "_" if half_points <= -MIN_SHIFT else ""


def paragraph(spans: Sequence[Span]) -> str:
    """Returns a paragraph's text. One that is raised or lowered as a whole is small print, and gets no mark for it."""
    if any(look.script for look, _ in spans):
        scripts = {look.script for look, text in spans if text.strip()}
        if len(scripts) == 1 and sum(len(text) for _, text in spans) > LONGEST_NOTE_SIGN:
            spans = [(look._replace(script=""), text) for look, text in spans]
    return joined(spans).rstrip()


def joined(spans: Sequence[Span]) -> str:
    if len(spans) == 1 and spans[0][0] == PLAIN:
        return spans[0][1]
    return _labelled([span for span in spans if span[1]], 0)


def _labelled(spans: list[Span], depth: int) -> str:
    return "".join(
        marks.labelled(label[0], _labelled(list(group), depth + 1)) if label else _linked(list(group))
        for label, group in groupby(spans, lambda span: span[0].labels[depth : depth + 1])
    )


def _linked(spans: list[Span]) -> str:
    return "".join(marks.link(_scripted(list(group)), link) for link, group in groupby(spans, lambda s: s[0].link))


def _scripted(spans: list[Span]) -> str:
    runs = [(script, "".join(text for _, text in group)) for script, group in groupby(spans, lambda s: s[0].script)]
    parts = []
    for (script, text), (next_script, following) in zip(runs, [*runs[1:], ("", "")], strict=True):
        mark = marks.superscript if script == "^" else marks.subscript
        parts.append(mark(text, "" if next_script else following) if script else text)
    return "".join(parts)
