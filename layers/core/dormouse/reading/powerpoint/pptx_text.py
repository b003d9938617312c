"""Writes the paragraphs of a PowerPoint shape or table as text, with the bullets and numbers that they inherit."""

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from dormouse.reading import marks
from dormouse.reading.powerpoint.pptx_parts import Part, is_on
from dormouse.reading.rich_text import list_labels, spans, symbol_fonts, word_equations
from dormouse.reading.rich_text.list_labels import format_number
from dormouse.reading.xml_elements import child, whole_number

BULLETS = ("buNone", "buAutoNum", "buChar", "buBlip")
SERIES = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}.", "Minus": "- {} -"}
PRIVATE_USE = re.compile("[\uf020-\uf0ff]+")
ESCAPED_CONTROL = re.compile("_x00([01][0-9A-F])_")
Counts = dict[int, tuple[tuple[str, int], int]]
"""By level: the scheme and start of the numbering that is going on, and its last number."""


def text(body: Element, part: Part, list_styles: Sequence[Element] = ()) -> str:
    """Returns the text of a `txBody`. `list_styles` are those that it inherits, the nearest first."""
    lines = []
    counts: Counts = {}
    for paragraph in body.findall("p"):
        own = child(paragraph, "pPr")
        level = min(whole_number(own, "lvl", 0), list_labels.MAX_INDENT)
        inherited = (style.find(f"lvl{level + 1}pPr") for style in (child(body, "lstStyle"), *list_styles))
        settings = [own, *(each for each in inherited if each is not None)]
        bullet = next((each for setting in settings for each in setting if each.tag in BULLETS), Element("buNone"))
        line = spans.paragraph(list(_spans(paragraph, part, settings[1:])))
        if line or bullet.tag != "buAutoNum":  # An empty item shows no number, and takes none.
            label = _label(bullet, _font(settings, "buFont"), level, counts)
            lines.append(line and f"{list_labels.indent(level)}{label}{' ' if label else ''}{line}")
    return "\n".join(filter(None, lines))


def table(element: Element, part: Part) -> str:
    """Returns a line for each row. The file has a cell for every column, also where another cell covers it."""
    lines = []
    above: dict[int, str] = {}
    for row in element.findall("tr"):
        cells = {}
        for column, cell in enumerate(row.findall("tc")):
            content = text(child(cell, "txBody"), part)
            if is_on(cell, "vMerge") and above.get(column) and not is_on(cell, "hMerge"):
                content = marks.MERGED_CELL
            elif is_on(cell, "vMerge") or is_on(cell, "hMerge"):
                content = marks.labelled("hidden", content)
            cells[column] = content
        lines += [marks.table_row(cells.values())] if any(cells.values()) else []
        above = cells
    return "\n".join(lines)


def _label(bullet: Element, font: str, level: int, counts: Counts) -> str:
    """Counts a paragraph, and returns its number or bullet. Any other kind of paragraph ends its level's numbering."""
    earlier, number = counts.get(level, (None, 0))
    for ended in range(level, list_labels.MAX_INDENT + 1):
        counts.pop(ended, None)
    if bullet.tag != "buAutoNum":
        return "" if bullet.tag == "buNone" else list_labels.bullet(bullet.get("char", ""), font)
    scheme, start = bullet.get("type", "arabicPeriod"), whole_number(bullet, "startAt")
    number = number + 1 if earlier == (scheme, start) else start
    counts[level] = ((scheme, start), number)
    pattern = next((each for ending, each in PUNCTUATION.items() if scheme.endswith(ending)), "{}")
    return pattern.format(format_number(number, SERIES.get(scheme[:7], "decimal")))


def _spans(parent: Element, part: Part, settings: list[Element]) -> Iterator[spans.Span]:
    for run in parent:
        if run.tag in ("r", "fld"):
            yield _run(run, part, [child(run, "rPr"), *(child(each, "defRPr") for each in settings)])
        elif run.tag == "br":
            yield spans.PLAIN, "\n"
        elif run.tag == "m":
            yield spans.PLAIN, _equation(run)
        elif run.tag == "AlternateContent":
            forms = (list(_spans(form, part, settings)) for form in run)
            yield from next(filter(None, forms), [])


def _run(run: Element, part: Part, properties: list[Element]) -> spans.Span:
    def setting(name: str, default: str) -> str:
        return next((each.attrib[name] for each in properties if name in each.attrib), default)

    own = properties[0]
    is_invisible = own.find("noFill") is not None and own.find("ln/solidFill") is None
    states = {"hidden": is_invisible, "struck": setting("strike", "noStrike") != "noStrike"}
    height = setting("baseline", "0")
    script = "" if not height.strip("-0.%") else "_" if height.startswith("-") else "^"
    shown = ESCAPED_CONTROL.sub(lambda found: "\t" if found[1] == "09" else "\n", run.findtext("t", ""))
    # The font for symbols applies only to their own range of characters.
    shown = PRIVATE_USE.sub(lambda found: symbol_fonts.to_unicode(_font(properties, "sym"), found[0]), shown)
    look = spans.Look(
        tuple(label for label, applies in states.items() if applies), part.address(own.find("hlinkClick")), script
    )
    return look, symbol_fonts.to_unicode(_font(properties, "latin"), shown)


def _font(properties: list[Element], tag: str) -> str:
    return next((font.get("typeface", "") for each in properties for font in each.findall(tag)), "")


def _equation(element: Element) -> str:
    if element.tag == "t":
        return element.text or ""
    is_matrix = element.find("mr") is not None  # Without its namespace, an equation's wrapper has a matrix's name.
    if element.tag in word_equations.STRUCTURES and (element.tag != "m" or is_matrix):
        return word_equations.text(element, _equation)
    return "".join(map(_equation, element))
