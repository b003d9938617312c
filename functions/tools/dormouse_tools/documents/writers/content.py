"""What a document is made from, as text and tables for a page or as rows for a sheet."""

import re
from dataclasses import dataclass, replace

from dormouse.reading.tables.cells import kind_of
from dormouse.reading.tables.columns import AMERICAN_ZONES
from dormouse.sdk import CallContext, ToolError
from dormouse.text import well_formed
from dormouse_tools.documents import given_rows, rows
from dormouse_tools.documents.rows import Rows
from dormouse_tools.documents.writers import markdown
from dormouse_tools.documents.writers.markdown import Align, Block, Span, Table

MAX_CHARS = 300_000
MAX_PAGE_CELLS = 20_000
MAX_PAGE_COLUMNS = 20
WIDE_CHARS = 95
CONTROLS = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
"""The characters that XML cannot hold."""


@dataclass
class Content:
    """A call's Markdown or rows, and its query's rows."""

    title: str
    given: given_rows.Given
    queried: Rows | None
    context: CallContext

    @classmethod
    def of(cls, title: str, given: given_rows.Given | None, queried: Rows | None, context: CallContext) -> "Content":
        given = given_rows.unpacked(given or "")
        if isinstance(given, str):
            if len(given) > MAX_CHARS:
                raise ToolError(f"content: it has {len(given):,} characters, and the limit is {MAX_CHARS:,}.")
            given = CONTROLS.sub(" ", well_formed(given))
        return cls(CONTROLS.sub(" ", well_formed(title)), given, queried, context)

    @property
    def is_letter_size(self) -> bool:
        """Whether the person's paper is US Letter, and not A4."""
        return bool(AMERICAN_ZONES.match(self.context.caller.timezone or ""))

    def sheets(self) -> tuple[list[Rows], str]:
        """Returns the tables with typed cells, and remarks on what was left out or is ambiguous."""
        tables, remark = self.tables()
        if self.queried:
            return tables, remark
        read = [given_rows.typed(table, self.context.caller.language) for table in tables]
        return [table for table, _ in read], " ".join([remark, *(note for _, notes in read for note in notes)]).strip()

    def tables(self) -> tuple[list[Rows], str]:
        """Returns the tables, each named by the heading above it, and a remark if other text is left out."""
        if self.queried:
            if self.given:
                raise ToolError("For this format give either content, or sql and files.")
            return [self.queried], ""
        blocks = markdown.blocks(self.given) if isinstance(self.given, str) else []
        found, heading, left_out = list[Rows](), "", 0
        for block in blocks:
            if isinstance(block, Table):
                texts = [[markdown.text_of(cell) for cell in row] for row in block.rows]
                found.append(replace(given_rows.read(texts, "content"), name=heading))
                heading = ""
            elif block.heading:
                heading = markdown.text_of(block.spans)
            else:
                left_out += 1
        if not found:
            return [given_rows.read(self.given, "content")], ""
        return found, f"Only the tables are in it. Paragraphs left out: {left_out}." if left_out else ""

    def blocks(self) -> list[Block]:
        """Returns the text and tables for pages."""
        if isinstance(self.given, str):
            blocks, tables = markdown.blocks(self.given), []
        else:
            blocks, tables = [], [given_rows.read(self.given, "content")]
        tables += [self.queried] if self.queried else []
        sizes = [(len(each.rows), len(each.rows[0])) for each in blocks if isinstance(each, Table)]
        _check_size(sizes + [(len(table.rows), len(table.header)) for table in tables])
        blocks += [self._as_block(table) for table in tables]
        if not blocks:
            raise ToolError("content: it is empty.")
        return blocks

    def _as_block(self, table: Rows) -> Table:
        texts = [table.header, *rows.as_texts(table, self.context.caller.language)]
        cells = [[[Span(CONTROLS.sub(" ", text))] for text in row] for row in texts]
        return Table(cells, [_align(table, index) for index in range(len(table.header))])


def _align(table: Rows, index: int) -> Align:
    kinds = {kind_of(value) for value in table.column(index) if value is not None}
    return "right" if kinds - {""} == {"number"} else "left"


def _check_size(sizes: list[tuple[int, int]]) -> None:
    if (cells := sum(length * width for length, width in sizes)) > MAX_PAGE_CELLS:
        raise ToolError(f"The tables have {cells:,} cells, and a docx or pdf takes {MAX_PAGE_CELLS:,}. Make an xlsx.")
    if (widest := max((width for _, width in sizes), default=0)) > MAX_PAGE_COLUMNS:
        raise ToolError(f"A table has {widest} columns, and {MAX_PAGE_COLUMNS} fit on a page. Make an xlsx.")


def is_wide(blocks: list[Block]) -> bool:
    """Returns whether a table needs the page to lie on its side."""
    return any(isinstance(each, Table) and len(each.aligns) > 4 and sum(each.widths) > WIDE_CHARS for each in blocks)
