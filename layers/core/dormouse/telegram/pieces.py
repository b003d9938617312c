"""Cuts formatted text into pieces that each fit one Telegram message."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from dormouse.identity import Record

MAX_UNITS = 4096
MAX_ENTITIES = 100
MAX_LINK_BYTES = 8000  # Telegram refuses entities past an undocumented total size; this stays well inside it.
BREAKS = ("\n\n", "\n", " ", "。", "，", "、")
SPENT = "spent"
"""The `callback_data` of a button that does nothing. It holds the place of one that was used."""
CLOSE = "close"
"""The `callback_data` of a button that only removes its message's buttons."""


class Entity(Record):
    """Telegram's MessageEntity: `offset` and `length` count UTF-16 units."""

    type: str
    offset: int
    length: int
    url: str | None = None
    language: str | None = None


class Button(Record):
    """A button of an inline keyboard."""

    text: str
    callback_data: str | None = None
    url: str | None = None


Keyboard = tuple[tuple[Button, ...], ...]
"""The rows of buttons under a message."""


class Piece(Record):
    """The content of one Telegram message: its text, formatting and buttons."""

    text: str
    entities: tuple[Entity, ...] = ()
    buttons: Keyboard = ()
    html: str | None = None
    """The same content as a rich message, if it has a table or a formula."""
    marked: bool | None = None
    """Whether it quotes outside content. With None, it has its conversation's mark if the history keeps it.

    Otherwise None counts as True.
    """

    @property
    def bare_text(self) -> str:
        """The text for where there are no entities. It has `~~` around what is struck, which would read as true."""
        units = self.text.encode("utf-16-le")
        struck = (entity for entity in self.entities if entity.type == "strikethrough")
        edges = sorted(2 * edge for entity in struck for edge in (entity.offset, entity.offset + entity.length))
        return "~~".join(units[start:end].decode("utf-16-le") for start, end in pairwise([0, *edges, len(units)]))


@dataclass(frozen=True)
class Span:
    """Formatting over `text[start:end]`."""

    type: str
    start: int
    end: int
    url: str | None = None
    language: str | None = None


def keyboard(rows: Iterable[Mapping[str, str]]) -> Keyboard:
    """Builds an inline keyboard from rows that map each button's label to the command that it sends."""
    return tuple(tuple(Button(text=label, callback_data=data) for label, data in row.items()) for row in rows if row)


def split(
    text: str, spans: Sequence[Span] = (), limit: int = MAX_UNITS, html: Callable[[int, int], str | None] | None = None
) -> list[Piece]:
    """Cuts text into pieces: between blocks if possible, else between lines or words.

    Only white space at a cut is dropped.
    """
    units = [0, *accumulate(2 if character > "\uffff" else 1 for character in text)]
    ordered = sorted((span for span in spans if span.start < span.end), key=lambda span: (span.start, -span.end))
    starts = [span.start for span in ordered]
    pieces = []
    nearby: list[Span] = []  # The spans that the next piece may overlap.
    taken = 0
    start, first_word = _skip_blank_lines(text, 0)
    while start < len(text):
        furthest = bisect_right(units, units[start] + limit) - 1
        reached = bisect_right(starts, furthest)
        nearby, taken = [span for span in (*nearby, *ordered[taken:reached]) if span.end > start], reached
        longest = min(furthest, _room_for_spans(nearby, start, len(text)))
        cut = longest if longest == len(text) else _best_cut(text, nearby, start, longest)
        end = start + len(text[start:cut].rstrip())
        if end > start:
            inside = [span for span in nearby if span.start < end][:MAX_ENTITIES]
            entities = tuple(_entity(span, units, start, end) for span in inside)
            pieces.append(Piece(text=text[start:end], entities=entities, html=html(start, end) if html else None))
        start, first_word = (cut, first_word) if cut < first_word else _skip_blank_lines(text, cut)
    return pieces


def split_under(heading: str, text: str, spans: Sequence[Span]) -> list[Piece]:
    """Cuts text as `split` does, and puts this heading on each piece after the first."""
    units = len(heading.encode("utf-16-le")) // 2
    first, *rest = split(text, spans, MAX_UNITS - units)

    def headed(piece: Piece) -> Piece:
        entities = tuple(each.model_copy(update={"offset": each.offset + units}) for each in piece.entities)
        return Piece(text=heading + piece.text, entities=entities)

    return [first, *map(headed, rest)]


def _skip_blank_lines(text: str, start: int) -> tuple[int, int]:
    """Returns the position after any blank lines, and that of the first word. Indentation stays: it may be code."""
    position = start
    while position < len(text) and text[position].isspace():
        position += 1
    line = position if position == len(text) else max(start, text.rfind("\n", start, position) + 1)
    return line, position


def _room_for_spans(spans: Sequence[Span], start: int, end: int) -> int:
    """Returns where a piece must end to stay within the limits on entities and links."""
    link_bytes = 0
    for count, span in enumerate(spans, 1):
        link_bytes += len((span.url or "").encode())
        if (count > MAX_ENTITIES or link_bytes > MAX_LINK_BYTES) and span.start > start:
            return span.start
    return end


def _best_cut(text: str, spans: Sequence[Span], start: int, longest: int) -> int:
    earliest = start + (longest - start) // 2
    for span in spans:
        if span.type == "pre" and earliest < span.start < longest < span.end:
            return span.start
    for separator in BREAKS:
        if (found := text.rfind(separator, earliest, longest)) > start:
            return found + len(separator)
    return longest


def _entity(span: Span, units: Sequence[int], start: int, end: int) -> Entity:
    first, last = units[max(span.start, start)], units[min(span.end, end)]
    return Entity(
        type=span.type, offset=first - units[start], length=last - first, url=span.url, language=span.language
    )
