"""Telegram's rules for a rich message in HTML. Of its tags, the stand-in knows those for text, tables and formulas."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser
from typing import Any

from dormouse_cli.local.telegram.errors import require
from dormouse_cli.local.telegram.state import Json

MAX_CHARACTERS = 32_768
MAX_BLOCKS = 500
MAX_DEPTH = 16
MAX_COLUMNS = 20
NAMED_ENTITIES = {
    "lt",
    "gt",
    "amp",
    "quot",
    "apos",
    "nbsp",
    "hellip",
    "mdash",
    "ndash",
    "lsquo",
    "rsquo",
    "ldquo",
    "rdquo",
}
STYLES = {"b": "bold", "i": "italic", "u": "underline", "s": "strikethrough", "code": "code", "tg-spoiler": "spoiler"}
INLINE = {*STYLES, "a", "br", "tg-math"}
BLOCKS = {"p", "pre", "blockquote", "table", "tg-math-block"}
CHILDREN = {
    **dict.fromkeys(("", "blockquote"), BLOCKS),
    **dict.fromkeys(("p", "th", "td", "a", *STYLES), INLINE),
    "table": {"tr"},
    "tr": {"th", "td"},
    "pre": {"code"},
}
ATTRIBUTES = {"a": {"href"}, "code": {"class"}, "table": {"bordered", "striped"}, "th": {"align"}, "td": {"align"}}


@dataclass
class _Node:
    """An HTML element and its children."""

    tag: str
    attributes: dict[str, str | None] = field(default_factory=dict)
    children: list["_Node | str"] = field(default_factory=list)

    @property
    def nodes(self) -> list["_Node"]:
        return [child for child in self.children if isinstance(child, _Node)]

    @property
    def text(self) -> str:
        return "".join(child if isinstance(child, str) else child.text for child in self.children)


class _Parser(HTMLParser):
    """Builds a tree of nodes, and refuses the HTML that Telegram refuses."""

    def __init__(self) -> None:
        super().__init__()
        self.open = [_Node("")]
        self.blocks = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        parent, node = self.open[-1], _Node(tag, dict(attrs))
        _require_valid(tag in CHILDREN.get(parent.tag, ()), f'Unsupported start tag "{tag}"')
        _require_valid(node.attributes.keys() <= ATTRIBUTES.get(tag, set()), f'Unsupported attribute of "{tag}"')
        parent.children.append(node)
        if tag in BLOCKS or tag == "tr":
            self.blocks += 1
        _require_valid(self.blocks <= MAX_BLOCKS, "too many blocks")
        _require_valid(len(self.open) <= MAX_DEPTH, "nested too deeply")
        _require_valid(parent.tag != "tr" or len(parent.nodes) <= MAX_COLUMNS, "too many table columns")
        if tag != "br":
            self.open.append(node)

    def handle_endtag(self, tag: str) -> None:
        _require_valid(tag == "br" or self.open.pop().tag == tag, "Unexpected end tag")

    def handle_data(self, data: str) -> None:
        _require_valid(
            self.open[-1].tag not in ("", "blockquote", "table", "tr") or data.isspace(), "text outside a block"
        )
        self.open[-1].children.append(data)


def content(rich_message: Json) -> Json:
    """Checks a rich message, and returns the fields that it gets. It has no `text`."""
    require(rich_message.keys() == {"html"}, "the stand-in knows rich messages only as html")
    html = rich_message["html"]
    require(not re.search("[\ud800-\udfff]", html), "strings must be encoded in UTF-8")
    _require_valid(set(re.findall(r"&(\w+);", html)) <= NAMED_ENTITIES, "Unsupported HTML entity")
    parser = _Parser()
    parser.feed(html)
    parser.close()
    root, *unclosed = parser.open
    _require_valid(not unclosed, "Can't find end tag")
    require(root.text.strip(), "rich message must be non-empty")
    require(len(root.text) <= MAX_CHARACTERS, "rich message is too long")
    return {"rich_message": {"blocks": [_block(node) for node in root.nodes]}, "_html": html}


def _require_valid(condition: object, reason: str) -> None:
    require(condition, f"can't parse rich message: {reason}")


def _block(node: _Node) -> Json:
    match node.tag:
        case "table":
            return {"type": "table", "cells": [[_cell(cell) for cell in row.nodes] for row in node.nodes]}
        case "blockquote":
            return {"type": "blockquote", "blocks": [_block(child) for child in node.nodes]}
        case "tg-math-block":
            return {"type": "mathematical_expression", "expression": node.text}
        case "pre":
            return {"type": "pre", "text": node.text}
    return {"type": "paragraph", "text": _rich_text(node)}


def _cell(node: _Node) -> Json:
    place = {"align": node.attributes.get("align", "left"), "valign": "middle"}
    return {"text": _rich_text(node) or None, "is_header": node.tag == "th" or None} | place


def _rich_text(node: _Node) -> Any:
    parts = [child if isinstance(child, str) else _inline(child) for child in node.children]
    return parts[0] if len(parts) == 1 else parts


def _inline(node: _Node) -> Any:
    match node.tag:
        case "br":
            return "\n"
        case "tg-math":
            return {"type": "mathematical_expression", "expression": node.text}
        case "a":
            return {"type": "url", "text": _rich_text(node), "url": node.attributes.get("href")}
    return {"type": STYLES[node.tag], "text": _rich_text(node)}
