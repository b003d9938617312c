"""Works out the numbers and letters that a browser puts before the items of an HTML list."""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

TYPES = {
    "decimal": "1",
    "lower-alpha": "a",
    "lower-latin": "a",
    "upper-alpha": "A",
    "upper-latin": "A",
    "lower-roman": "i",
    "upper-roman": "I",
}
ROMAN_DIGITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


def markers(ordered: HtmlElement, list_style: str) -> Iterator[tuple[HtmlElement, str]]:
    """Yields each item of an `<ol>` with its marker, such as `3.` or `iv.`."""
    items = list(_items(ordered))
    step = -1 if "reversed" in ordered.attrib else 1
    kind = next((TYPES[word] for word in list_style.split() if word in TYPES), ordered.get("type", "1"))
    number = integer(ordered, "start", 1 if step > 0 else len(items))
    for item in items:
        number = integer(item, "value", number)
        yield item, f"{_written(number, item.get('type', kind))}."
        number += step


def integer(element: HtmlElement, attribute: str, default: int) -> int:
    """Returns the whole number with which an attribute starts."""
    found = re.match(r"\s*([-+]?[0-9]{1,18})", element.get(attribute, ""))
    return int(found[1]) if found else default


def _items(parent: HtmlElement) -> Iterator[HtmlElement]:
    for child in parent:
        if child.tag == "li":
            yield child
        if child.tag not in ("ol", "ul", "menu"):
            yield from _items(child)


def _written(number: int, kind: str) -> str:
    text = ""
    if kind in ("a", "A") and number > 0:
        while number:
            number, letter = divmod(number - 1, 26)
            text = chr(ord("a") + letter) + text
    elif kind in ("i", "I") and 0 < number < 4000:
        for digit, letters in zip(f"{number:04}", ("m--", "cdm", "xlc", "ivx"), strict=True):
            text += ROMAN_DIGITS[int(digit)].translate(str.maketrans("ivx", letters))
    return (text.upper() if kind.isupper() else text) or str(number)
