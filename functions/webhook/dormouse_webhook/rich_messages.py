"""Writes a rich message's blocks as marked text, with tables as rows and lists with their own labels."""

from collections.abc import Iterator, Sequence
from typing import Any

from dormouse.reading import marks
from dormouse_webhook import descriptions
from dormouse_webhook.marked_text import Json, Marker, Span, fenced, quoted

MAX_SPAN = 100
IGNORED_IN_BLOCKS = frozenset({"is_rtl", "is_bordered", "is_striped", "is_open", "zoom", "align", "valign", "name"})
"""The fields of a rich message that only say how it looks, or name a place to jump to."""
WRITTEN = frozenset(
    {"type", "text", "blocks", "items", "cells", "summary", "caption", "credit", "expression", "size", "language"}
    | {"label", "value", "has_checkbox", "is_checked", "is_header", "colspan", "rowspan"}
)
"""The fields that this module writes. Any other is described by name."""
UNLABELLED = ("paragraph", "anchor", "list", "table", "details", "map", *descriptions.UNOPENED)


def write(container: Json, marker: Marker) -> str:
    """Returns the text of a RichMessage, or of a block or a list item that holds blocks."""
    blocks = [_block(block, marker) for block in container.get("blocks", ())]
    return "\n\n".join(filter(None, [*blocks, _other_fields(container, marker)]))


def objects_in(value: Any) -> Iterator[Json]:
    """Yields every block and every formatted text inside a rich message."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from objects_in(each)


def _block(block: Json, marker: Marker) -> str:
    parts = (
        marks.labelled("details", _text(block.get("summary"), marker)),
        _text(block.get("text"), marker),
        "\n".join(_item(item, marker) for item in block.get("items", ())),
        "\n".join(_rows(block.get("cells", ()), marker)),
        f"$${block['expression']}$$" if "expression" in block else "",
        write(block, marker),
    )
    body = _framed(block, "\n".join(filter(None, parts)))
    return "\n".join(filter(None, (body, *_captions(block, marker))))


def _framed(block: Json, body: str) -> str:
    match type_ := block["type"]:
        case "heading":
            return f"{'#' * min(block['size'], 6)} {body}"
        case "pre":
            return fenced(body, block.get("language") or "")
        case "blockquote" | "pullquote":
            return quoted(body)
        case "divider":
            return "---"
    return body if type_ in (*UNLABELLED, "mathematical_expression") else marks.labelled(type_, body) or f"[{type_}]"


def _captions(block: Json, marker: Marker) -> Iterator[str]:
    caption = block.get("caption")
    # A RichBlockCaption has no type. A table's caption is a RichText, and a quotation has its own credit.
    parts = caption if isinstance(caption, dict) and "type" not in caption else {**block, "text": caption}
    yield marks.labelled("caption", _text(parts.get("text"), marker))
    yield marks.labelled("credit", _text(parts.get("credit"), marker))


def _other_fields(fields: Json, marker: Marker) -> str:
    others = descriptions.facts(fields, marker, WRITTEN | IGNORED_IN_BLOCKS)
    return f"[{others}]" if others else ""


def _item(item: Json, marker: Marker) -> str:
    box = f"{marks.checkbox(bool(item.get('is_checked')))} " if item.get("has_checkbox") else ""
    body = write(item, marker).replace("\n", "\n  ")
    return f"{item.get('label') or item.get('value', '-')} {box}{body}"


def _rows(rows: Sequence[Sequence[Json]], marker: Marker) -> Iterator[str]:
    """Yields a table's rows, with each cell in its own column also beside and below cells that span."""
    covered: dict[int, dict[int, str]] = {}
    for number, row in enumerate(rows):
        texts, column = covered.pop(number, {}), 0
        for cell in row:
            while column in texts:
                column += 1
            width, height = (min(cell.get(name) or 1, MAX_SPAN) for name in ("colspan", "rowspan"))
            blanks = dict.fromkeys(range(column, column + width), "")
            texts |= blanks | {column: _text(cell.get("text"), marker) + _other_fields(cell, marker)}
            for below in range(number + 1, min(number + height, len(rows))):
                covered.setdefault(below, {}).update(blanks | {column: "[merged with above]"})
        cells = [texts.get(index, "") for index in range(max(texts, default=0) + 1)]
        yield marks.table_row(cells)
        if row and all(cell.get("is_header") for cell in row):
            yield marks.table_row("---" for _ in cells)


def _text(rich_text: Any, marker: Marker) -> str:
    """Returns a RichText with its marks."""
    pieces: list[str] = []
    spans: list[Span] = []

    def add(node: Any, start: int, depth: int) -> int:
        """Adds a node's text and spans, and returns where it ends."""
        if isinstance(node, list):
            for each in node:
                start = add(each, start, depth)
            return start
        if isinstance(node, dict) and "text" in node:
            end = add(node["text"], start, depth + 1)
            if style := marker.style_of(node, depth):
                spans.append(Span(start, end, style))
            return end
        pieces.append(_textless(node, marker) if isinstance(node, dict) else node or "")
        return start + len(pieces[-1])

    add(rich_text, 0, 0)
    return marker.with_spans("".join(pieces), spans)


def _textless(node: Json, marker: Marker) -> str:
    match node["type"]:
        case "custom_emoji":
            return str(node["alternative_text"])
        case "mathematical_expression":
            return f"${node['expression']}$"
        case "anchor":
            return ""
    return f"[{descriptions.facts(node, marker)}]"
