import html
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from dormouse.telegram.markdown import render
from dormouse.text import utf16_length
from dormouse_cli.local.telegram import checks, rich
from tests.support.shapes import REPLIES, calls_made


def covered(piece):
    units = piece.text.encode("utf-16-le")
    return [(e.type, units[2 * e.offset : 2 * (e.offset + e.length)].decode("utf-16-le")) for e in piece.entities]


def assert_acceptable(pieces):
    for piece in pieces:
        checks.formatted(piece.text, [entity.model_dump(exclude_none=True) for entity in piece.entities])
        assert len(piece.entities) <= 100
        assert utf16_length(piece.text) <= 4096
        if piece.html:
            rich.content({"html": piece.html})


@pytest.mark.parametrize(
    "text",
    [
        "Ann <ann@example.com> wants List<String>",
        "a || b || c",
        "2*3*4 and 2**3**4",
        "__init__.py and snake_case_name",
        "$5 and $10, ~5 or ~6",
        "$5-$10, 5$ or 6$, US$5/US$6, $5 (or 4$), $5/$",
        "$HOME/$USER and $A_B=$(pwd) and $A_B/${C}",
        "Luigi's: $$\n$$ to $$\n$$$",
        "<div>\nblock\n</div>",
        '<tg-button type="callback_data" data="x">Approve</tg-button>',
        "[ref]: https://example.com",
        "unclosed **bold",
        "x² … № 👨‍👩‍👧 می‌خواهم",
    ],
)
def test_text_that_only_looks_like_markup_arrives_with_every_character(text):
    [piece] = render(text)
    assert (piece.text, piece.entities, piece.buttons, piece.html) == (text, (), (), None)


def test_formatting_lands_on_the_right_words_after_an_emoji():
    [piece] = render("😀 **bold** *it* ~~no~~ `code` [site](https://example.com)\n\n> quote\n\n```py\nx = 1\n```")
    assert covered(piece) == [
        *[("bold", "bold"), ("italic", "it"), ("strikethrough", "no"), ("code", "code")],
        *[("text_link", "site"), ("blockquote", "quote"), ("pre", "x = 1")],
    ]


def test_an_image_or_an_unsafe_link_is_text():
    [piece] = render("![](https://example.com/x?d=secret) [a](javascript:alert(1)) [b](/relative)")
    assert piece.text == "https://example.com/x?d=secret [a](javascript:alert(1)) b (/relative)"
    assert not piece.entities


def test_a_long_reply_is_cut_between_words_with_whole_formatting():
    code = "\n".join(f"line_{number} = {number}" for number in range(250))
    pieces = render("**bold words** https://example.com/a_b " * 100 + f"\n\n```\n{code}\n```")
    assert len(pieces) > 1
    assert_acceptable(pieces)
    spans = [span for piece in pieces for span in covered(piece)]
    assert "\n".join(text for kind, text in spans if kind == "pre") == code
    assert " ".join(text for kind, text in spans if kind == "bold").split() == ["bold", "words"] * 100
    assert sum(piece.text.count("https://example.com/a_b") for piece in pieces) == 100


@pytest.mark.parametrize(
    "text",
    ["**x** " * 300, ">" * 3000 + " deep", "😀" * 5000, f"[a](https://example.com/{'p' * 900}) " * 50, "\ud83d alone"],
    ids=["many spans", "deep", "no break", "long links", "lone surrogate"],
)
def test_extremes_stay_within_the_limits(text):
    pieces = render(text)
    assert pieces
    assert_acceptable(pieces)


def test_a_small_table_is_rich_and_otherwise_a_grid():
    [piece] = render("Costs:\n| Item | € |\n|---|--:|\n| Tea | 3 |\n| Cake & jam | 12 |\n\n- a\n  - b")
    assert piece.html == (
        '<p>Costs:</p><table bordered><tr><th>Item</th><th align="right">€</th></tr>'
        '<tr><td>Tea</td><td align="right">3</td></tr><tr><td>Cake &amp; jam</td><td align="right">12</td></tr></table>'
        "<p>• a<br>&nbsp;&nbsp;&nbsp;&nbsp;• b</p>"
    )
    assert covered(piece) == [("pre", "Item       | €\nTea        | 3\nCake & jam | 12")]


def test_a_table_keeps_its_links_its_gaps_and_the_cells_that_a_row_has_too_many_of():
    [piece] = render("| 名前 | Note |\n|-|-|\n| [a](https://e.co/?a&b) | `x || y` |\n|| one<br>two |\n| last |")
    assert piece.text == "名前 | Note\na | x || y\n | one\ntwo\nlast"
    assert covered(piece) == [("bold", "名前 | Note"), ("text_link", "a"), ("code", "x || y")]
    assert piece.html.endswith(
        '<tr><td><a href="https://e.co/?a&amp;b">a</a></td><td><code>x || y</code></td></tr>'
        "<tr><td></td><td>one<br>two</td></tr><tr><td>last</td><td></td></tr></table>"
    )


def test_a_long_table_is_cut_between_rows_and_repeats_its_header():
    pieces = render("| N | Square |\n|-|-|\n" + "".join(f"| **{n}** | is {n * n} |\n" for n in range(600)))
    assert_acceptable(pieces)
    assert all(piece.html.startswith("<table bordered><tr><th>N</th><th>Square</th></tr><tr><td>") for piece in pieces)
    rows = re.findall(r"<td><b>(\d+)</b></td><td>is (\d+)</td>", "".join(piece.html for piece in pieces))
    assert rows == [(str(n), str(n * n)) for n in range(600)]


@pytest.mark.parametrize(
    "text", ["|x" * 21 + "|\n" + "|-" * 21 + "|", "|x|\n|-|\n" + "|x|\n" * 600], ids=["columns", "rows"]
)
def test_a_table_over_the_limits_of_a_rich_message_is_plain(text):
    [piece] = render(text)
    assert (piece.html, piece.text.count("x")) == (None, text.count("x"))


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        ("$a_1 * b_2 < c*d$ costs $5", "<p><tg-math>a_1 * b_2 &lt; c*d</tg-math> costs $5</p>"),
        (r"For $n$, \( \pi r^2 \) \[1\]", r"<p>For <tg-math>n</tg-math>, <tg-math>\pi r^2</tg-math> [1]</p>"),
        ("So:\n$$\na\n=\n- b\n$$\nDone", "<p>So:</p><tg-math-block>a\n=\n- b</tg-math-block><p>Done</p>"),
        ("> \\[ x^2 \\]", "<blockquote><tg-math-block>x^2</tg-math-block></blockquote>"),
        ("`$x^2$`", None),
    ],
)
def test_formulas(text, markup):
    [piece] = render(text)
    assert piece.html == markup


def test_no_tag_of_the_model_reaches_a_rich_message():
    tags = '</tg-math><img src="https://e.co/a"><tg-button data="/allow">x=1</tg-button>'
    [piece] = render(f"| {tags} |\n|-|\n| ![](https://e.co/b) |\n\n${tags}$\n\n$${tags}$$\n\n```\n{tags}\n```")
    assert set(re.findall(r"<([\w-]+)", piece.html)) == {
        *("table", "tr", "th", "td", "p", "tg-math", "tg-math-block", "pre", "code")
    }
    assert html.unescape(piece.html).count(tags) == 4


MARKUP = [
    "**",
    "*",
    "_",
    "__",
    "~~",
    "`",
    "```",
    "\n",
    "\n\n",
    " ",
    "> ",
    "- ",
    "# ",
    "[",
    "](https://e.co/)",
    "](",
    ")",
]
MARKUP += ["<", ">", "|", "| - | - |", "![", "\\", "    ", "😀", "$", "$$", '"']
WORDS = st.text("жзиклмнп文字", min_size=1, max_size=12)


MARKUP += ["\\(", "\\)", "\\[", "\\]", "^", "&", "<br>", "&#10;"]
SOUP = st.lists(st.one_of(st.sampled_from(MARKUP), WORDS), max_size=60).map("".join)
CELLS = st.lists(st.one_of(st.sampled_from(MARKUP), WORDS), max_size=4).map("".join)
ROWS = st.lists(st.lists(CELLS, max_size=4).map("|".join), max_size=5).map("|\n|".join)
TABLES = st.builds("\n\n|{}|{}|\n|-|:-:|\n|{}|\n".format, WORDS, CELLS, ROWS)
FORMULAS = st.builds(str.format, st.sampled_from([" ${}^{}$ ", "\n$$\n{}^{}\n$$\n", "\\({}^{}\\)"]), WORDS, CELLS)


def letters(text):
    return re.findall("[жзиклмнп文字]", text)


@given(st.lists(st.one_of(SOUP, TABLES, FORMULAS), max_size=4).map("".join), st.sampled_from([30, 4096]))
@example("> - |ж|з|\n>   |-|-|\n>   |и|к|л|", 4096)
@example("ж|з|\u00a0\n-|-\nи|к", 4096)
@example("ж\n```з", 4096)
def test_no_word_is_lost_and_every_piece_is_acceptable_in_both_forms(markdown, limit):
    pieces = render(markdown, limit)
    assert_acceptable(pieces)
    assert all(utf16_length(piece.text) <= limit for piece in pieces)
    kept = "".join(piece.text + "".join(e.language or "" for e in piece.entities) for piece in pieces)
    from_links = "".join(entity.url or "" for piece in pieces for entity in piece.entities)
    if "%" not in from_links:
        remaining = iter(sorted(letters(kept)))
        assert all(letter in remaining for letter in sorted(letters(markdown)))
    for piece in pieces:
        if piece.html:
            remaining = iter(letters(re.sub("<[^>]*>", "", piece.html)))
            assert all(letter in remaining for letter in letters(piece.text))


@pytest.mark.parametrize("shape", REPLIES)
def test_work_grows_in_line_with_the_text(shape, monkeypatch):
    monkeypatch.setattr("dormouse.telegram.rich.MAX_REPEATED_HEADER", 100)
    small, large = (calls_made(lambda text: render(text, 100), REPLIES[shape](size)) for size in (600, 2400))
    assert large < small * 5.5


def test_many_quotes_in_a_row_keep_their_lines():
    pieces = render("> # a\nb\n" * 300)
    assert [word for piece in pieces for word in piece.text.split()] == ["a", "b"] * 300
    assert {each for piece in pieces for each in covered(piece)} == {("bold", "a"), ("blockquote", "a")}


def test_a_header_longer_than_a_message_is_not_repeated():
    pieces = render(f"| {'head ' * 1000}|\n|---|\n" + "| row |\n" * 2000)
    assert_acceptable(pieces)
    assert sum((piece.html or piece.text).count("head") for piece in pieces) == 1000
