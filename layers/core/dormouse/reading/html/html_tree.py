"""Parses HTML into a tree with usable links, and without scripts and style sheets."""

import re
from dataclasses import dataclass
from itertools import islice
from urllib.parse import quote, urljoin

import lxml.etree
import lxml.html
from lxml.html import HtmlElement

from dormouse.policy import links
from dormouse.reading.html import html_words
from dormouse.reading.html.html_styles import Styles

UNWRAPPED = "dormouse-unwrapped"
"""The tag of an element of which only the content counts. Dropping the tag would copy all the text before it."""
TOO_DEEP = "its elements are nested too deeply"
TOO_LARGE = "it is too large to convert"
MAX_TAGS = 500_000
"""With more start and end tags, the tree may not fit in the memory of the smallest function."""
MAX_ATTRIBUTES = 500
# lxml takes no control character, and unlike a browser it ignores what follows the end of the body.
UNPARSABLE = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]|</(?:body|html)\s*>", re.IGNORECASE)
NOT_XML = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
ADDRESSES = {"a": "href", "img": "src", "iframe": "src", "frame": "src", "video": "src", "audio": "src"}


class NotConvertibleError(Exception):
    """A page can be given only as its plain words. The message says why."""


@dataclass(frozen=True)
class Tree:
    """A parsed page."""

    root: HtmlElement
    styles: Styles
    has_scripts: bool = False
    is_on_web: bool = False
    """Whether it has an address, at which its pictures could be fetched."""


def parse(html: str, url: str = "", css: str = "", *, keeps_relative_links: bool = False) -> Tree:
    """Parses a page or a fragment. `css` holds the style sheets that it links to."""
    if html.count("<") > MAX_TAGS:
        raise NotConvertibleError(TOO_LARGE)
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    parsable = html_words.MARKUP.sub(_parsable, UNPARSABLE.sub("", html))
    try:
        root = lxml.html.document_fromstring(parsable.encode(), parser)
    except lxml.etree.ParserError:
        return Tree(lxml.html.Element("html"), Styles())
    if any(error.level == lxml.etree.ErrorLevels.FATAL for error in parser.error_log):  # The parser gave up there.
        is_deep = any("depth" in error.message for error in parser.error_log)
        raise NotConvertibleError(TOO_DEEP if is_deep else TOO_LARGE)
    # What <noscript> hides is for browsers without scripts, and is often the whole page.
    sheets = root.xpath("//style[not(@media) or @media='all' or @media='screen'][not(parent::noscript)]/text()")
    tree = Tree(root, Styles("\n".join([css, *sheets])), root.find(".//script") is not None, bool(url))
    _make_absolute(root, url, keeps_relative_links)
    for element in list(root.iter("script", "style", "template", "title", "svg", "xml", "datalist", "rp", "noembed")):
        _remove_unseen(element)
    return tree


def remove(element: HtmlElement) -> None:
    element.clear(keep_tail=True)
    element.tag = UNWRAPPED


def _remove_unseen(element: HtmlElement) -> None:
    """Removes an element that shows no text of its own, unless it holds a formula, a component or a drawing's words."""
    if element.tag == "script" and element.get("type", "").startswith("math/tex"):
        element.tag = "math"
        element.set("alttext", NOT_XML.sub("", element.text or ""))
    elif element.tag == "svg":
        words = element.get("aria-label") or " ".join(each.text_content() for each in element.iter("title", "text"))
        words = words or " ".join(element.xpath(".//foreignobject//text()"))
        is_decoration, has_picture = element.get("aria-hidden") == "true", element.find(".//image") is not None
        remove(element)
        if (words.strip() or has_picture) and not is_decoration:
            element.tag = "img"
            element.attrib.update({"alt": NOT_XML.sub("", words)} if words.strip() else {})
    elif "shadowrootmode" not in element.attrib:
        remove(element)


def _parsable(markup: re.Match[str]) -> str:
    """Returns a tag in a form that lxml parses as a browser does, and quickly.

    lxml ends an `<s>` at a paragraph, but not a `<del>`. Its time grows with the square of a tag's attributes.
    """
    tag = markup[0]
    if (markup["name"] or "").lower() in ("s", "strike"):
        tag = tag.replace(markup["name"], "del", 1)
    if len(tag) < MAX_ATTRIBUTES or not markup["name"]:
        return tag
    extra = next(islice(html_words.ATTRIBUTE.finditer(tag), MAX_ATTRIBUTES, None), None)
    return f"{tag[: extra.start()]}>" if extra else tag


def _make_absolute(root: HtmlElement, url: str, keeps_relative: bool) -> None:
    """Makes the addresses of links and pictures absolute, and unwraps the links that lead nowhere usable."""
    base = _target(url, next(iter(root.xpath("//base/@href")), ""), False) or url
    for element in list(root.iter(*ADDRESSES)):
        name = ADDRESSES[element.tag]
        given = element.get(name, "").strip()
        if target := given[:1] not in ("", "#") and _target(base, given, keeps_relative):
            element.set(name, NOT_XML.sub("", target))
        elif element.tag == "a":
            element.tag = UNWRAPPED
        elif given:
            element.set(name, "")


def _target(base: str, reference: str, keeps_relative: bool) -> str | None:
    """Returns an address with no character that would end a Markdown link, or None if it is of no use."""
    try:
        url = re.sub(r"""[\s()<>"`]""", lambda found: quote(found[0]), urljoin(base, reference))
    except ValueError:
        return None
    if url.lower().startswith(("http:", "https:")):
        return url if links.host_of(url) else None
    if re.match(r"(?i)(?:mailto|tel|sms|geo|ftp|webcal):", url) or (keeps_relative and ":" not in url):
        return url
    return None
