"""Removes the menus, footers and other surroundings from a parsed page.

trafilatura says which text is the main content. It also leaves out prices, lists of links and table cells, and loses
the marks that change a text's meaning. So its text is not used: a part of the page is removed only if trafilatura
took nothing from it and it also looks like surroundings. The rest stays as it is, in its order.
"""

import copy
import re
from collections import Counter
from functools import cache

import lxml.etree
from lxml.html import HtmlElement

from dormouse.reading.html import html_styles, html_tree
from dormouse.reading.html.html_tree import NOT_XML, UNWRAPPED, Tree
from dormouse.runtime.time_limits import TimeLimitError, processor_time

SECONDS = 5
"""The processor time in which an article must be found. After that the whole page is converted."""
MAX_ELEMENTS = 20_000
"""The most elements that a page may have for its article to be looked for.

Finding the article takes time that grows faster than the page.
"""
MAX_COLUMNS = 1000
"""Likewise, the most cells in a row."""
MIN_TEXT_CHARS = 250
MIN_SHARE = 0.1
MIN_LINK_SHARE = 0.25
"""How much of a part's text must be in links for it to count as a menu, or as teasers of other pages."""
MAX_OFFER_CHARS = 1500
"""A part of up to this size that names a price outside its links is kept, even among many links."""
PRICE = re.compile(r"[$€£¥₹₽₩]|\d\s?(?:kr|zł|Kč|CHF|EUR|USD|円|元)|\d[.,]\d\d\b(?![.,])")
FIRST_TRACER = 0x20000
"""Each text is traced through trafilatura by one rare letter, whose distance from this one is its element's number."""
TRACERS = re.compile(f"[{chr(FIRST_TRACER)}-{chr(FIRST_TRACER + MAX_ELEMENTS)}]")
CONTAINERS = ("div", "section", "ul", "ol", "nav", "aside", "header", "footer", "form", "dialog", "menu", "table")
NEVER_CONTENT = re.compile(
    r"\b(?:cookie[-_ ]?(?:banner|bar|notice|law)|consent|onetrust|advertisement|ads|newsletter)\b"
)
AROUND_CONTENT = re.compile(r"\b(?:header|footer|banner|contentinfo|search|dialog|modal|masthead)\b")
LINKS_ELSEWHERE = re.compile(r"nav|menu|aside|sidebar|complementary|shar[ei]|social|related|recommend|crumb|footer")


@cache
def load() -> None:
    """Imports trafilatura, and has it load its word lists, so that each fork need not."""
    import trafilatura

    trafilatura.extract("<html><body><p>A page too short for its first method.</p></body></html>", favor_recall=True)


def keep_only(tree: Tree) -> bool:
    """Removes what surrounds the page's article. Returns False for a page without one, such as a list of links."""
    elements = [element for element in tree.root.iter() if element.tag != UNWRAPPED]
    if len(elements) > MAX_ELEMENTS or any(len(row) > MAX_COLUMNS for row in tree.root.iter("tr")):
        return False
    sizes = _Sizes(tree.root)
    if sizes.text[tree.root] < MIN_TEXT_CHARS:
        return False
    try:
        with processor_time(SECONDS):
            text = _extract(tree.root)
        tracers = set(text)
        chosen = {element for number, element in enumerate(elements) if chr(FIRST_TRACER + number) in tracers}
        if not chosen or len(text) < max(MIN_TEXT_CHARS, sizes.text[tree.root] * MIN_SHARE):
            return False
        surroundings = _Surroundings(tree, chosen, sizes).within(tree.root, is_in_article=False)
    except (TimeLimitError, RecursionError):
        return False
    for element in surroundings:
        html_tree.remove(element)
        element.tag = "div"  # What stood on either side of it stays apart.
    return bool(surroundings)


class _Sizes:
    """How many characters each element holds, how many of them are in links, and how many prices are not."""

    def __init__(self, root: HtmlElement) -> None:
        self.text: Counter[HtmlElement] = Counter()
        self.linked: Counter[HtmlElement] = Counter()
        self.prices: Counter[HtmlElement] = Counter()
        for element in reversed(list(root.iter())):
            own = " ".join("".join(filter(None, (element.text, *(child.tail for child in element)))).split())
            self.text[element] += len(own)
            self.prices[element] += len(PRICE.findall(own))
            if element.tag == "a":
                self.linked[element], self.prices[element] = self.text[element], 0
            for counts in (self.text, self.linked, self.prices):
                counts[element.getparent()] += counts[element]


class _Surroundings:
    """Finds the parts of a page that hold none of the chosen elements, and are not content either."""

    def __init__(self, tree: Tree, chosen: set[HtmlElement], sizes: _Sizes) -> None:
        self._styles = tree.styles
        self._sizes = sizes
        self._beside_text = chosen | {element.getparent() for element in chosen}
        self._holding: set[HtmlElement] = set()
        for element in (*chosen, *(each for each in tree.root.iter("h1") if not sizes.linked[each])):
            while element is not None and element not in self._holding:
                self._holding.add(element)
                element = element.getparent()

    def within(self, parent: HtmlElement, *, is_in_article: bool) -> list[HtmlElement]:
        if parent in self._holding and (parent.tag in ("article", "main") or parent.get("role") == "main"):
            is_in_article = True
        found = []
        for child in parent:
            if child not in self._holding and self._is_surrounding(child, is_in_article):
                found.append(child)
            elif child.tag not in ("ul", "ol", "dl", "pre") and (child.tag != "table" or child in self._holding):
                is_beside_text = child not in self._holding and parent in self._beside_text
                found += self.within(child, is_in_article=is_in_article or is_beside_text)
        return found

    def _is_surrounding(self, element: HtmlElement, is_in_article: bool) -> bool:
        if element.tag not in CONTAINERS:
            return False
        names = " ".join([element.tag, *(element.get(name, "") for name in ("class", "id", "role"))]).lower()
        size, linked = self._sizes.text[element], self._sizes.linked[element]
        is_links = linked >= size * MIN_LINK_SHARE and element.find(".//a") is not None
        if element.tag == "nav" or (is_links and LINKS_ELSEWHERE.search(names)):
            return True
        if self._sizes.prices[element] and size < MAX_OFFER_CHARS and element.tag != "footer":
            return False
        if NEVER_CONTENT.search(names):
            return True
        if is_in_article:
            return False
        if element.tag == "footer" or (linked and AROUND_CONTENT.search(names)):
            return True
        if element.getparent() in self._beside_text:
            return False
        style = self._styles.of(element.tag, element.attrib)
        return is_links or "hidden" in html_styles.labels(element.tag, element.attrib, style)


def _extract(root: HtmlElement) -> str:
    """Returns the text that trafilatura takes for the main content, with a tracer after each part."""
    import trafilatura

    page = copy.deepcopy(root)
    texts = {element: _texts_around_children(element) for element in page.iter() if element.tag != UNWRAPPED}
    # This leaves runs of text nodes, which lxml would join on each reading, in quadratic time. So all are set anew.
    lxml.etree.strip_tags(page, UNWRAPPED)
    for number, (element, runs) in enumerate(texts.items()):
        element.text, *tails = (_traced(text, number) for text in runs)
        for child, tail in zip(element, tails, strict=True):
            child.tail = tail
    return trafilatura.extract(page, include_links=True, favor_recall=True) or ""


def _traced(text: str, number: int) -> str | None:
    text = TRACERS.sub("x", NOT_XML.sub("", text))
    words = text.rstrip()
    return f"{words}{chr(FIRST_TRACER + number)}{text[len(words) :]}" if words else text or None


def _texts_around_children(parent: HtmlElement) -> list[str]:
    """Returns the text that an element will have before its first child, and after each, once none is unwrapped."""
    runs: list[list[str]] = [[]]

    def collect(element: HtmlElement) -> None:
        runs[-1].append(element.text or "")
        for child in element:
            if child.tag == UNWRAPPED:
                collect(child)
            else:
                runs.append([])
            runs[-1].append(child.tail or "")

    collect(parent)
    return ["".join(run) for run in runs]
