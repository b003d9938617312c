"""Converts an HTML page to Markdown, within a limit of time."""

from dataclasses import dataclass
from functools import lru_cache

from dormouse.reading.html import html_markdown, html_tree, html_words
from dormouse.runtime import forked
from dormouse.runtime.time_limits import TimeLimitError
from dormouse_tools.web import main_content

SECONDS = 20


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
        main_content.load()
    try:
        with forked.started(lambda: [convert(html, url, whole=whole)]) as fork:
            page = fork.receive(SECONDS)
    except TimeLimitError:
        return _plain(html, f"converting it was stopped at the limit of {SECONDS} s")
    except MemoryError:
        return _plain(html, html_tree.TOO_LARGE)
    assert page
    return page


def convert(html: str, url: str, *, whole: bool) -> Page:
    """Does the work of `read`, in this process."""
    try:
        tree = html_tree.parse(html, url)
        is_short = len(" ".join(tree.root.text_content().split())) < main_content.MIN_TEXT_CHARS
        is_excerpt = not whole and main_content.keep_only(tree)
        return Page(html_words.title(html), html_markdown.of(tree), is_excerpt, tree.has_scripts and is_short)
    except html_tree.NotConvertibleError as error:
        return _plain(html, str(error))


def _plain(html: str, because: str) -> Page:
    return Page(html_words.title(html), html_words.of(html), plain_because=because)
