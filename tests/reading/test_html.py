"""HTML keeps its meaning: in a file, and in a fetched page as a whole, as its main content and as plain words."""

import pytest

from dormouse.reading import file_types, reader
from dormouse.reading.html import html, html_markdown, html_tables, html_words
from dormouse.tools.wire import ToolError
from dormouse_tools.web import pages
from tests.support.shapes import SENTENCE

URL = "http://a.example/"
PARAGRAPH = f"<p>{SENTENCE * 8}</p>"
MENU = "<nav><a href=/shop>Shop</a></nav>"
CASES = [
    ("$19<sup>99</sup>", "$19^99"),
    ("H<sub>2</sub>O, 10<sup>-3</sup> m, 2<sup>n+1</sup>, Acme<sup>®</sup>", "H_(2)O, 10^-3 m, 2^(n+1), Acme®"),
    ("In 1999<sup><a href=#n1>1</a></sup>, and 20<sup>[2]</sup>", "In 1999^1, and 20[2]"),
    ("19<span style='VERTICAL-ALIGN: super'>99</span>", "19^99"),
    ("<del>20</del><ins>15</ins> <s>9</s> <strike>8</strike>", "[struck: 20][inserted: 15] [struck: 9] [struck: 8]"),
    ("<b style='color:red;text-decoration:underline line-through'>20</b> 15", "**[struck: 20]** 15"),
    ("<style>.c1,.c2{text-decoration-line:line-through}</style><span class='a c2'>20</span> 15", "[struck: 20] 15"),
    ("<span class=line-through>20</span> <span class=strike-price>15</span>", "[struck: 20] 15"),
    ("In stock <span hidden>Sold out</span> <i style='display: none'></i>", "In stock [hidden: Sold out]"),
    ("<style>.a{display:none}@media (min-width:9em){.a{display:inline}}</style><span class=a>Open</span>", "Open"),
    ("<style>@media print{.a{display:none}}</style><span class=a>Open</span>", "Open"),
    ("<ruby>漢字<rp>(</rp><rt>かんじ</rt><rp>)</rp></ruby>です", "漢字[reading: かんじ]です"),
    ("<math><mn>3</mn><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "3 1/2"),
    ("<math><msqrt><msup><mi>x</mi><mrow><mi>n</mi><mo>+</mo><mn>1</mn></mrow></msup></msqrt></math>", "√(x^(n+1))"),
    (
        "<math><semantics><mi>x</mi><annotation encoding=application/x-tex>x^2</annotation></semantics></math>"
        "<span class=katex-html>x2</span>",
        "$x^2$",
    ),
    ("<input type=checkbox checked>Tea <input type=RADIO>Milk", "[x] Tea [ ] Milk"),
    ("<form>Size <select><option>S<option selected>M</select></form>", "Size [selected: M] [other options: S]"),
    ("Count <input value=3><input type=hidden value=7><input type=password value=8>", "Count [field: 3]"),
    ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
    ("<ol start=0><li>a<li value=15>b<li>c</ol>", "0. a\n15. b\n16. c"),
    ("<ol type=a start=26><li>a<li>b<ol type=I start=49><li>c</ol></ol>", "z. a\naa. b\n    XLIX. c"),
    ("<ol><li>a</li><ol><li>b</ol><li>c</ol>", "1. a\n  1. b\n2. c"),
    (
        "<ul><li><a href=http://a.example/a>A</a><ul><li><a href=http://a.example/b>B</a></ul></ul>",
        "- [A](http://a.example/a)\n  - [B](http://a.example/b)",
    ),
    ("<dl><dt>Weight<dd>20<dd>30</dl>", "Weight\n:   20\n:   30"),
    (
        "<table><caption>May</caption><tr><th>Day<th>Out<th>In<tr><td rowspan=2>1<td><td>40<tr><td>a|b</table>",
        "May\n\n| Day | Out | In |\n| --- | --- | --- |\n| 1 |  | 40 |\n| [merged with above] | a\\|b |",
    ),
    (
        "<table><tfoot><tr><td colspan=2>Sum<td>3<tbody><form><tr><th>a<td>1<br>2<td><i title=Yes></i></form></table>",
        "| a | 1 / 2 | [picture: Yes] |\n| --- | --- | --- |\n| Sum |  | 3 |",
    ),
    (
        "<table><tr><th>a<th>b<tr style='text-decoration:line-through'><td>1<td>2</table>",
        "| a | b |\n| --- | --- |\n| [struck: 1] | [struck: 2] |",
    ),
    (
        "<table><tr><td><h2>Bill</h2>May<td><table><tr><td>Tea<td>2<tr><td>Milk<td>1</table></table>",
        "## Bill\n\nMay\n\n| Tea | 2 |\n| Milk | 1 |",
    ),
    (
        "<table><tr><th>a<th>b<tr><td><table><tr><td>1<td>2</table><td>3</table>",
        "| a | b |\n| --- | --- |\n| \\| 1 \\| 2 \\| | 3 |",
    ),
    ("<span class=euros>19</span><span class=cents>99</span>", "19 99"),
    ("19<span style='font-size:60%'>99</span> 1<span style='display:inline-block'>2</span>", "19 99 1 2"),
    ("<span lang=de>20</span><span style='color:red'>24</span> 1<u>0</u>0", "2024 100"),
    ("<section>1</section><address>2</address><details><summary>3</summary>4</details>", "1\n\n2\n\n3\n\n4"),
    ("<pre>a  *b*_\n\n\n\n  <b>c</b> <br>```</pre>", "````\na  *b*_\n\n\n\n  c \n```\n````"),
    ("<code>1<span class=a>2</span> * _x_</code>", "`12 * _x_`"),
    (r"2 * 3, a_b_c, [1], C:\Users\.ssh, &lt;b&gt;", r"2 * 3, a_b_c, [1], C:\Users\.ssh, <b>"),
    ("<div style='white-space:pre-wrap'>1\n  2</div>", "1\n  2"),
    ("<img src=data:, alt='Sold out'> <svg aria-label=Yes></svg>", "[picture: Sold out] [picture: Yes]"),
    ("19<b> </b>99 <i>1<br></i>2<a href=http://a.example/> </a>3", "19 99 *1*\n2 3"),
    ("<s><p>Monday</p><p>Friday</p></s>", "[struck:\nMonday\n\nFriday\n]"),
    ("10<span style='font-size:.8em;position:relative;top:-0.33em'>6</span>", "10^6"),
    ("CO<span style='font-size:70%;vertical-align:-.2em'>2</span>", "CO_2"),
    ("<ol><li style='list-style:none'>15. a</ol><input {{x}} value=1>", "- 15. a\n\n[field: 1]"),
    ("5 <font face=Symbol>m</font>g", "5 \u00b5g"),
    ("5 <span style='font-family:Symbol,serif'>µ&nbsp;W</span>", "5 µ\xa0\u03a9"),
    ("<font face=Wingdings>ü þ</font> <font face='Wingdings 2'>£</font>", "✓ ☑ ☐"),
]


@pytest.mark.parametrize(("markup", "text"), CASES)
def test_markup_keeps_its_meaning(markup, text):
    assert html.text_of(markup) == text


@pytest.mark.parametrize(("markup", "text"), CASES)
@pytest.mark.parametrize("around", ["<article>{0}<div>{1}</div>{0}</article>", "<div>{0}{0}{1}</div>"])
def test_the_main_content_keeps_it_too(around, markup, text):
    page = pages.convert(MENU + around.format(PARAGRAPH, markup), URL, whole=False)
    assert page.is_excerpt
    assert f"\n\n{text}" in page.markdown
    assert "Shop" not in page.markdown


def test_the_main_content_keeps_a_price_that_stands_apart_from_the_description():
    offer = "<div><s>$20</s> $15 <a href=/buy>Add to the basket</a></div>"
    links = "<div><a href=/a>Other teas</a> <a href=/b>Cups</a></div>"
    page = f"<div><h1>Tea</h1></div>{offer}<div><div>{PARAGRAPH * 2}</div></div>{links}<footer>Imprint</footer>"
    text = pages.convert(page, URL, whole=False).markdown
    assert text.startswith("# Tea\n\n[struck: $20] $15 [Add to the basket](http://a.example/buy)\n\nDormice")
    assert text.endswith("eat nuts.")


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("19<SUP>99</SUP> H<sub>2</sub>O", "19^(99) H_(2)O"),
        (
            "<del>20</del> <span style='text-decoration:line-through'><span>9</span>0</span>",
            "[struck: 20] [struck: 9 0]",
        ),
        ("<span>19</span><span>99</span> <b hidden>x</b>", "19 99 [hidden: x]"),
        ("<tr><td>a</td><td></td><td><input type=checkbox checked></td>", "| a | | [x]"),
    ],
)
def test_the_plain_words_keep_it_too(markup, text):
    assert html_words.of(markup) == text


def test_a_page_past_a_limit_comes_as_its_words(monkeypatch):
    monkeypatch.setattr(html_markdown, "MAX_ELEMENTS", 2)
    monkeypatch.setattr(html_tables, "MAX_SPANNED_CELLS", 50)
    assert html.text_of("<p>1<p>2<p>3").endswith("too large to convert.]\n1\n2\n3")
    assert "too large" in html.text_of("<table><tr><td colspan=30 rowspan=0>a" + "<tr><td>b" * 3)


EXCEL = """<html xmlns:x="urn:schemas-microsoft-com:office:excel"><head>
<meta http-equiv=Content-Type content="text/html; charset=windows-1250">
<style><!--td {vertical-align:bottom;} .xl65 {mso-style-parent:style0; text-decoration:line-through;}--></style>
<!--[if gte mso 9]><xml><x:Name>Sheet1</x:Name></xml><![endif]--></head><body><table><col width=64 span=2>
<tr><td>Łódź</td><td class=xl65>900</td></tr>
<tr style='display:none'><td>Old</td><td x:num="1234567.5">#####</td></tr>
<![if supportMisalignedColumns]><tr style='display:none'><td></td><td></td></tr><![endif]></table></body></html>"""


@pytest.mark.parametrize("encoding", ["cp1250", "utf-8", "utf-8-sig", "utf-16"])
def test_a_web_page_from_excel(encoding):
    table = "| Łódź | [struck: 900] |\n| --- | --- |\n| [hidden: Old] | [hidden: 1234567.5] |"
    assert reader.read(EXCEL.encode(encoding)).text.endswith(f"]\n{table}")


def test_a_file_gives_its_title_its_relative_links_and_its_source():
    page = b"<!-- saved -->\n<!DOCTYPE html><title>A &amp; B</title><a href='b c.html'>Next</a><script>go()</script>"
    assert reader.read(page).text.endswith("[Title: A & B]\n[Next](b%20c.html)")
    assert reader.read(page, "source").text.endswith(page.decode())
    with pytest.raises(ToolError, match='pages="source"'):
        reader.read(page, "2")


def test_a_workbook_that_only_frames_its_sheets_says_so():
    assert "saved in a folder beside it" in reader.read(b"<html><frameset><frame src=a/sheet1.htm></frameset>").text


@pytest.mark.parametrize(
    ("start", "module"),
    [
        ("<table border=1>\r\n<tr><td>1", "html"),
        ("<style>td{}</style><div>\n<table><thead>", "html"),
        ("<meta charset=utf-8><p>a", "html"),
        ("<?xml version='1.0'?><table><row>1</row></table>", None),
        ("<div align=center><table><tr><td>Logo</table></div>\n\n# Read me\n", None),
        ("<!-- A comment -->\nText", None),
    ],
)
def test_only_html_is_converted(start, module):
    assert file_types.reader_of(start.encode()) == (module and f"{module}.{module}")


def test_bytes_that_the_declared_charset_lacks_are_shown_as_unreadable():
    assert reader.read("<meta charset=utf-8><p>Grüße".encode("cp1252")).text.endswith("Gr\ufffd\ufffde")
