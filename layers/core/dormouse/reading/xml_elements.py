"""Looks up an XML element's children and attributes, where a file may leave them out."""

from xml.etree.ElementTree import Element


def child(parent: Element, path: str) -> Element:
    """Returns the first element at `path`, or an empty one."""
    found = parent.find(path)
    return Element("missing") if found is None else found


def whole_number(element: Element, attribute: str, default: int = 1) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if value.isdecimal() and len(value) < 19 else default
