"""Converts a parsed page to Markdown with the readers' marks, in time that grows in line with the page.

markdownify does the writing. It knows no CSS, forms or formulas, so it is given a copy of the page in which those are
already text or marks. Its rules for list items and table rows search their whole list or table, so ours replace them.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from bs4 import BeautifulSoup, Tag
from lxml.html import HtmlElement
from markdownify import MarkdownConverter

from dormouse.reading import marks, symbol_text
from dormouse.reading.html import html_lists, html_replaced, html_styles, html_tables
from dormouse.reading.html.html_styles import LOWERED, RAISED, Declarations
from dormouse.reading.html.html_tree import TOO_DEEP, TOO_LARGE, NotConvertibleError, Tree

MAX_ELEMENTS = 100_000
"""The most elements that are copied for markdownify. A table cell that holds only text is not among them."""
MAX_CHARS = 30_000_000
MAX_LINK_CHARS = 500
"""A link with more text than this keeps its lines: its end tag is probably missing."""
KEPT = re.compile("a|b|blockquote|br|code|dd|dl|dt|em|h[1-6]|hr|i|kbd|li|ol|pre|q|samp|strong|ul")
BLOCKS = re.compile(
    "address|article|aside|caption|center|details|dialog|div|fieldset|figcaption|figure|footer|form|header|hgroup"
    "|legend|main|menu|nav|p|search|section|summary|tr"
)
PREFORMATTED = ("pre", "xmp", "listing", "plaintext")
BOXES = ("button", "label", "td", "th", "output")
"""Elements that stand in a line, apart from their neighbours."""
RUNS = re.compile("b|big|em|font|i|mark|nobr|strong|u|wbr|ruby|rb|rt|sub|sup|bdi|bdo")
"""Elements that only format a part of a word or number."""
RUN_TOGETHER = re.compile(r"\d[\d$€£¥A-Z]|[a-z%€][\dA-Z]")
"""The last and first characters of two texts that are likely to be separate values."""
REPEATED_FORMULA = re.compile(r"\b(?:katex-html|mwe-math-mathml-a11y)\b")
KEEP = "\0"
"""Stands at both ends of a line of code, so that its white space survives. No parsed text holds it."""

Rule = Callable[[Tag, str, set[str]], str]


def of(tree: Tree) -> str:
    """Returns the page as Markdown. Raises `NotConvertibleError` if it is too large, or nested some hundreds deep."""
    try:
        markdown = _Page(tree).convert(tree.root)
    except RecursionError:
        raise NotConvertibleError(TOO_DEEP) from None
    if len(markdown) > MAX_CHARS:
        raise NotConvertibleError(TOO_LARGE)
    lines = "\n".join(line.rstrip() for line in markdown.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", lines).replace(KEEP, "")


class _Page:
    """What the conversions of a page and of its table cells share."""

    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.markers: dict[HtmlElement, str] = {}
        self.elements = 0
        self.tables_open = 0
        self._converter = _Converter(
            heading_style="ATX", escape_underscores=False, escape_asterisks=False, wrap=True, wrap_width=None
        )

    def convert(self, element: HtmlElement, around: Sequence[HtmlElement] = ()) -> str:
        labels = [label for each in around for label in self._labels(each)]
        if element.tag in ("td", "th") and not len(element) and not labels and self._is_plain(element):
            return " ".join((element.text or "").split())
        copy = _Copy(self)
        for label in dict.fromkeys(labels):
            copy.open("mark", label=label)
        copy.add(element)
        copy.soup.endData()
        return self._converter.convert_soup(copy.soup).strip()

    def _labels(self, element: HtmlElement) -> list[str]:
        return html_styles.labels(element.tag, element.attrib, self.tree.styles.of(element.tag, element.attrib))

    def _is_plain(self, cell: HtmlElement) -> bool:
        style = self.tree.styles.of(cell.tag, cell.attrib)
        is_marked = html_styles.labels(cell.tag, cell.attrib, style)
        within = _Inherited().inside(cell, style, [])
        return not (is_marked or within.keeps_lines or within.symbol_font or (cell.text or "").startswith("##"))


class _Inherited(NamedTuple):
    """What an element passes on to all that is inside it."""

    is_pre: bool = False
    is_code: bool = False
    keeps_lines: bool = False
    symbol_font: str = ""
    size: str = ""
    labels: frozenset[str] = frozenset()

    def inside(self, element: HtmlElement, style: Declarations, labels: list[str]) -> "_Inherited":
        is_pre = self.is_pre or element.tag in PREFORMATTED
        is_code = is_pre or self.is_code or element.tag in ("code", "kbd", "samp")
        font = style.get("font-family") or element.get("face")
        return _Inherited(
            is_pre,
            is_code,
            style["white-space"].startswith(("pre", "break-spaces")) if "white-space" in style else self.keeps_lines,
            symbol_text.font_of(font) if font else self.symbol_font,
            "" if is_code else style.get("font-size") or element.get("size") or self.size,
            self.labels.union(labels),
        )


class _Copy:
    """A copy of part of a page, with only the elements that markdownify needs."""

    def __init__(self, page: _Page) -> None:
        self.soup = BeautifulSoup("", "html.parser", multi_valued_attributes=None)
        self._page = page
        self._styles = page.tree.styles
        self._last = "\n"
        """The last character of the text so far."""
        self._is_at_edge = False
        """Whether an element has started or ended since, which a style sheet that we lack may set apart."""
        self._last_size = ""
        self._within = _Inherited()

    def open(self, name: str, **attributes: Any) -> None:
        self._page.elements += 1
        if self._page.elements > MAX_ELEMENTS:
            raise NotConvertibleError(TOO_LARGE)
        self.soup.handle_starttag(name, None, None, attributes)

    def add(self, element: HtmlElement) -> None:
        if REPEATED_FORMULA.search(element.get("class", "")):
            return
        style = self._styles.of(element.tag, element.attrib)
        name = self._name(element, style)
        labels = html_styles.labels(element.tag, element.attrib, style)
        if "hidden" in labels and element.tag in ("img", "iframe"):
            return
        labels = [label for label in labels if label in (RAISED, LOWERED) or label not in self._within.labels]
        outer = self._within
        self._edge(element, name, style)
        if name:
            self.open(name, **self._attributes(element, style))
        for label in labels:
            self.open("mark", label=label)
            self._last = self._last if self._last.isspace() else "["
        self._within = outer.inside(element, style, labels)
        if not self._add_replaced(element):
            self._add_text(element.text)
            for child in element:
                self._add_text(" " if style.get("display", "").endswith(("flex", "grid")) else "")
                self.add(child)
                self._add_text(child.tail)
        for each in ["mark"] * len(labels) + ([name] if name else []):
            self.soup.handle_endtag(each)
        self._within = outer
        self._last = "]" if labels and not self._last.isspace() else self._last
        self._edge(element, name, style)

    def _name(self, element: HtmlElement, style: Declarations) -> str:
        """Returns the element's tag in the copy, or nothing if only its content counts."""
        tag = "pre" if element.tag in PREFORMATTED else element.tag
        if self._within.is_pre:
            return ""
        if KEPT.fullmatch(tag):
            return tag
        return "div" if BLOCKS.fullmatch(tag) or style.get("display") in ("block", "flex", "grid", "table-row") else ""

    def _attributes(self, element: HtmlElement, style: Declarations) -> dict[str, str | None]:
        if element.tag == "ol":
            self._page.markers.update(html_lists.markers(element, style.get("list-style", "")))
        if element.tag == "li":
            marker = self._page.markers.pop(element, "-")
            is_in_text = "none" in style.get("list-style", "") and next(element.itertext(), "").strip()[:1].isdigit()
            return {"marker": "-" if is_in_text else marker}
        return {"href": element.get("href"), "title": element.get("title")} if element.tag == "a" else {}

    def _edge(self, element: HtmlElement, name: str, style: Declarations) -> None:
        """Separates what a browser shows apart, at the start or the end of an element."""
        if self._within.is_pre:
            if BLOCKS.fullmatch(element.tag) and self._last != "\n":
                self._add_text("\n")
        elif name in ("div", "br", "li", "pre"):
            self._last = "\n"
        elif element.tag in BOXES or style.get("display", "inline") not in ("inline", "none", "contents", ""):
            self._add_text(" ")
        elif not self._within.is_code and self._may_stand_apart(element, style):
            self._is_at_edge = True

    def _may_stand_apart(self, element: HtmlElement, style: Declarations) -> bool:
        """Word processors split a number into spans too, but they say how each is formatted."""
        classes = element.get("class", "")
        if not self._styles.knows(element.tag, classes) or html_styles.is_set_apart(style):
            return True
        return not (RUNS.fullmatch(element.tag) or classes or {"style", "lang", "dir", "name"} & set(element.keys()))

    def _add_text(self, text: str | None) -> None:
        if not text:
            return
        text = symbol_text.shown(self._within.symbol_font, text)
        if self._within.keeps_lines and not self._within.is_pre:
            self._add_written(text.replace("\n", f"{KEEP}\n{KEEP}"))
            return
        if not self._within.is_pre and self._last in " \n\t":
            text = text.lstrip(" \n\t\r")
        is_at_edge = self._is_at_edge or self._last_size != self._within.size
        is_apart = is_at_edge and RUN_TOGETHER.fullmatch(self._last + text[:1])
        if text:
            self.soup.handle_data(f" {text}" if is_apart else text)
            self._last, self._last_size, self._is_at_edge = text[-1], self._within.size, False

    def _add_written(self, markdown: str) -> None:
        """Adds text that is already as it should be."""
        if markdown:
            self.open("written", text=markdown)
            self.soup.handle_endtag("written")
            self._last, self._is_at_edge = markdown[-1], False

    def _add_replaced(self, element: HtmlElement) -> bool:
        """Adds an element that shows something other than its content. Returns whether it is one."""
        if element.tag == "table":
            self._page.tables_open += 1
            table = html_tables.text_of(element, self._page.convert, is_in_cell=self._page.tables_open > 1)
            self._page.tables_open -= 1
            self._add_written(f"\n\n{table}\n\n")
        elif element.tag == "br" and self._within.is_pre:
            self._add_text("\n")
        elif (shown := html_replaced.text_of(element, self._page.tree.is_on_web)) is not None:
            self._add_text(shown)
        else:
            return False
        return True


class _Converter(MarkdownConverter):
    """markdownify's converter, with rules that look at no more than their own element and its neighbour."""

    def get_conv_fn(self, tag_name: str) -> Rule | None:
        """Keeps the white space at the ends of emphasis, links and code. Without it `19<b> </b>99` would be 1999."""
        rule: Rule | None = super().get_conv_fn(tag_name)  # type: ignore[misc]
        if not rule or tag_name not in ("a", "b", "code", "em", "i", "kbd", "samp", "strong"):
            return rule

        def within_spaces(el: Tag, text: str, parent_tags: set[str]) -> str:
            words = text.strip()
            if tag_name == "a" and len(words) < MAX_LINK_CHARS:
                return text.replace(words, rule(el, re.sub(r"\n\s*", " ", words), parent_tags), 1)
            is_paragraphs = "\n\n" in words and tag_name != "a"
            return text if is_paragraphs else text.replace(words, rule(el, words, parent_tags), 1)

        return within_spaces

    def convert_dd(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        holds_next = el.find("dd", recursive=False)  # lxml does not end one at the start of the next.
        return f"\n:   {_indented(text.strip(), 0 if holds_next else 4)}\n" if text.strip() else ""

    def convert_written(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return str(el["text"])

    def convert_mark(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        label = str(el["label"])
        if label not in (RAISED, LOWERED):
            is_block = "\n" in text.strip() and not text.strip().startswith("[")
            return f"\n\n[{label}:\n{text.strip()}\n]\n\n" if is_block else marks.labelled(label, text)
        if re.fullmatch(r"\s*(?:[®™©°]|\[.*\])\s*", text):  # These cannot be taken for a part of what they follow.
            return text
        return (marks.superscript if label == RAISED else marks.subscript)(text, _following(el))

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        marker = f"{el['marker']} "
        return f"\n{marker}{_indented(text.strip(), len(marker))}\n" if text.strip() else ""

    def convert_ul(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        text = text.strip("\n")
        if el.parent and el.parent.name in ("ul", "ol"):  # Editors nest a list beside its item, not inside it.
            return f"\n  {_indented(text, 2)}\n"
        return f"\n{text}\n" if "li" in parent_tags else f"\n\n{text}\n\n"

    convert_ol = convert_ul

    def convert_hN(self, n: int, el: Tag, text: str, parent_tags: set[str]) -> str:
        words = " ".join(text.split())
        return f"\n\n{words}\n\n" if "a" in parent_tags or not words else f"\n\n{'#' * n} {words}\n\n"

    def convert_br(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return " " if "_inline" in parent_tags else "\n"

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if not text.strip():
            return ""
        fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
        code = text.strip("\n").replace("\n", f"{KEEP}\n{KEEP}")
        return f"\n\n{fence}\n{KEEP}{code}{KEEP}\n{fence}\n\n"


def _indented(text: str, columns: int) -> str:
    return re.sub(r"\n(?!\n)", "\n" + " " * columns, text)


def _following(el: Tag) -> str:
    """Returns the text that comes next in the same line, or a letter if it is inside another element."""
    while el.next_sibling is None and el.parent and el.parent.name in ("mark", "a"):
        el = el.parent
    if isinstance(el.next_sibling, Tag):
        return "" if el.next_sibling.name in ("br", "div", "mark") else "a"
    return str(el.next_sibling or "")
