"""Renders the model's Markdown as Telegram text and entities, and as a rich message where it has a table or a formula.

Markup becomes formatting only where it is plainly meant. All else, numbers and line breaks included, is kept as typed.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from textwrap import indent
from urllib.parse import urlsplit

from markdown_it.tree import SyntaxTreeNode

from dormouse.telegram import bullets, rich
from dormouse.telegram.block_rules import LANGUAGE
from dormouse.telegram.pieces import MAX_UNITS, Piece, Span, split
from dormouse.telegram.syntax import MAX_NESTING, parser
from dormouse.text import well_formed

MAX_URL_LENGTH = 2000
STYLES = {"strong": "bold", "em": "italic", "s": "strikethrough", "spoiler": "spoiler"}
TAGS = {"bold": "b", "italic": "i", "strikethrough": "s", "spoiler": "tg-spoiler"}
MAX_GRID_WIDTH = 40  # What a phone shows of fixed-width text before it wraps.
CELL_BREAK = " | "
DIVIDER = re.compile(r"-{3,}|\*\*\*|___|\* \* \*|- - -")
LIST_INDENT = 4


def render(markdown: str, limit: int = MAX_UNITS) -> list[Piece]:
    """Returns Markdown as pieces that each fit one message."""
    markdown = re.sub(r"\r\n?", "\n", well_formed(markdown))
    tokens = parser().parse(markdown)
    levels = (inner.level for token in tokens for inner in (token, *(token.children or ())))
    if max(levels, default=0) >= MAX_NESTING - 2:
        return split(markdown, limit=limit)
    writer = _Writer(markdown.split("\n"))
    writer.blocks(SyntaxTreeNode(tokens).children)
    text = "".join(writer.parts)
    return split(text, writer.spans, limit, partial(rich.html, text, writer.elements)) or split(markdown, limit=limit)


def is_web_url(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and "." in (parts.hostname or "") and len(url) <= MAX_URL_LENGTH


class _Writer:
    """Walks a Markdown tree, and collects its plain text, the spans over it and the rich message's elements."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.parts: list[str] = []
        self.spans: list[Span] = []
        self.elements: list[rich.Element] = []
        self._lines = lines
        self._line = -1  # The line of the source that was written last.
        self._open: list[str] = []
        self._length = 0

    def blocks(self, nodes: Sequence[SyntaxTreeNode]) -> None:
        for index, node in enumerate(nodes):
            if node.type in ("bullet_list", "ordered_list"):
                self._list(node, bullets.are_meant(node, nodes[max(0, index - 2) : index + 3]))
            elif node.type == "blockquote":
                self._go_to(node)
                with self._span("blockquote"):
                    self.blocks(node.children)
            else:
                self._block(node)
                self._line = _line_range(node)[1] - 1

    def _write(self, text: str) -> None:
        if text:
            self.parts.append(text)
            self._length += len(text)

    def _go_to(self, node: SyntaxTreeNode) -> int:
        """Writes the line breaks that the source has before a block, and returns their number."""
        line = _line_range(node)[0]
        breaks, self._line = line - self._line, line
        self._write("\n" * breaks)
        return breaks

    def _source_line(self) -> str:
        line = self._lines[self._line]
        return line.partition(">")[2].removeprefix(" ") if "blockquote" in self._open else line

    def _indentation(self) -> str:
        line = self._source_line()
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _block(self, node: SyntaxTreeNode) -> None:
        breaks = self._go_to(node)
        match node.type:
            case "heading":
                with self._span("bold"):
                    self._inline(node.children)
            case "fence":
                self._fence(node)
            case "code_block":
                with self._span("pre"):
                    self._write(indent(node.content.rstrip("\n"), "    "))
            case "formula_block":
                with self._span("pre", language="latex", tag="tg-math-block"):
                    self._write(node.content)
            case "table":
                self._table([row.children for section in node.children for row in section.children])
            case "hr" if breaks > 1 and DIVIDER.fullmatch(node.content):
                self._write("———")
            case _:
                self._write(self._indentation() if breaks else "")
                self._inline(node.children or [node])

    def _fence(self, node: SyntaxTreeNode) -> None:
        language = node.info.strip()
        if not node.content.strip():
            start, end = _line_range(node)
            is_closed = end - start - node.content.count("\n") > 1
            self._write(node.markup + node.info + (f"\n{node.markup}" if is_closed else ""))
            return
        if not LANGUAGE.fullmatch(language):
            self._write(language + "\n")
            language = ""
        with self._span("pre", language=language or None):
            self._write(node.content.rstrip("\n"))

    def _list(self, node: SyntaxTreeNode, has_bullets: bool) -> None:
        """Writes a list. Its numbers are text, as they were typed, so that no app counts for itself."""
        least_indent = LIST_INDENT * self._open.count("list")
        self._open.append("list")
        for item in node.children:
            starts_line = self._go_to(item) > 0 or self._source_line().lstrip().startswith(f"{item.markup} ")
            if self.parts[-1].endswith("\n"):
                self._write(self._indentation().expandtabs(LIST_INDENT).ljust(least_indent))
            is_bullet = has_bullets and starts_line and bullets.starts_item(self._source_line())
            self._write("•" if is_bullet else item.info + item.markup)
            self._write(" " if item.children and _line_range(item.children[0])[0] == self._line else "")
            self.blocks(item.children)
        self._open.pop()

    def _table(self, rows: Sequence[Sequence[SyntaxTreeNode]]) -> None:
        """Writes a table. In the plain message a small one is a fixed-width grid, and any other a line for each row."""
        start, widths = self._length, _grid_widths(rows)
        with self._element("table"):
            for index, row in enumerate(rows):
                if index:
                    self._write("\n")
                with self._element("tr"):
                    self._row(row, widths)
                if not index and not widths:
                    self.spans.append(Span("bold", start, self._length))
        if widths:
            self.spans.append(Span("pre", start, self._length))

    def _row(self, cells: Sequence[SyntaxTreeNode], widths: Sequence[int]) -> None:
        for column, cell in enumerate(cells):
            start, align = self._length, str(cell.attrs.get("style", "")).removeprefix("text-align:")
            self._open.append("cell")
            with self._element(cell.tag, ("align", align) if align else None):
                self._inline(cell.children)
            self._open.pop()
            if any(later.children[0].content for later in cells[column + 1 :]):
                self._write(" " * (widths[column] - self._length + start if widths else 0) + CELL_BREAK)

    def _inline(self, nodes: Sequence[SyntaxTreeNode]) -> None:
        for node in nodes:
            match node.type:
                case "code_inline":
                    with self._span("code"):
                        self._write(node.content)
                case "formula":
                    with self._span("code", tag="tg-math"):
                        self._write(node.content)
                case "text" if "cell" in self._open:
                    self._write(re.sub("<br ?/?>", "\n", node.content))  # The only way to break a line in a cell.
                case "link":
                    self._link(node)
                case kind if kind in STYLES:
                    with self._span(STYLES[kind]):
                        self._inline(node.children)
                case "inline":
                    self._inline(node.children)
                case _:
                    self._write(node.content)

    def _link(self, node: SyntaxTreeNode) -> None:
        written = str(node.attrs["href"])
        url = parser().normalizeLink(written) if is_web_url(written) else written
        start, first = self._length, len(self.elements)
        first_part, first_span = len(self.parts), len(self.spans)
        self._inline(node.children)
        if not "".join(self.parts[first_part:]).strip():
            self._write(written)
        elif is_web_url(url) and not any(
            span.end > start and span.type in ("code", "text_link") for span in self.spans[first_span:]
        ):
            self.spans.append(Span("text_link", start, self._length, url=url))
            self._enclose("a", start, first, ("href", url))
        else:
            self._write(f" ({written})")
        if title := node.attrs.get("title"):
            self._write(f" ({title})")

    @contextmanager
    def _span(self, kind: str, language: str | None = None, tag: str | None = None) -> Iterator[None]:
        """Formats the text that is written inside the block, unless the same kind is already open.

        Telegram nests no quote in a quote, and a style within itself changes nothing.
        """
        start, first, is_outermost = self._length, len(self.elements), kind not in self._open
        self._open.append(kind)
        yield
        self._open.pop()
        if is_outermost:
            self.spans.append(Span(kind, start, self._length, language=language))
            attribute = ("class", f"language-{language}") if language and not tag else None
            self._enclose(tag or TAGS.get(kind, kind), start, first, attribute)

    @contextmanager
    def _element(self, tag: str, attribute: tuple[str, str] | None = None) -> Iterator[None]:
        start, first = self._length, len(self.elements)
        yield
        self._enclose(tag, start, first, attribute)

    def _enclose(self, tag: str, start: int, first: int, attribute: tuple[str, str] | None) -> None:
        """Puts a tag around the text from `start`, and so around the elements from `first`."""
        self.elements[first:] = [rich.Element(tag, start, self._length, self.elements[first:], attribute)]


def _line_range(node: SyntaxTreeNode) -> tuple[int, int]:
    return node.map or (0, 0)


def _grid_widths(rows: Sequence[Sequence[SyntaxTreeNode]]) -> list[int]:
    """Returns the columns' widths for a fixed-width grid.

    It is empty if the table is too wide, or has formatting or characters that would not line up.
    """
    columns = [[cell.children[0] for cell in column] for column in zip(*rows, strict=True)]
    widths = [max(len(cell.content) for cell in column) for column in columns]
    lines_up = all(
        part.type == "text" and re.fullmatch("[ -;=-˿Ͱ-҂–—€]*", part.content)
        for column in columns
        for cell in column
        for part in cell.children
    )
    return widths if lines_up and sum(widths) + len(CELL_BREAK) * (len(widths) - 1) <= MAX_GRID_WIDTH else []
