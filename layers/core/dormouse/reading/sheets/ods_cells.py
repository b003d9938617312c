"""Turns the cells of an OpenDocument spreadsheet into text."""

import datetime
import re
from collections.abc import Callable, Iterator
from itertools import groupby
from xml.etree.ElementTree import Element

from dormouse.reading import marks
from dormouse.reading.sheets import sheet_text
from dormouse.reading.sheets.ods_styles import TABLE, Styles
from dormouse.reading.sheets.sheet_text import PLAIN, Font

OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
DRAW = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
HREF = "{http://www.w3.org/1999/xlink}href"
CALC = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}"
CALC_TYPE, STRING = f"{CALC}value-type", f"{OFFICE}string-value"
TYPE, VALUE, FORMULA = f"{OFFICE}value-type", f"{OFFICE}value", f"{TABLE}formula"
PARAGRAPHS = (f"{TEXT}p", f"{TEXT}h")
SPACES = {f"{TEXT}s": " ", f"{TEXT}tab": "\t", f"{TEXT}line-break": "\n"}
DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?")
FORMULA_PART = re.compile(r'"[^"]*"|\[([^\[\]]*)\]|;|COM\.MICROSOFT\.')


def text(cell: Element, style: str | None, styles: Styles) -> str:
    """Returns a cell's value, with its formula."""
    font = styles.font("table-cell", style)
    kind = cell.get(TYPE)
    if kind in (None, "string") or cell.get(CALC_TYPE) == "error":
        shown = _paragraphs(cell, font, styles)  # These have the format applied.
        if not shown and (stored := cell.get(STRING)):
            shown = styles.number_format(style, "").text(sheet_text.in_font(stored, font))
    elif value := _value(cell, style, styles):
        link = cell.find(f"{TEXT}p/{TEXT}a") if len(cell) and len(cell[-1]) else None
        shown = marks.link(sheet_text.value_in_font(value, font), "" if link is None else link.get(HREF, ""))
    else:
        shown = _paragraphs(cell, font, styles)
    if formula := cell.get(FORMULA):
        return sheet_text.with_formula(shown, _as_in_excel(formula), bool(shown or kind or len(cell)))
    return shown


def remarks(parent: Element, styles: Styles, embedded: Callable[[str], Element | None]) -> Iterator[str]:
    """Yields the marks of the notes and drawings in a cell, or in a sheet's list of shapes.

    `embedded` returns the document at an address inside the file.
    """
    for child in parent:
        if child.tag == f"{OFFICE}annotation":
            yield sheet_text.note(_paragraphs(child, PLAIN, styles))
        elif child.tag in (f"{DRAW}g", f"{DRAW}a"):
            yield from remarks(child, styles, embedded)
        elif child.tag.startswith(DRAW):
            yield _drawing(child, styles, embedded)


def striking_rules(sheet: Element, styles: Styles) -> Iterator[str]:
    for rules in sheet.iterfind(f"{CALC}conditional-formats/*"):
        for rule in rules:
            if styles.font("table-cell", rule.get(f"{CALC}apply-style-name")).is_struck:
                cells = re.sub(r"(?:'[^']*'|[^ :.']+)\.", "", rules.get(f"{CALC}target-range-address", "")[:2000])
                condition = re.sub(r"^formula-is\((.*)\)$", r"\1", rule.get(f"{CALC}value", ""))
                yield sheet_text.striking_rule(cells, FORMULA_PART.sub(_formula_part, condition))


def _value(cell: Element, style: str | None, styles: Styles) -> str:
    """Returns the text for a stored value, or "" if it is missing or malformed."""
    match cell.get(TYPE):
        case "boolean":
            return cell.get(f"{OFFICE}boolean-value", "").upper()
        case "date":
            try:
                moment = datetime.datetime.fromisoformat(cell.get(f"{OFFICE}date-value", ""))
            except ValueError:
                return ""
            return styles.number_format(style, "").moment(moment)
        case "time":
            if not (found := DURATION.fullmatch(cell.get(f"{OFFICE}time-value", ""))):
                return ""
            days = sum(
                float(part or 0) / unit for part, unit in zip(found.groups()[1:], (1, 24, 1440, 86400), strict=True)
            )
            return styles.number_format(style, "[h]").number(f"{found[1]}{days}")
        case "percentage":
            default = "0%"
        case _:
            default = f'0 "{currency}"' if (currency := cell.get(f"{OFFICE}currency")) else ""
    return styles.number_format(style, default).number(stored) if (stored := cell.get(VALUE)) else ""


def _drawing(shape: Element, styles: Styles, embedded: Callable[[str], Element | None]) -> str:
    description = shape.findtext("{*}desc") or shape.findtext("{*}title") or ""
    if (inner := shape.find(f"{DRAW}object")) is not None:
        document = inner if len(inner) and not inner.get(HREF) else embedded(inner.get(HREF, ""))
        if document is None or document.find(".//{*}chart") is None:
            return sheet_text.drawing("drawing", description)
        title = document.find(".//{*}chart/{*}title")
        return sheet_text.drawing("chart", description if title is None else _paragraphs(title, PLAIN, styles))
    if shape.find(f"{DRAW}image") is not None:
        return sheet_text.drawing("picture", description)
    if shape.tag == f"{DRAW}control":
        return "[form control]"
    box = shape.find(f"{DRAW}text-box")
    return marks.labelled("text box", " ".join(_paragraphs(shape if box is None else box, PLAIN, styles).split()))


def _paragraphs(parent: Element, font: Font, styles: Styles) -> str:
    lines = []
    for child in parent:
        if child.tag in (f"{TEXT}list", f"{TEXT}list-item"):
            lines.append(_paragraphs(child, font, styles))
        elif child.tag in PARAGRAPHS and not len(child):
            lines.append(sheet_text.in_font(child.text or "", font))
        elif child.tag in PARAGRAPHS:
            links = groupby(_runs(child, font, "", styles), lambda run: run[2])
            lines.append("".join(marks.link(sheet_text.styled(run[:2] for run in runs), to) for to, runs in links))
    return "\n".join(lines)


def _runs(element: Element, font: Font, link: str, styles: Styles) -> Iterator[tuple[str, Font, str]]:
    yield element.text or "", font, link
    for child in element:
        if child.tag in SPACES:
            yield SPACES[child.tag] * min(int(child.get(f"{TEXT}c") or 1), 100), font, link
        elif child.tag == f"{OFFICE}annotation":
            yield f" {sheet_text.note(_paragraphs(child, PLAIN, styles))}", PLAIN, ""
        elif child.tag != f"{TEXT}ruby-text":
            inner = styles.font("text", child.get(f"{TEXT}style-name"), font)
            yield from _runs(child, inner, child.get(HREF, link), styles)
        yield child.tail or "", font, link


def _as_in_excel(formula: str) -> str:
    """Rewrites `of:=SUM([.A1:.A3];[$Costs.B2])` as `=SUM(A1:A3,Costs!B2)`."""
    return "=" + FORMULA_PART.sub(_formula_part, re.sub(r"^(?:\w+:)?=?", "", formula))


def _formula_part(found: re.Match[str]) -> str:
    if found[1] is None:
        return {";": ",", "COM.MICROSOFT.": ""}.get(found[0], found[0])
    ends = [end.rpartition(".") for end in found[1].split(":")]
    sheets = ":".join(dict.fromkeys(sheet.removeprefix("$") for sheet, _, _ in ends if sheet))
    return (f"{sheets}!" if sheets else "") + ":".join(cell for _, _, cell in ends)
