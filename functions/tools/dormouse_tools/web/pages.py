"""Converts an HTML page to Markdown."""

import copy
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urljoin

import lxml.etree
import lxml.html
from lxml.html import HtmlElement

from dormouse.policy import links
from dormouse.text import shorten

INVISIBLE_ELEMENTS = "//script|//style|//template|//svg|//iframe|//object|//title"
# lxml takes no control character, and unlike a browser it ignores what follows the end of the body.
UNPARSABLE = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f]|</(?:body|html)>", re.IGNORECASE)
MAX_ELEMENTS = 20_000
"""The most elements that a page may have for its article to be looked for.

Finding the article takes time that grows faster than the page.
"""
MIN_TEXT_CHARS = 250
MIN_SHARE = 0.1


@dataclass(frozen=True)
class Page:
    """A page as Markdown. `is_excerpt` means that only its main content was kept."""

    title: str
    markdown: str
    is_excerpt: bool
    needs_scripts: bool


def read(html: str, url: str, *, whole: bool) -> Page:
    """Converts the page's main content, or all of it if `whole` is set or it has no article."""
    try:
        parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
        root = lxml.html.document_fromstring(UNPARSABLE.sub("", html).encode(), parser)
    except lxml.etree.ParserError:
        return Page("", "", is_excerpt=False, needs_scripts=False)
    title = shorten(" ".join((root.findtext(".//title") or "").split()), 300)
    if any("depth" in error.message for error in parser.error_log):  # The parser gave up there.
        from bs4 import BeautifulSoup

        words = BeautifulSoup(html, "html.parser").get_text("\n", strip=True)
        return Page(title, words, is_excerpt=False, needs_scripts=False)
    has_scripts = root.find(".//script") is not None
    _make_absolute(root, url)
    for element in root.xpath(INVISIBLE_ELEMENTS):
        element.drop_tree()
    size = len(" ".join(root.text_content().split()))
    article = None if whole else _article(root, size)
    return Page(title, article or _whole_page(root), bool(article), has_scripts and size < MIN_TEXT_CHARS)


def _make_absolute(root: HtmlElement, url: str) -> None:
    """Makes the addresses of links and images absolute, and drops the tags of those that lead nowhere usable."""
    base = _absolute_url(url, next(iter(root.xpath("//base/@href")), "")) or url
    for name, elements in (("href", root.xpath("//a[@href]")), ("src", root.xpath("//img[@src]"))):
        for element in elements:
            given = element.get(name).strip()
            if target := (given.startswith(("mailto:", "tel:")) and given) or (
                given[:1] != "#" and _absolute_url(base, given)
            ):
                element.set(name, target)
            else:
                element.drop_tag()


def _absolute_url(base: str, reference: str) -> str | None:
    """Returns an absolute URL with no character that would end a Markdown link, or None if it is invalid."""
    try:
        url = re.sub(r"""[\s()<>"`]""", lambda found: quote(found[0]), urljoin(base, reference))
    except ValueError:
        return None
    return url if links.host_of(url) else None


def _article(root: HtmlElement, size: int) -> str | None:
    """Returns the main content as Markdown, or None for a page such as a list of links or a short notice."""
    if size < MIN_TEXT_CHARS or root.xpath("count(//*)") > MAX_ELEMENTS:
        return None
    import trafilatura

    options: dict[str, Any] = {
        "include_links": True,
        "include_images": True,
        "include_tables": True,
        "favor_recall": True,
    }
    text: str = trafilatura.extract(copy.deepcopy(root), output_format="markdown", **options) or ""
    linked = sum(len(each.text_content().strip()) for each in root.xpath("//a[@href]"))
    has_lost_links = "](" not in text and linked > size * MIN_SHARE and len(text) > size - linked
    return None if len(text) < max(MIN_TEXT_CHARS, size * MIN_SHARE) or has_lost_links else text


def _whole_page(root: HtmlElement) -> str:
    from markdownify import markdownify

    html = lxml.html.tostring(root, encoding="unicode")
    try:
        text = markdownify(html, heading_style="ATX", bullets="-", escape_underscores=False, table_infer_header=True)
    except RecursionError:
        text = root.text_content()
    return re.sub(r"\n\s*\n", "\n\n", text).strip()
