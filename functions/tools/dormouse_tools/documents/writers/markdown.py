"""Parses Markdown into paragraphs and tables, which the docx and PDF writers both lay out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from dormouse.reading.tables.cells import kind_of
from dormouse.sdk import ToolError
from dormouse_tools.documents.rows import width_of

MAX_DEPTH = 40
MAX_COLUMN_CHARS = 40
LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
LINK = re.compile(r"(?:https?://|mailto:|tel:)", re.IGNORECASE)
Align = Literal["left", "center", "right"]


@dataclass(frozen=True)
class Span:
    """Text in one style."""

    text: str = ""
    is_bold: bool = False
    is_italic: bool = False
    is_struck: bool = False
    is_code: bool = False
    link: str = ""


@dataclass(frozen=True)
class Paragraph:
    """A paragraph, heading, list item, block of code or rule."""

    spans: Sequence[Span] = ()
    heading: int = 0
    depth: int = 0
    """How many lists and quotations it lies in."""
    marker: str = ""
    """A list item's bullet or number."""
    is_quoted: bool = False
    is_rule: bool = False


@dataclass
class Table:
    """Rows of cells, the header first."""

    rows: list[list[list[Span]]]
    aligns: list[Align]

    @cached_property
    def widths(self) -> list[int]:
        """About how many characters each column needs."""
        columns = zip(*([width_of(text_of(cell)) for cell in row] for row in self.rows), strict=True)
        return [min(max(*column[1:], min(column[0], 14), 3), MAX_COLUMN_CHARS) + 2 for column in columns]


Block = Paragraph | Table


def text_of(spans: Sequence[Span]) -> str:
    return "".join(span.text for span in spans)


def blocks(text: str) -> list[Block]:
    """Parses Markdown. A line's end is kept, as in a chat, and HTML stays text."""
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 2 * MAX_DEPTH}).enable(["table", "strikethrough"])
    tokens = parser.parse(text)
    inner = [child for token in tokens for child in token.children or ()]
    if any(token.level > MAX_DEPTH for token in (*tokens, *inner)):
        raise ToolError(f"content: its lists, quotations or marks are nested more than {MAX_DEPTH} levels deep.")
    return list(_blocks(SyntaxTreeNode(tokens).children, Paragraph()))


def _blocks(nodes: Sequence[SyntaxTreeNode], around: Paragraph) -> Iterator[Block]:
    for node in nodes:
        if node.type in ("paragraph", "heading"):
            yield replace(around, spans=list(_spans(node, Span())), heading=int(node.tag[1:] or 0))
        elif node.type in ("fence", "code_block"):
            yield replace(around, spans=[Span(node.content.rstrip("\n").expandtabs(4), is_code=True)])
        elif node.type == "hr":
            yield replace(around, is_rule=True)
        elif node.type == "blockquote":
            yield from _blocks(node.children, replace(around, depth=around.depth + 1, is_quoted=True))
        elif node.type == "table":
            yield _table(node)
        else:
            yield from _items(node, replace(around, depth=around.depth + 1))


def _items(node: SyntaxTreeNode, around: Paragraph) -> Iterator[Block]:
    for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
        marker = f"{number}." if node.type == "ordered_list" else "•"
        inner = list(_blocks(item.children, around))
        first = inner[0] if inner else None
        if isinstance(first, Paragraph) and first.depth == around.depth:
            yield replace(first, marker=marker)
            yield from inner[1:]
        else:
            yield replace(around, marker=marker)
            yield from inner


def _table(node: SyntaxTreeNode) -> Table:
    lines = [row for part in node.children for row in part.children]
    rows = [[list(_spans(cell, Span())) for cell in row.children] for row in lines]
    aligns: list[Align] = []
    for index, cell in enumerate(lines[0].children):
        style = str(cell.attrs.get("style", ""))
        is_numeric = {kind_of(text_of(row[index])) for row in rows[1:]} - {""} == {"number"}
        aligns.append(
            "center" if "center" in style else "right" if "right" in style or (is_numeric and not style) else "left"
        )
    return Table(rows, aligns)


def _spans(parent: SyntaxTreeNode, style: Span) -> Iterator[Span]:
    for node in parent.children:
        if node.type in ("softbreak", "hardbreak"):
            yield replace(style, text="\n")
        elif node.type in ("text", "code_inline"):
            text = LINE_BREAK.sub("\n", node.content) if node.type == "text" else node.content
            yield replace(style, text=text, is_code=node.type == "code_inline")
        elif node.type == "image":  # Nothing is fetched.
            yield replace(style, text=f"[{node.content or node.attrs['src']}]")
        else:
            address = str(node.attrs.get("href", "")) if node.type == "link" else ""
            inner = replace(
                style,
                is_bold=style.is_bold or node.type == "strong",
                is_italic=style.is_italic or node.type == "em",
                is_struck=style.is_struck or node.type == "s",
                link=address if LINK.match(address) else style.link,
            )
            yield from _spans(node, inner)
