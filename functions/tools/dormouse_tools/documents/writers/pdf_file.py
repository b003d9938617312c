"""Writes paragraphs and tables as a PDF."""

from collections.abc import Sequence

from fpdf import FontFace
from fpdf.errors import FPDFException

from dormouse.sdk import ToolError
from dormouse_tools.documents import fonts
from dormouse_tools.documents.pdf_canvas import CODE, TEXT, Canvas
from dormouse_tools.documents.rows import width_of
from dormouse_tools.documents.writers import markdown
from dormouse_tools.documents.writers.content import Content, is_wide
from dormouse_tools.documents.writers.markdown import Block, Paragraph, Span, Table

MARGIN, INDENT = 56, 20
MAX_INDENTS = 8
SIZE, LEADING = 11, 1.45
HEADING_SIZES = {1: 20, 2: 15, 3: 12.5}
TABLE_SIZE, LEAST_TABLE_SIZE = 10, 6
CHARACTER_WIDTH = 0.58
"""The width of a digit, as a share of the font's size."""
BLACK, GREY, BLUE = (0, 0, 0), (90, 90, 90), (5, 99, 193)


def write(content: Content) -> tuple[bytes, str]:
    blocks = content.blocks()
    document = _Document(blocks)
    document.set_title(content.title)
    document.set_margin(MARGIN)
    document.add_page("landscape" if is_wide(blocks) else "portrait", "letter" if content.is_letter_size else "a4")
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        if isinstance(block, Table):
            document.add_table(block)
        else:
            document.add_paragraph(block, following)
    data = bytes(document.output())
    return data, f"Pages: {document.pages_count}. {fonts.remark_on(document.missing)}".rstrip()


def _style(span: Span, *, is_bold: bool = False) -> str:
    return ("B" if span.is_bold or is_bold else "") + ("I" if span.is_italic else "")


class _Document(Canvas):
    """A PDF to which blocks are added, one below another."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        tables = [block for block in blocks if isinstance(block, Table)]
        spans = [span for block in blocks if isinstance(block, Paragraph) for span in block.spans]
        spans += [span for table in tables for row in table.rows for cell in row for span in cell]
        styles = {_style(span, is_bold=is_bold) for span in spans for is_bold in (False, True)}
        super().__init__(markdown.text_of(spans), {"B", *styles}, has_code=any(span.is_code for span in spans))

    def footer(self) -> None:
        if self.page > 1:
            self.set_font(TEXT, "", 9)
            self.set_text_color(*GREY)
            self.text(self.w / 2, self.h - MARGIN / 2, str(self.page))

    def add_paragraph(self, block: Paragraph, following: Block | None) -> None:
        size = HEADING_SIZES.get(block.heading, SIZE)
        height = size * LEADING
        if block.heading and self.y > self.t_margin:
            self.ln(size * 0.6)
        if self.will_page_break(height + (4 * SIZE if block.heading else 0)):
            self.add_page(same=True)
        indent = INDENT * min(block.depth, MAX_INDENTS)
        if block.is_rule:
            self.set_draw_color(170)
            self.line(MARGIN, self.y + height / 2, self.w - MARGIN, self.y + height / 2)
        if fonts.RIGHT_TO_LEFT.search(markdown.text_of(block.spans)):
            self._write_both_ways(block, size, indent)
        else:
            self._write_spans(block, size, indent)
        is_in_list = block.marker and isinstance(following, Paragraph) and following.marker
        self.ln(2 if is_in_list else 4 if block.heading else 8)

    def _write_spans(self, block: Paragraph, size: float, indent: float) -> None:
        self.set_text_color(*BLACK)
        if block.marker:
            self.set_font(TEXT, "", size)
            self.set_x(MARGIN + indent - 2 * INDENT)
            self.cell(2 * INDENT, size * LEADING, self.prepared(block.marker), align="R")
        self.set_left_margin(MARGIN + indent)
        self.set_x(MARGIN + indent)
        for span in block.spans:
            lines = ("S" if span.is_struck else "") + ("U" if span.link else "")
            if span.is_code:
                self.set_font(CODE, lines, size * 0.88)
            else:
                self.set_font(TEXT, _style(span, is_bold=bool(block.heading)) + lines, size)
            self.set_text_color(*(BLUE if span.link else GREY if block.is_quoted else BLACK))
            self.write(size * LEADING, self.prepared(span.text), span.link)
        self.set_left_margin(MARGIN)
        self.ln(size * LEADING)

    def _write_both_ways(self, block: Paragraph, size: float, indent: float) -> None:
        """Writes a paragraph in one style, since only then are words in two directions put in their order."""
        text = markdown.text_of(block.spans)
        is_reversed = fonts.is_right_to_left(text)
        self.set_font(TEXT, "B" if block.heading else "", size)
        self.set_text_color(*BLACK)
        self.set_x(MARGIN if is_reversed else MARGIN + indent)
        text = self.prepared(f"{block.marker} {text}".lstrip())
        align = "R" if is_reversed else "L"
        self.multi_cell(self.epw - indent, size * LEADING, text, align=align, new_x="LMARGIN", new_y="NEXT")

    def add_table(self, block: Table) -> None:
        size = max(min(TABLE_SIZE, self.epw / _least_chars(block) / CHARACTER_WIDTH), LEAST_TABLE_SIZE)
        self.set_font(TEXT, "", size)
        self.set_text_color(*BLACK)
        self.set_draw_color(190)
        self.set_line_width(0.4)
        texts = [[self.prepared(markdown.text_of(cell)) for cell in row] for row in block.rows]
        self.prepared("".join(text for row in texts for text in row))
        try:
            with self.table(
                col_widths=_column_widths(block, self.epw / size / CHARACTER_WIDTH),
                text_align=[align.upper() for align in block.aligns],
                v_align="T",
                line_height=size * 1.3,
                padding=(3, size * 0.55),
                borders_layout="HORIZONTAL_LINES",
                headings_style=FontFace(emphasis="B", fill_color=(232, 238, 244)),
                num_heading_rows=1 if len(texts) > 1 else 0,
            ) as table:
                for cells, own in zip(block.rows, texts, strict=True):
                    row = table.row()
                    for spans, text in zip(cells, own, strict=True):
                        is_bold = bool(text) and all(span.is_bold for span in spans if span.text)
                        link = next((span.link for span in spans if span.link), None)
                        row.cell(text, style=FontFace(emphasis="B") if is_bold else None, link=link)
        except (ValueError, FPDFException):
            raise ToolError("A table has a row that does not fit on one page. Shorten it, or make a docx.") from None
        self.ln(10)


def _unbroken(block: Table) -> list[int]:
    """Returns the characters that each column needs so that no word, date or number is broken."""
    columns = zip(*([markdown.text_of(cell) for cell in row] for row in block.rows), strict=True)
    return [min(max((width_of(word) for text in each for word in text.split()), default=1), 20) + 2 for each in columns]


def _least_chars(block: Table) -> int:
    return sum(_unbroken(block))


def _column_widths(block: Table, characters: float) -> list[float]:
    """Returns each column's share. It gets what it needs first, and what is left goes to those with longer text."""
    least = _unbroken(block)
    wanted = [max(width - needed, 0) for width, needed in zip(block.widths, least, strict=True)]
    share = min(max(characters - sum(least), 0) / (sum(wanted) or 1), 1)
    return [needed + more * share for needed, more in zip(least, wanted, strict=True)]
