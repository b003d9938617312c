"""Renders what was recalled for the model."""

from collections.abc import Sequence
from datetime import datetime
from zoneinfo import ZoneInfo

from dormouse_agent.turn.markup import escape, tag, text_block
from dormouse_agent.turn.ports import Recalled
from dormouse_agent.turn.steps import Block
from dormouse_agent.turn.transcript import RECALLED

MAX_CHARS = 1500
NOTE = "Found by searching for the next message's words. May be unrelated or outdated"


def render(hits: Sequence[Recalled], zone: str | None) -> tuple[list[Block], tuple[int, ...]]:
    """Returns blocks for as many hits as fit `MAX_CHARS`, and the place of the one that holds outside content."""
    kept: list[Recalled] = []
    for hit in hits:
        if sum(map(len, _markups([*kept, hit], zone).values())) <= MAX_CHARS:
            kept.append(hit)
    markups = _markups(kept, zone)
    outside = tuple(place for place, is_outside in enumerate(markups) if is_outside)
    return [text_block(markup) for markup in markups.values()], outside


def _markups(hits: Sequence[Recalled], zone: str | None) -> dict[bool, str]:
    """Returns the markup of the hits, by whether they are outside content."""
    lines: dict[bool, list[str]] = {}
    for hit in hits:
        lines.setdefault(hit.is_outside, []).append(_line(hit, zone))
    return {is_outside: tag(RECALLED, "\n".join(each), note=NOTE) for is_outside, each in lines.items()}


def _line(hit: Recalled, zone: str | None) -> str:
    day = f"{datetime.fromtimestamp(hit.at, ZoneInfo(zone or 'UTC')):%a %Y-%m-%d}" if hit.at else None
    if hit.memory:
        return tag("memory", escape(hit.text), path=hit.memory, under=hit.heading or None, written=day)
    if hit.file:
        return tag("file", escape(hit.text), path=hit.file, date=day)
    return tag("said", escape(hit.text), id=hit.message_id, from_=hit.author, date=day)
