"""EPUB books."""

import io
import zipfile

import pytest

from dormouse.reading import reader
from dormouse.tools.wire import ToolError

CONTAINER = """<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container"><rootfiles>
<rootfile full-path="OPS/book.opf"/></rootfiles></container>"""
PACKAGE = """<?xml version="1.0"?><package xmlns="http://www.idpf.org/2007/opf">
<metadata xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>Dormice</dc:title>
<dc:creator>Ada</dc:creator><dc:creator>Zoë</dc:creator></metadata>
<manifest><item id="a" href="text/a.xhtml"/><item id="z" href="text/z%C3%BC%201.xhtml"/>{}</manifest>
<spine><itemref idref="z"/><itemref idref="a"/><itemref idref="a"/></spine></package>"""
NAV = '<item id="n" href="nav.xhtml" properties="nav"/>'
NCX = '<item id="n" href="toc.ncx" media-type="application/x-dtbncx+xml"/>'
POINT = '<navPoint><navLabel><text>{}</text></navLabel><content src="{}"/></navPoint>'
PAGE = """<?xml version="1.0" encoding="{}"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/>
<script src="a.js"/><link rel="stylesheet" href="../book.css"/></head><body>{}</body></html>"""
FIRST = """<p><a id="top"/>In 1999<a epub:type="noteref" href="#n">1</a> it was 10<span class="up">6</span>.</p>
<aside epub:type="footnote" id="n"><p>Or so.</p></aside>"""
FILES = {
    "META-INF/container.xml": CONTAINER,
    "OPS/book.opf": PACKAGE.format(NAV),
    "OPS/book.css": "span.up { vertical-align: super }",
    "OPS/nav.xhtml": '<nav><a href="text/zü 1.xhtml#top">Sleep</a><a href="text/a.xhtml">Nuts</a></nav>',
    "OPS/toc.ncx": f"<ncx>{POINT.format('Sleep', 'text/zü 1.xhtml')}{POINT.format('Nuts', 'text/a.xhtml')}</ncx>",
    "OPS/text/zü 1.xhtml": PAGE.format("utf-8", FIRST),
    "OPS/Text/A.xhtml": PAGE.format("koi8-r", '<a href="b.xhtml">Орех</a> <![CDATA[a<b]]>').encode("koi8-r"),
}


def book(changes=None):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in (FILES | (changes or {})).items():
            if content:
                archive.writestr(name, content)
    return buffer.getvalue()


def encrypted(*paths):
    references = "".join(f'<EncryptedData><CipherReference URI="{path}"/></EncryptedData>' for path in paths)
    return book({"META-INF/encryption.xml": f"<encryption>{references}</encryption>"})


@pytest.mark.parametrize("contents", [NAV, NCX])
def test_a_book_is_read_in_the_order_of_its_spine(contents):
    assert reader.read(book({"OPS/book.opf": PACKAGE.format(contents)})).text == (
        "[EPUB book. Chapters: 2. pages chooses among them.]\n"
        "Title: Dormice\nAuthor: Ada; Zoë\nContents:\n1: Sleep\n2: Nuts\n\n"
        "[Chapter 1: Sleep]\nIn 1999^1 it was 10^6.\n\n[note: Or so.]\n\n"
        "[Chapter 2: Nuts]\nОрех a<b\n"
    )


def test_pages_chooses_chapters():
    assert reader.read(book(), "2").text.endswith("them.]\n\n[Chapter 2: Nuts]\nОрех a<b\n")
    with pytest.raises(ToolError, match="no chapter 3"):
        reader.read(book(), "3")


def test_a_missing_chapter_is_named_and_damaged_contents_cost_no_text():
    damaged = {"OPS/book.opf": PACKAGE.format(NCX), "OPS/toc.ncx": "<ncx>&nbsp;", "OPS/Text/A.xhtml": None}
    assert reader.read(book(damaged)).text.endswith(
        "Or so.]\n\n[Chapter 2]\n[This chapter is missing from the file.]\n"
    )


def test_drm_is_named_and_an_obfuscated_font_is_not_drm():
    with pytest.raises(ToolError, match="locked with DRM"):
        reader.read(encrypted("OPS/text/a.xhtml", "OPS/text/z%C3%BC%201.xhtml"))
    assert "Орех" in reader.read(encrypted("OPS/font.otf")).text


def test_entities_are_not_expanded():
    with pytest.raises(ToolError, match="XML entities"):
        reader.read(book({"OPS/book.opf": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}))
