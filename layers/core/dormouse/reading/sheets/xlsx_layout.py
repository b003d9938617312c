"""Reads what an xlsx sheet holds besides its rows: hidden columns, merges, links, notes and drawings."""

import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element, ParseError
from zipfile import BadZipFile

from openpyxl.utils import column_index_from_string

from dormouse.reading import marks, xml_stream
from dormouse.reading.office_parts import Parts, Relation, is_on, of_kind, related
from dormouse.reading.sheets import sheet_text, xlsx_values
from dormouse.reading.sheets.sheet_text import PLAIN, Area, Font, Layout

AREA = re.compile(r"([A-Z]{1,3})([1-9]\d{0,6})(?::([A-Z]{1,3})([1-9]\d{0,6}))?")


def read(parts: Parts, part: str, people: dict[str, str], striking_rules: set[str]) -> Layout:
    layout, relations, sheet = Layout(), dict[str, Relation](), Element("none")
    with _saying_damage(layout, "links, notes and drawings"):
        relations = parts.relations(part)
    with _saying_damage(layout, "links, merged cells and hidden columns"):
        sheet = xml_stream.without(parts.archive, part, "sheetData")
        _add_ranges(layout, sheet, relations)
    for rules in sheet.iterfind("{*}conditionalFormatting"):
        layout.remarks += [_rule(rule, rules.get("sqref", "")) for rule in rules if rule.get("dxfId") in striking_rules]
    with _saying_damage(layout, "notes"):
        _add_notes(layout, parts, relations, people)
    with _saying_damage(layout, "pictures, charts and text boxes"):
        # Some programs relate each sheet to a drawing that they never write.
        for drawing in filter(None, of_kind(relations, "drawing")):
            _add_drawings(layout, parts, drawing)
    with _saying_damage(layout, "checkboxes"):
        for drawing in filter(None, of_kind(relations, "vmlDrawing")):
            _add_checkboxes(layout, parts, drawing)
    return layout


def is_hidden(element: Element, size: str) -> bool:
    """Returns whether a row or column is hidden, filtered out, or of no size."""
    return is_on(element.get("hidden")) or element.get(size) in ("0", "0.0")


@contextmanager
def _saying_damage(layout: Layout, what: str) -> Iterator[None]:
    """Lets the rows be read although another part is missing or damaged."""
    try:
        yield
    except (ParseError, KeyError, StopIteration, BadZipFile, zlib.error):
        layout.remarks.append(f"[The sheet's {what} are damaged, and may be missing here.]")


def _area(element: Element) -> Area | None:
    if not (found := AREA.fullmatch(element.get("ref", "").replace("$", "").upper())):
        return None
    left, right = (column_index_from_string(letters) for letters in (found[1], found[3] or found[1]))
    return Area(int(found[2]), left, int(found[4] or found[2]), right)


def _cell(element: Element) -> tuple[int, int]:
    area = _area(element)
    return (area.top, area.left) if area else (0, 0)


def _whole_number(text: str | None, default: int = 0) -> int:
    return int(text) if text and text.strip().isdecimal() else default


def _add_ranges(layout: Layout, sheet: Element, relations: dict[str, Relation]) -> None:
    for column in sheet.iterfind("{*}cols/*"):
        if is_hidden(column, "width"):
            first = _whole_number(column.get("min"))
            layout.hide_columns(first, _whole_number(column.get("max"), first))
    for merge in sheet.iterfind("{*}mergeCells/*"):
        if area := _area(merge):
            layout.merge(area)
    for link in sheet.iterfind("{*}hyperlinks/*"):
        place = link.get("location")
        if area := _area(link):
            layout.link(area, related(link, relations).target + (f"#{place}" if place else ""))


def _rule(rule: Element, cells: str) -> str:
    terms = [rule.get("operator", ""), *(formula.text or "" for formula in rule.iterfind("{*}formula"))]
    return sheet_text.striking_rule(cells, " ".join(terms).strip() or rule.get("type", ""))


def _add_notes(layout: Layout, parts: Parts, relations: dict[str, Relation], people: dict[str, str]) -> None:
    threads = set()
    for part in of_kind(relations, "threadedComment"):
        for comment in parts.xml(part).iterfind("{*}threadedComment"):
            threads.add(cell := _cell(comment))
            author, text = people.get(comment.get("personId", "")), comment.findtext("{*}text", "")
            label = "resolved comment" if is_on(comment.get("done")) else "comment"
            layout.add(*cell, marks.labelled(label, f"{author}: {text}" if author else text))
    for part in of_kind(relations, "comments"):
        for note in parts.xml(part).iterfind("{*}commentList/*"):
            # Each thread is stored again as a note, for programs that know no threads.
            if (cell := _cell(note)) not in threads and (body := note.find("{*}text")) is not None:
                layout.add(*cell, sheet_text.note(xlsx_values.marked(xlsx_values.rich_text(body))))


def _add_drawings(layout: Layout, parts: Parts, part: str) -> None:
    relations = parts.relations(part)
    root = parts.xml(part)
    for anchor in (*root, *root.iterfind("{*}AlternateContent/{*}Choice/*")):
        if anchor.tag.endswith("Anchor"):
            row, column = (_whole_number(anchor.findtext(f"{{*}}from/{{*}}{tag}"), -1) + 1 for tag in ("row", "col"))
            for mark in _drawings(anchor, parts, relations):
                layout.add(row, column, mark)


def _drawings(group: Element, parts: Parts, relations: dict[str, Relation]) -> Iterator[str]:
    for shape in group:
        properties = shape.find("*/{*}cNvPr")
        settings = {} if properties is None else properties.attrib
        match shape.tag.rpartition("}")[2]:
            case "pic":
                yield sheet_text.drawing("picture", settings.get("descr") or settings.get("title", ""))
            case "sp" if (text := _drawn_text(shape)) and shape.find(".//{*}compatExt") is None:
                yield sheet_text.drawing("hidden text box" if is_on(settings.get("hidden")) else "text box", text)
            case "graphicFrame":
                yield _frame(shape, parts, relations) or sheet_text.drawing("drawing", settings.get("name", ""))
            case "grpSp":
                yield from _drawings(shape, parts, relations)
            case "AlternateContent" if len(shape):
                yield from _drawings(shape[0], parts, relations)


def _frame(frame: Element, parts: Parts, relations: dict[str, Relation]) -> str:
    if (chart := frame.find(".//{*}chart")) is None:
        return ""
    part = related(chart, relations).part
    title = parts.xml(part).find("{*}chart/{*}title") if part else None
    return sheet_text.drawing("chart", "" if title is None else _drawn_text(title) or title.findtext(".//{*}v", ""))


def _drawn_text(shape: Element) -> str:
    paragraphs = (sheet_text.styled(map(_drawn_run, paragraph)) for paragraph in shape.iterfind(".//{*}p"))
    return " ".join(filter(None, paragraphs)).strip()


def _drawn_run(run: Element) -> tuple[str, Font]:
    text = " " if run.tag.endswith("}br") else run.findtext("{*}t", "")
    if (font := run.find("{*}rPr")) is None:
        return text, PLAIN
    baseline = font.get("baseline", "").strip("0%")
    height = 0 if not baseline else -1 if baseline[0] == "-" else 1
    return text, Font(font.get("strike", "noStrike") != "noStrike", height)


def _add_checkboxes(layout: Layout, parts: Parts, part: str) -> None:
    if b'"Checkbox"' not in (data := parts.content(part)):
        return
    from lxml import html  # Excel writes this part as HTML in places, such as an unclosed <br>.

    for shape in html.fromstring(data, parser=html.HTMLParser(encoding="utf-8")).iter("v:shape"):
        inner = {element.tag: element for element in shape.iter()}
        if "x:clientdata" in inner and inner["x:clientdata"].get("objecttype") == "Checkbox":
            texts = {tag: " ".join(" ".join(element.itertext()).split()) for tag, element in inner.items()}
            column, _, row, *_ = [_whole_number(each, -1) + 1 for each in f"{texts.get('x:anchor')},,".split(",")]
            box = marks.checkbox(texts.get("x:checked") == "1")
            layout.add(row, column, f"{box} {texts.get('v:textbox', '')}".strip())
