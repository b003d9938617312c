"""Reads an HTML file, such as a saved page or the "web page" that Excel, Word or a bank exports."""

import re
from collections.abc import Iterator

from dormouse.formats import text_encoding
from dormouse.reading.conversion import WholeSource
from dormouse.reading.html import html_markdown, html_tree, html_words
from dormouse.reading.paging import SOURCE
from dormouse.tools.wire import ToolError

FRAMES = "[The page only frames other files, which were saved in a folder beside it. Ask for those, or for an xlsx.]\n"


def source(data: bytes, pages: str) -> WholeSource:
    html = decode(data)
    if pages.strip().lower() == SOURCE:
        return WholeSource("[The source of an HTML file]", [html])
    if pages.strip() not in ("", "1"):
        raise ToolError(f'pages: an HTML file has none. Use offset, or pages="{SOURCE}" for its source.')
    return WholeSource(f'[HTML as Markdown. pages="{SOURCE}" gives its source, with any scripts.]', _pieces(html))


def decode(data: bytes) -> str:
    """Decodes HTML by the charset that it declares."""
    return text_encoding.decode(data, html_words.declared_charset(data))[0]


def text_of(html: str, url: str = "", css: str = "", *, keeps_relative_links: bool = False) -> str:
    """Returns a page as Markdown, or as its plain words under a note that says why."""
    try:
        return html_markdown.of(html_tree.parse(html, url, css, keeps_relative_links=keeps_relative_links))
    except html_tree.NotConvertibleError as error:
        because = str(error)
    except MemoryError:
        because = html_tree.TOO_LARGE
    return f"[This is the text without links or formatting: {because}.]\n{html_words.of(html)}"


def _pieces(html: str) -> Iterator[str]:
    if title := html_words.title(html):
        yield f"[Title: {title}]\n"
    if re.search(r"(?i)<frameset\b", html):
        yield FRAMES
    yield text_of(html, keeps_relative_links=True)
