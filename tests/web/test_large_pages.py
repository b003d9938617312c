"""Pages that are very long, wide or deep."""

import re
import sys
import time
from functools import partial

import pytest

from dormouse.reading.html import html_markdown, html_words
from dormouse.runtime import forked
from dormouse_tools.web import main_content, pages
from dormouse_tools.web.web_fetch import web_fetch
from tests.support.shapes import PAGES, SENTENCE, calls_made

URL = "http://a.example/"
MENU_AND_ARTICLE = f"<title>Dormice &amp; co</title><nav><a href=/shop>Shop</a></nav><article><p>{SENTENCE * 12}"

whole_page = partial(pages.convert, url=URL, whole=True)


@pytest.fixture
def fetch(call, site):
    pages.read.cache_clear()
    return lambda body, **arguments: call(web_fetch, url=site.at("/", body) and URL, **arguments).text


def spin(*_, **__):
    while True:
        time.monotonic()


@pytest.mark.parametrize("shape", sorted(PAGES.keys() - {"deep nesting", "unclosed tags", "stray end tags"}))
def test_work_grows_in_line_with_the_page(shape):
    small, large = (calls_made(whole_page, PAGES[shape](size)) for size in (2500, 10_000))
    assert large < small * 5


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<ol start=9><li>a<ol><li>b<li>c</ol><li>d<ul><li>e</ul></ol>", "9. a\n   1. b\n   2. c\n10. d\n    - e"),
        ("<ol start=²><li>a<li><li>c</ol>", "1. a\n3. c"),
        ("<table><tr><td colspan=2>a<tbody><tr><td>b<td colspan=²>c</table>", "| a |  |\n| --- | --- |\n| b | c |"),
        ("<table><caption>T</caption><tr><th>a<tr><td>b</table>", "T\n\n| a |\n| --- |\n| b |"),
        ("<p>a <a href=#x>b <i>c</i></a> <script>x</script> d<img src=data:,>&#1;", "a b *c* d\x01"),
    ],
)
def test_lists_tables_and_in_page_links(html, markdown):
    assert whole_page(html).markdown == markdown


def test_only_the_first_attributes_of_a_tag_are_read():
    many = "".join(f" a{n}='>'" for n in range(100_000))
    page = whole_page(f"<a title='{'x ' * 600}' href=/a{many}>first</a> <a{many} href=/b>last</a>")
    assert page.markdown == f'[first](http://a.example/a "{"x " * 600}") last'


def test_an_article_keeps_the_words_around_its_in_page_links(fetch):
    text = fetch(f"{MENU_AND_ARTICLE}See <a href=#a>note <b>1</b></a>, <a href=#b>two</a><svg>x</svg> and&#1; more.")
    assert text.endswith("See note **1**, two and\x01 more.")
    assert "Shop" not in text


def test_a_long_list_is_converted_once_and_read_to_its_end(fetch, monkeypatch):
    page = "<ol>" + "".join(f"<li>Item {n}" for n in range(1, 3001))
    offset = re.search(r"offset=(\d+)", fetch(page, whole=True))[1]
    monkeypatch.delattr(forked, "started")
    assert fetch(page, whole=True, offset=int(offset)).endswith("\n3000. Item 3000")


def test_a_page_whose_article_is_not_found_in_time_comes_whole(fetch, monkeypatch):
    fetch("<p>The first call loads the library.")
    monkeypatch.setattr(main_content, "SECONDS", 0.05)
    monkeypatch.setattr("trafilatura.extract", spin)
    assert "[Shop](http://a.example/shop)\n\nDormice sleep" in fetch(MENU_AND_ARTICLE)


def test_a_page_that_is_not_converted_in_time_comes_as_its_words(fetch, monkeypatch):
    monkeypatch.setattr(pages, "SECONDS", 0.2)
    monkeypatch.setattr(html_markdown, "of", spin)
    text = fetch(MENU_AND_ARTICLE, whole=True)
    assert "[Title: Dormice & co]" in text
    assert "converting it was stopped at the limit of 0.2 s.]\nShop\nDormice sleep" in text


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits the memory")
def test_a_page_that_takes_too_much_memory_comes_as_its_words(fetch, monkeypatch):
    monkeypatch.setattr(html_markdown, "of", lambda _: bytes(2 * forked.EXTRA_BYTES) and "")
    assert fetch("<p>Hello", whole=True).endswith("it is too large to convert.]\nHello")


@pytest.mark.parametrize("depth", [600, 5000])
def test_a_deep_page_comes_as_its_words(fetch, depth):
    assert fetch("<div>" * depth + "<p>one<p>two").endswith("nested too deeply.]\none\ntwo")


def test_words_are_taken_from_any_markup():
    html = "<!doctype html><!-- <p>x --><STYLE>p>a{}</style><p title='a>b'>1 < 2 <b>b</b>old&amp;<tr><td>c<td>d<a href="
    assert html_words.of(f"&#{'1' * 5000};{html}") == "\ufffd\n1 < 2 bold&\n| c | d"
