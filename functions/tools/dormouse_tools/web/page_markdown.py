"""Converts all of a parsed page to Markdown, in time that grows in line with the page.

markdownify does the work. Its rules for list items and table rows search their whole list or table, so ours replace
them.
"""

import re
from typing import Any

import lxml.etree
from bs4 import BeautifulSoup, Tag
from lxml.html import HtmlElement
from markdownify import MarkdownConverter

UNWRAPPED = "dormouse-unwrapped"
"""The tag of an element of which only the content counts."""
MAX_COLSPAN = 1000


def of(root: HtmlElement) -> str:
    """Returns the page as Markdown. Raises `RecursionError` if it is nested some hundreds deep."""
    converter = _Converter(heading_style="ATX", escape_underscores=False)
    return re.sub(r"\n\s*\n", "\n\n", converter.convert_soup(_soup(root))).strip()


def _soup(root: HtmlElement) -> BeautifulSoup:
    """Copies the tree into the form that markdownify reads. Parsing it again would be slow for many `<br>`."""
    soup = BeautifulSoup("", "html.parser", multi_valued_attributes=None)
    for event, element in lxml.etree.iterwalk(root, events=("start", "end")):
        is_kept = element.tag != UNWRAPPED
        if is_kept and event == "start":
            soup.handle_starttag(element.tag, None, None, dict(element.items()))
        elif is_kept:
            soup.handle_endtag(element.tag)
        if text := element.text if event == "start" else element.tail:
            soup.handle_data(text)
    soup.endData()
    return soup


class _Converter(MarkdownConverter):
    """markdownify's converter, with rules that look at no more than their own element."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._next_numbers: dict[int, int] = {}
        self._tables_with_header: set[int] = set()

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        marker = "- "
        if el.parent and el.parent.name == "ol":
            number = self._next_numbers.get(id(el.parent), _number(el.parent, "start"))
            self._next_numbers[id(el.parent)] = number + 1
            marker = f"{number}. "
        if not text.strip():
            return "\n"
        return marker + re.sub(r"\n(?!\n)", "\n" + " " * len(marker), text.strip()) + "\n"

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Writes a row. The first of each table is its header, since Markdown has no table without one."""
        table = id(next((each for each in el.parents if each.name == "table"), el.parent))
        if table in self._tables_with_header:
            return f"|{text}\n"
        self._tables_with_header.add(table)
        columns = sum(_colspan(cell) for cell in el.find_all(("td", "th")))
        return f"|{text}\n|{' --- |' * columns}\n"

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return " " + text.strip().replace("\n", " ") + " |" * _colspan(el)

    convert_th = convert_td


def _colspan(cell: Tag) -> int:
    return max(1, min(_number(cell, "colspan"), MAX_COLSPAN))


def _number(element: Tag, attribute: str) -> int:
    """Returns an attribute's value as a whole number, or 1 if it is none."""
    value = str(element.get(attribute, ""))
    return int(value) if re.fullmatch(r"\d{1,18}", value) else 1
