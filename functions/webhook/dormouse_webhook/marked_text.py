"""Writes a text's formatting into it as marks, such as `[struck: 5]`, and redacts its secrets."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, groupby, pairwise
from typing import Any, NamedTuple

from dormouse.credentials.redaction import MARK, redact
from dormouse.formats.local_time import local_time
from dormouse.reading import marks

Json = Mapping[str, Any]

MAX_DEPTH = 16
SELF_EVIDENT = frozenset(
    {"mention", "hashtag", "cashtag", "bot_command", "url", "email", "phone_number", "custom_emoji"}
    | {"email_address", "bank_card_number", "anchor", "anchor_link"}
)
"""The types whose text says it all, and which get no mark."""
TARGETS = ("url", "email_address", "phone_number", "bank_card_number", "username", "hashtag", "cashtag", "bot_command")
"""The fields that say where a span leads, which its text need not show."""
ORDER = ("blockquote", "pre", "strikethrough", "spoiler", "link", "text_mention", "date_time")
"""The types that go outside the others, outermost first."""
LABELS = {"strikethrough": "struck", "underline": "underlined", "marked": "highlighted"}


class Style(NamedTuple):
    """One kind of formatting. Styles sort from the outermost to the innermost."""

    rank: int
    depth: int
    type: str
    detail: str


class Span(NamedTuple):
    """A style on a part of a text. Its ends count characters."""

    start: int
    end: int
    style: Style


Run = tuple[str, Sequence[Style]]
"""A piece of text in which the styles do not change."""


class Marker:
    """Marks the texts of one message, and collects the words that its marks touch."""

    def __init__(self, zone: str | None) -> None:
        self.zone = zone
        self.words: dict[str, None] = {}
        """Words and addresses as they read without marks, for search and for the list of known links."""

    def with_entities(self, text: str, entities: Iterable[Json]) -> str:
        """Returns a text with the Bot API's entities, whose offsets count UTF-16 units, written into it."""
        units = [0, *accumulate(1 + (character > "\uffff") for character in text)]
        spans = [
            Span(bisect_left(units, each["offset"]), bisect_left(units, each["offset"] + each["length"]), style)
            for each in entities
            if (style := self.style_of(each))
        ]
        return self.with_spans(text, spans)

    def with_spans(self, text: str, spans: Sequence[Span]) -> str:
        """Returns a text with its spans written into it. Secrets go first, since a mark inside one would hide it."""
        plain = redact(text)
        if not spans:
            return plain
        marked = _write(_runs(plain, spans if plain == text else _moved(spans, text, plain)), 0)
        untouched = set(marked.split())
        targets = [span.style.detail for span in spans if span.style.type == "link"]
        self.words |= dict.fromkeys([*targets, *(word for word in plain.split() if word not in untouched)])
        return marked.strip("\n")

    def style_of(self, entity: Json, depth: int = 0) -> Style | None:
        """Returns the style of a MessageEntity or a RichText, or None if it needs no mark."""
        type_ = entity["type"].removeprefix("expandable_")
        detail = entity.get("language") or entity.get("reference_name") or entity.get("name") or ""
        if target := next((entity[name] for name in TARGETS if entity.get(name)), None):
            type_, detail = "link", target
        elif type_ in SELF_EVIDENT:
            return None
        elif user := entity.get("user"):
            detail = f"{name_of(user)}, user {user['id']}"
        elif entity.get("unix_time") is not None:
            detail = local_time(entity["unix_time"], self.zone)
        if type_ == "code":
            return Style(len(ORDER) + 1, 0, type_, "")
        return Style(ORDER.index(type_) if type_ in ORDER else len(ORDER), depth, type_, redact(detail))


def name_of(sender: Json) -> str:
    """Returns the name of a User or a Chat."""
    return sender.get("title") or " ".join(filter(None, (sender.get("first_name"), sender.get("last_name"))))


def quoted(text: str) -> str:
    """Returns a quotation with `>` before each line, so that nothing in it can end it early."""
    return "\n".join(f"> {line}" for line in text.splitlines())


def fenced(text: str, language: str) -> str:
    fence = "`" * max(3, _most_backticks(text) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def _most_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)


def _moved(spans: Sequence[Span], text: str, redacted: str) -> list[Span]:
    """Returns the spans at their places in the redacted text. An end inside a secret moves to the end of its mark."""
    *pieces, last = redacted.split(MARK)
    old_starts, old_end = [], -1
    for piece in pieces:
        old_starts.append(max(text.find(piece, old_end + 1), old_end))
        old_end = old_starts[-1] + len(piece)
    old_starts.append(max(len(text) - len(last), old_end))
    new_starts = [0, *accumulate(len(piece) + len(MARK) for piece in pieces)]
    pieces.append(last)

    def move(place: int) -> int:
        index = bisect_right(old_starts, place) - 1
        offset, length = place - old_starts[index], len(pieces[index])
        return new_starts[index] + (offset if offset <= length else length + len(MARK))

    return [Span(move(span.start), move(span.end), span.style) for span in spans]


def _runs(text: str, spans: Sequence[Span]) -> list[Run]:
    changes: defaultdict[int, Counter[Style]] = defaultdict(Counter)
    for start, end, style in spans:
        if start < min(end, len(text)):
            changes[start][style] += 1
            changes[min(end, len(text))][style] -= 1
    runs: list[Run] = []
    active: Counter[Style] = Counter()
    for start, end in pairwise(sorted({0, len(text), *changes})):
        active += changes[start]
        runs.append((text[start:end], sorted(active)[:MAX_DEPTH]))
    return runs


def _write(runs: Sequence[Run], depth: int) -> str:
    """Returns the runs as marked text. Of two styles that overlap, the inner one is closed and opened again."""
    groups = [(styles, list(group)) for styles, group in groupby(runs, lambda run: run[1][depth : depth + 1])]
    texts = [_write(group, depth + 1) if styles else "".join(run[0] for run in group) for styles, group in groups]
    parts: list[str] = []
    for (styles, _), text, following in zip(groups, texts, [*texts[1:], ""], strict=False):
        if styles and styles[0].type in ("blockquote", "pre"):
            parts.append(_block(styles[0], text, parts[-1] if parts else "", following))
        else:
            parts.append(_inline(styles[0], text, following) if styles else text)
    return "".join(parts)


def _block(style: Style, text: str, before: str, following: str) -> str:
    """Returns a quotation or a block of code on lines of its own. A blank line ends a quotation."""
    is_quote = style.type == "blockquote"
    block = quoted(text) if is_quote else fenced(text.removesuffix("\n"), style.detail)
    missing_breaks = (2 if is_quote else 1) - (len(following) - len(following.lstrip("\n")))
    return ("\n" if before and not before.endswith("\n") else "") + block + ("\n" * missing_breaks if following else "")


def _inline(style: Style, text: str, following: str) -> str:
    match style.type:
        case "link":
            is_shown = text.strip() in (style.detail, f"@{style.detail}", f"#{style.detail}", f"${style.detail}")
            return text if is_shown else marks.link(text if text.strip() else f"{text}link", style.detail)
        case "code":
            ticks, space = "`" * (_most_backticks(text) + 1), " " if "`" in text else ""
            return f"{ticks}{space}{text}{space}{ticks}"
        case "superscript":
            return marks.superscript(text, following)
        case "subscript":
            return marks.subscript(text, following)
        case "text_mention" | "date_time":
            return f"{text} {marks.labelled('time' if style.type == 'date_time' else 'mentions', style.detail)}"
        case "reference" | "reference_link":
            return marks.labelled(f"{'note' if style.type == 'reference' else 'see note'} {style.detail}", text)
    return marks.labelled(LABELS.get(style.type, style.type), text)
