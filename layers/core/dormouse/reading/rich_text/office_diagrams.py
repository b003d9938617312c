"""Extracts the text of a SmartArt diagram, which Word and PowerPoint keep in a part of its own."""

from collections import defaultdict
from xml.etree.ElementTree import Element

from dormouse.reading.rich_text import symbol_fonts
from dormouse.reading.rich_text.spans import Look, joined

MAX_INDENT = 8


def text(root: Element) -> str:
    """Returns a diagram's data part (`diagrams/data1.xml`) as an outline: a line for each shape, under its parent."""
    points = enumerate(root.iterfind(".//{*}pt"))
    texts = {point.get("modelId") or f"#{index}": _shape_text(point) for index, point in points}
    children = defaultdict[str, list[str]](list)
    for link in sorted(root.iterfind(".//{*}cxn"), key=lambda link: int(link.get("srcOrd", 0))):
        if link.get("type", "parOf") == "parOf":
            # The text on the line to a shape, the shape, then the text on the arrow to the next.
            children[link.get("srcId", "")] += [link.get(end, "") for end in ("parTransId", "destId", "sibTransId")]
    below = {child for group in children.values() for child in group}
    waiting = [(point, 0) for point in sorted(texts, key=lambda point: point in below)[::-1]]
    lines = []
    while waiting:
        point, depth = waiting.pop()
        if shown := texts.pop(point, ""):
            lines.append(f"{'  ' * min(depth, MAX_INDENT)}- {shown}")
        waiting += [(child, depth + 1 if shown else depth) for child in reversed(children.pop(point, []))]
    return "\n".join(lines)


def _shape_text(point: Element) -> str:
    return " / ".join(filter(None, map(paragraph_text, point.iterfind(".//{*}p"))))


def paragraph_text(paragraph: Element) -> str:
    """Returns a paragraph of a diagram or a chart, with its struck, raised and lowered text marked."""
    spans = []
    for run in paragraph:
        properties = run.find("{*}rPr")
        settings = {} if properties is None else properties.attrib
        face = run.find("{*}rPr/{*}latin")
        shown = " " if run.tag.endswith("br") else run.findtext("{*}t", "")
        height = float(settings.get("baseline", "0").removesuffix("%"))
        look = Look(
            labels=("struck",) if settings.get("strike", "noStrike") != "noStrike" else (),
            script="^" if height > 0 else "_" if height < 0 else "",
        )
        spans.append((look, symbol_fonts.to_unicode("" if face is None else face.get("typeface", ""), shown)))
    return joined(spans).strip()
