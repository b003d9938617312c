"""Renders the model's Markdown as Telegram text and entities, and as a rich message where it has a table or a formula.

HTML is text, an image is a link, and markup that is probably not meant (`2*3*4`, `__init__`) is kept as typed.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import zip_longest
from urllib.parse import urlsplit

from markdown_it.tree import SyntaxTreeNode

from dormouse.telegram import rich
from dormouse.telegram.pieces import MAX_UNITS, Piece, Span, split
from dormouse.telegram.syntax import MAX_NESTING, parser
from dormouse.text import well_formed

MAX_URL_LENGTH = 2000
STYLES = {"strong": "bold", "em": "italic", "s": "strikethrough"}
TAGS = {"bold": "b", "italic": "i", "strikethrough": "s"}
MAX_GRID_WIDTH = 40  # What a phone shows of fixed-width text before it wraps.
CELL_BREAK = " | "


def render(markdown: str, limit: int = MAX_UNITS) -> list[Piece]:
    """Returns Markdown as pieces that each fit one message."""
    markdown = well_formed(markdown)
    tokens = parser().parse(markdown)
    levels = (inner.level for token in tokens for inner in (token, *(token.children or ())))
    if max(levels, default=0) >= MAX_NESTING - 2:
        return split(markdown, limit=limit)
    writer = _Writer()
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

    def __init__(self) -> None:
        self.parts: list[str] = []
        self.spans: list[Span] = []
        self.elements: list[rich.Element] = []
        self._open: list[str] = []
        self._indent = ""
        self._length = 0

    def blocks(self, nodes: Sequence[SyntaxTreeNode], separator: str = "\n\n") -> None:
        for index, node in enumerate(nodes):
            if index:
                self._write(separator)
            self._block(node)

    def _write(self, text: str) -> None:
        if text:
            self.parts.append(text)
            self._length += len(text)

    def _block(self, node: SyntaxTreeNode) -> None:
        match node.type:
            case "heading":
                with self._span("bold"):
                    self._inline(node.children)
            case "blockquote":
                with self._span("blockquote"):
                    self.blocks(node.children)
            case "fence" | "code_block":
                language = node.info.strip()
                if not re.fullmatch(r"[\w+#.-]{0,32}", language) or (language and not node.content.strip()):
                    self._write(language + "\n")
                    language = ""
                with self._span("pre", language=language or None):
                    self._write(node.content.rstrip("\n"))
            case "formula_block":
                with self._span("pre", language="latex", tag="tg-math-block"):
                    self._write(node.content)
            case "table":
                self._table([row.children for section in node.children for row in section.children])
            case "bullet_list" | "ordered_list":
                self._list(node)
            case "hr":
                self._write("———")
            case _:
                self._inline(node.children)

    def _list(self, node: SyntaxTreeNode) -> None:
        indent, self._indent = self._indent, self._indent + "    "
        first = int(node.attrs.get("start", 1))
        # Authors may number every item 1; any other numbers are kept as they were written.
        repeated = len({item.info for item in node.children}) == 1
        for index, item in enumerate(node.children):
            number = first + index if repeated else item.info
            marker = "•" if node.type == "bullet_list" else f"{number}{item.markup}"
            self._write(("\n" if index else "") + f"{indent}{marker} ")
            self.blocks(item.children, "\n")
        self._indent = indent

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
        for node, following in zip_longest(nodes, nodes[1:]):
            match node.type:
                case "softbreak" | "hardbreak":
                    self._write("\n")
                case "code_inline":
                    with self._span("code"):
                        self._write(node.content)
                case "formula":
                    with self._span("code", tag="tg-math"):
                        self._write(node.content)
                case "text" if "cell" in self._open:
                    self._write(re.sub("<br ?/?>", "\n", node.content))  # The only way to break a line in a cell.
                case "link" | "image":
                    self._link(node)
                case "strong" | "em" | "s":
                    self._emphasis(node, following.content[:1] if following and following.type == "text" else "")
                case "inline":
                    self._inline(node.children)
                case _:
                    self._write(node.content)

    def _emphasis(self, node: SyntaxTreeNode, following: str) -> None:
        """Writes emphasis. `following` is the character of plain text that comes next, if any."""
        previous = self.parts[-1][-1] if self.parts else ""
        in_a_word = node.markup == "*" and re.search(r"[A-Za-z0-9]", previous + following)
        in_a_power = node.markup == "**" and previous.isdigit() and following.isalnum()
        only_text = node.children[0].content if [child.type for child in node.children] == ["text"] else ""
        if in_a_word or in_a_power or (node.markup == "__" and only_text.isidentifier()):
            self._write(node.markup)
            self._inline(node.children)
            self._write(node.markup)
        else:
            with self._span(STYLES[node.type]):
                self._inline(node.children)

    def _link(self, node: SyntaxTreeNode) -> None:
        url = str(node.attrs.get("href") or node.attrs.get("src") or "")
        start, first = self._length, len(self.elements)
        first_part, first_span = len(self.parts), len(self.spans)
        if node.markup == "autolink":
            self._write("<")
            self._inline(node.children)
            self._write(">")
            return
        self._inline(node.children)
        written = parser().normalizeLinkText(url)
        if not "".join(self.parts[first_part:]).strip():
            self._write(written)
        elif is_web_url(url) and not any(
            span.end > start and span.type in ("code", "text_link") for span in self.spans[first_span:]
        ):
            self.spans.append(Span("text_link", start, self._length, url=url))
            self._enclose("a", start, first, ("href", url))
        elif url:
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
