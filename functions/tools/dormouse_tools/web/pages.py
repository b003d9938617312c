"""Converts an HTML page to Markdown, within a limit of time."""

import copy
import re
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice
from typing import Any
from urllib.parse import quote, urljoin

import lxml.etree
import lxml.html
from lxml.html import HtmlElement

from dormouse.policy import links
from dormouse.runtime import forked
from dormouse.runtime.time_limits import TimeLimitError, processor_time
from dormouse.text import shorten
from dormouse_tools.web import page_markdown, page_words
from dormouse_tools.web.page_markdown import UNWRAPPED

SECONDS = 20
ARTICLE_SECONDS = 5
"""The processor time in which an article must be found. After that the whole page is converted."""
MAX_CHARS = 30_000_000
TOO_DEEP = "its elements are nested too deeply"
TOO_LARGE = "it is too large to convert"
TITLE = re.compile(r"<title[^<>]*>([^<]*)", re.IGNORECASE)
INVISIBLE_TAGS = ("script", "style", "template", "svg", "iframe", "object", "title")
# lxml takes no control character, and unlike a browser it ignores what follows the end of the body.
UNPARSABLE = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f]|</(?:body|html)>", re.IGNORECASE)
NOT_XML = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
MAX_ATTRIBUTES = 500
ATTRIBUTE = re.compile(r"""[^\s=>/]++(?:\s*+=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))?""")
MAX_ELEMENTS = 20_000
"""The most elements that a page may have for its article to be looked for.

Finding the article takes time that grows faster than the page.
"""
MAX_COLUMNS = 1000
"""Likewise, the most cells in a row."""
MIN_TEXT_CHARS = 250
MIN_SHARE = 0.1


@dataclass(frozen=True)
class Page:
    """A page as Markdown. `is_excerpt` means that only its main content was kept."""

    title: str
    markdown: str
    is_excerpt: bool = False
    needs_scripts: bool = False
    plain_because: str = ""
    """Why the page is given as plain text, without its links and formatting, if it is."""


@lru_cache(maxsize=1)  # Reading on in a page converts it once, and its offsets stay the same.
def read(html: str, url: str, *, whole: bool) -> Page:
    """Converts the page's main content, or all of it if `whole` is set or it has no article.

    If that takes over `SECONDS`, or too much memory, it returns the page's words alone.
    """
    if not whole:
        _load_article_finder()
    try:
        with forked.started(lambda: [convert(html, url, whole=whole)]) as fork:
            page = fork.receive(SECONDS)
    except TimeLimitError:
        return _plain(html, f"converting it was stopped at the limit of {SECONDS} s")
    except MemoryError:
        return _plain(html, TOO_LARGE)
    assert page
    return page


def convert(html: str, url: str, *, whole: bool) -> Page:
    """Does the work of `read`, in this process."""
    try:
        parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
        parsable = page_words.MARKUP.sub(_with_few_attributes, UNPARSABLE.sub("", html))
        root = lxml.html.document_fromstring(parsable.encode(), parser)
    except lxml.etree.ParserError:
        return Page("", "")
    if any("depth" in error.message for error in parser.error_log):  # The parser gave up there.
        return _plain(html, TOO_DEEP)
    title, has_scripts = _title(root.findtext(".//title") or ""), root.find(".//script") is not None
    _make_absolute(root, url)
    for element in list(root.iter(*INVISIBLE_TAGS)):
        element.clear(keep_tail=True)
        element.tag = UNWRAPPED
    size = len(" ".join(root.text_content().split()))
    article = None if whole else _article(root, size)
    try:
        markdown = article or page_markdown.of(root)
    except RecursionError:
        return _plain(html, TOO_DEEP)
    if len(markdown) > MAX_CHARS:
        return _plain(html, TOO_LARGE)
    return Page(title, markdown, bool(article), has_scripts and size < MIN_TEXT_CHARS)


def _with_few_attributes(markup: re.Match[str]) -> str:
    """Cuts a tag after `MAX_ATTRIBUTES`, since lxml's time grows with the square of their number."""
    tag = markup[0]
    if len(tag) < MAX_ATTRIBUTES or not markup["name"]:
        return tag
    extra = next(islice(ATTRIBUTE.finditer(tag), MAX_ATTRIBUTES, None), None)
    return f"{tag[: extra.start()]}>" if extra else tag


def _plain(html: str, because: str) -> Page:
    title = TITLE.search(html)
    return Page(_title(page_words.of(title[1])) if title else "", page_words.of(html), plain_because=because)


def _title(text: str) -> str:
    return shorten(" ".join(text.split()), 300)


@cache
def _load_article_finder() -> None:
    """Imports trafilatura, and has it load its word lists, so that each fork need not."""
    import trafilatura

    trafilatura.extract("<html><body><p>A page too short for its first method.</p></body></html>", favor_recall=True)


def _make_absolute(root: HtmlElement, url: str) -> None:
    """Makes the addresses of links and images absolute, and unwraps those that lead nowhere usable."""
    base = _absolute_url(url, next(iter(root.xpath("//base/@href")), "")) or url
    for name, elements in (("href", root.xpath("//a[@href]")), ("src", root.xpath("//img[@src]"))):
        for element in elements:
            given = element.get(name).strip()
            if target := (given.startswith(("mailto:", "tel:")) and given) or (
                given[:1] != "#" and _absolute_url(base, given)
            ):
                element.set(name, NOT_XML.sub("", target))
            else:
                element.tag = UNWRAPPED  # Dropping it here would copy all the text before it.
                element.attrib.clear()


def _absolute_url(base: str, reference: str) -> str | None:
    """Returns an absolute URL with no character that would end a Markdown link, or None if it is invalid."""
    try:
        url = re.sub(r"""[\s()<>"`]""", lambda found: quote(found[0]), urljoin(base, reference))
    except ValueError:
        return None
    return url if links.host_of(url) else None


def _article(root: HtmlElement, size: int) -> str | None:
    """Returns the main content as Markdown, or None for a page such as a list of links or a short notice."""
    elements = sum(element.tag != UNWRAPPED for element in root.iter())
    if size < MIN_TEXT_CHARS or elements > MAX_ELEMENTS or any(len(row) > MAX_COLUMNS for row in root.iter("tr")):
        return None
    import trafilatura

    options: dict[str, Any] = {
        "include_links": True,
        "include_images": True,
        "include_tables": True,
        "favor_recall": True,
    }
    try:
        with processor_time(ARTICLE_SECONDS):
            text: str = trafilatura.extract(_without_unwrapped(root), output_format="markdown", **options) or ""
    except (TimeLimitError, RecursionError):
        return None
    linked = sum(len(each.text_content().strip()) for each in root.xpath("//a[@href]"))
    has_lost_links = "](" not in text and linked > size * MIN_SHARE and len(text) > size - linked
    return None if len(text) < max(MIN_TEXT_CHARS, size * MIN_SHARE) or has_lost_links else text


def _without_unwrapped(root: HtmlElement) -> HtmlElement:
    """Returns a copy of the page without the tags of its unwrapped elements."""
    page = copy.deepcopy(root)
    parents = dict.fromkeys(element.getparent() for element in page.iter(UNWRAPPED))
    texts = {parent: _texts_around_children(parent) for parent in parents if parent.tag != UNWRAPPED}
    lxml.etree.strip_tags(page, UNWRAPPED)
    # That leaves runs of text nodes, which lxml would join on each reading, in quadratic time.
    for parent, (text, *tails) in texts.items():
        parent.text = text
        for child, tail in zip(parent, tails, strict=True):
            child.tail = tail
    return page


def _texts_around_children(parent: HtmlElement) -> list[str | None]:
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
    return [NOT_XML.sub("", "".join(run)) or None for run in runs]
