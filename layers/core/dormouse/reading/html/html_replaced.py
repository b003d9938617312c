"""Writes the HTML elements that show something other than their content: pictures, fields, formulas and frames."""

from lxml.html import HtmlElement

from dormouse.reading import marks
from dormouse.reading.html import html_math, html_words
from dormouse.reading.html.html_lists import integer

MAX_UNSEEN_PIXELS = 2
"""A picture or frame this small only counts visits or makes room."""


def text_of(element: HtmlElement, is_on_web: bool) -> str | None:
    """Returns what such an element shows, or None for any other element."""
    match element.tag:
        case "img":
            return _picture(element, is_on_web) if _is_seen(element) else ""
        case "math" | "m:math" | "mml:math":
            return f" {html_math.text_of(element)} "
        case "input":
            shown = html_words.input_text(dict(element.items()))
        case "textarea":
            shown = marks.labelled("field", element.text_content())
        case "select":
            shown = _choice(element)
        case "progress" | "meter" if "value" in element.attrib:
            shown = f"[{element.tag}: {element.get('value')} of {element.get('max', '1')}]"
        case "iframe" | "frame" | "video" | "audio" if element.get("src") or element.tag == "iframe":
            shown = marks.labelled(element.tag, element.get("src", "")) if _is_seen(element) else ""
        case _:
            return _too_wide_number(element)
    return f" {shown} "


def _is_seen(element: HtmlElement) -> bool:
    return all(integer(element, side, MAX_UNSEEN_PIXELS + 1) > MAX_UNSEEN_PIXELS for side in ("width", "height"))


def _picture(picture: HtmlElement, is_on_web: bool) -> str:
    alt, address = " ".join((picture.get("alt") or picture.get("title", "")).split()), picture.get("src")
    if address and is_on_web:
        return f"![{alt}]({address})"
    if alt or is_on_web or "alt" in picture.attrib:  # An empty alt says that it is decoration.
        return marks.labelled("picture", alt)
    return "[picture]"


def _choice(select: HtmlElement) -> str:
    options = list(select.iter("option"))
    chosen = {option for option in options if "selected" in option.attrib}
    if not chosen and "multiple" not in select.attrib:
        chosen = set(options[:1])
    names: dict[str, list[str]] = {"selected": [], "other options": []}
    for option in options:
        if name := " ".join((option.get("label") or option.text_content()).split()):
            names["selected" if option in chosen else "other options"].append(name)
    return " ".join(marks.labelled(label, "; ".join(each)) for label, each in names.items())


def _too_wide_number(cell: HtmlElement) -> str | None:
    """Returns the number that Excel exported as `####`, since its column was too narrow."""
    number: str | None = cell.get("x:num")
    return number if number and (cell.text or "").startswith("##") else None
