"""Writes paragraphs and tables as a Word document."""

import io
from collections.abc import Sequence
from typing import Any

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Emu, Mm, Pt, RGBColor

from dormouse_tools.documents import fonts
from dormouse_tools.documents.writers import markdown
from dormouse_tools.documents.writers.content import Content, is_wide
from dormouse_tools.documents.writers.markdown import Paragraph, Span, Table

A4, LETTER = (Mm(210), Mm(297)), (Mm(215.9), Mm(279.4))
MARGIN, INDENT = Mm(22), Mm(6.35)
MAX_INDENTS = 8
ALIGNS = {"left": None, "center": WD_ALIGN_PARAGRAPH.CENTER, "right": WD_ALIGN_PARAGRAPH.RIGHT}
AFTER_DIRECTION = ("w:spacing", "w:ind", "w:contextualSpacing", "w:jc", "w:rPr")
"""The properties of a paragraph that the schema puts after its direction and its borders."""


def write(content: Content) -> tuple[bytes, str]:
    blocks, document = content.blocks(), docx.Document()
    properties, section = document.core_properties, document.sections[0]
    properties.title, properties.author, properties.comments = content.title, "", ""
    width, height = LETTER if content.is_letter_size else A4
    if is_wide(blocks):
        width, height, section.orientation = height, width, WD_ORIENT.LANDSCAPE
    section.page_width, section.page_height = width, height
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = MARGIN
    document.styles["Normal"].font.name = "Calibri"
    for block in blocks:
        if isinstance(block, Table):
            _add_table(document, block, width - 2 * MARGIN)
        else:
            _add_paragraph(document, block)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue(), ""


def _element(tag: str, **attributes: str) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})


def _add_paragraph(document: Any, block: Paragraph) -> None:
    is_bullet = block.marker == "•"
    style = f"Heading {block.heading}" if block.heading else "List Bullet" if is_bullet else None
    paragraph = document.add_paragraph(style=style or ("Quote" if block.is_quoted else None))
    if block.depth:
        paragraph.paragraph_format.left_indent = Emu(INDENT * min(block.depth, MAX_INDENTS))
    if block.marker:
        paragraph.paragraph_format.first_line_indent = Emu(-INDENT)
    if block.marker and not is_bullet:  # Written out, since Word would count on from the list before.
        paragraph.paragraph_format.space_after = Pt(3)
        paragraph.add_run(f"{block.marker}\t")
    if block.is_rule:
        border = _element("pBdr")
        border.append(_element("bottom", val="single", sz="6", space="1", color="999999"))
        paragraph._p.get_or_add_pPr().insert_element_before(border, *AFTER_DIRECTION)
    _add_spans(paragraph, block.spans)


def _add_spans(paragraph: Any, spans: Sequence[Span], *, is_bold: bool = False) -> None:
    if fonts.is_right_to_left(markdown.text_of(spans)):
        paragraph._p.get_or_add_pPr().insert_element_before(_element("bidi"), *AFTER_DIRECTION)
    for span in spans:
        run = paragraph.add_run(span.text)
        marks = {"bold": span.is_bold or is_bold, "italic": span.is_italic, "strike": span.is_struck}
        for name, is_on in (marks | {"rtl": fonts.is_right_to_left(span.text)}).items():
            if is_on:
                setattr(run.font, name, True)
        if span.is_code:
            run.font.name, run.font.size = "Consolas", Pt(10)
        if span.link:
            run.font.underline, run.font.color.rgb = True, RGBColor(5, 99, 193)
            target = paragraph.part.relate_to(span.link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
            paragraph._p.append(link := OxmlElement("w:hyperlink", {qn("r:id"): target}))
            link.append(run._r)


def _add_table(document: Any, block: Table, width: int) -> None:
    table = document.add_table(0, len(block.aligns), "Table Grid")
    for column, share in zip(table.columns, block.widths, strict=True):
        column.width = Emu(width * share // sum(block.widths))
    for number, cells in enumerate(block.rows):
        row = table.add_row()
        if number == 0:
            row._tr.get_or_add_trPr().append(_element("tblHeader"))
        for cell, spans, align in zip(row.cells, cells, block.aligns, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.alignment = ALIGNS[align]
            _add_spans(paragraph, spans, is_bold=number == 0)
            if number == 0:
                cell._tc.get_or_add_tcPr().append(_element("shd", val="clear", color="auto", fill="E8EEF4"))
    document.add_paragraph()
