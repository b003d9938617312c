"""What the model reads in an RTF file."""

import random

import pytest

from dormouse.reading import reader
from dormouse.reading.word import rtf
from dormouse.tools.wire import ToolError

START = (
    r"{\rtf1\ansi\ansicpg1250\deff0{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset2{\*\panose 05}Symbol;}"
    r"{\f2\fcharset204 Arial Cyr;}{\f3\fcharset128 Mincho;}{\f4 Plain;}{\f5\fcharset2 Wingdings;}}{\info{\title T}}"
)


def read(body, end="}"):
    return "".join(rtf.source((START + body + end).encode(), "").pieces()).splitlines()


def field(instruction, result="", data=""):
    return rf"{{\field{{\*\fldinst {instruction}{{\*\formfield{{{data}}}}}}}{{\fldrslt {result}}}}}"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"\'e8 {\f2\'e8} {\f4\'e8} \f2\plain\'e8", "è и č è"),
        (r"\f3\'95\\\'83e", "表テ"),
        (r"\loch\af0\dbch\af3\'95\'5c", "表"),
        (r"\u8364?5 {\uc2\u34920\'95\'5c}{\uc0\u8364 6}\u8364\'807", "€5 表€6€7"),
        (r"\u-10179?\u-8704?", "😀"),
        (r"{\upr{?}{\*\ud{\u8364?}}}", "€"),
        (r"5 {\f1 m}g {\f1\u-3987\'6d}g {\f5\'fe}", "5 µg µg ☑"),
        (r"{\f5\u254\'fe}", "☑"),
        (field("FORMCHECKBOX") + field("FORMCHECKBOX", data=r"\ffres25"), "[checkbox, state not saved][ ]"),
        (field('HYPERLINK "#top"', "Up"), "Up"),
        (field(r'SYMBOL 109 \\f "Symbol"') + "g", "µg"),
        (r"{\strike 9}{\b\striked1 00} \strike a\strike0  950", "[struck: 900] [struck: a] 950"),
        (r"{\deleted 900}{\revised 950}{\v  or less}", "[deleted: 900][inserted: 950] [hidden: or less]"),
        (r"10\super 6\nosupersub , 10{\up6 6}, CO{\sub\dn0 2}, 1{\up1 2}", "10^6, 10^6, CO_2, 12"),
        (field('HYPERLINK "https://a.org/"', r"{\ul he}re"), "[here](https://a.org/)"),
        (
            field("FORMCHECKBOX", data=r"\ffres1\ffdefres0") + field("FORMCHECKBOX", data=r"\ffres25\ffdefres0"),
            "[x][ ]",
        ),
        (field("FORMDROPDOWN", data=r"\ffres25\ffdefres1{\*\ffl No}{\*\ffl Yes}"), "Yes"),
        (r"a\{b\}\\c\~d{\*\unknown {x\}}y}\*\odd e", "a{b}\\c\xa0de"),
        (
            r"{\*\shppict{\pict{\*\picprop{\sp{\sn wzDescription}{\sv A cat}}}ff}}{\nonshppict{\pict ff}}",
            "[picture: A cat]",
        ),
        (r"{\pict\bin3 }}}}a", "[picture]a"),
        (r"{\shp{\*\shpinst{\shptxt a\par b}}{\shprslt a}}", "[text box: a / b]"),
        (r"{\object{\*\objclass Excel}{\*\objdata ff}{\result 5}}", "[embedded Excel, not read]5"),
        (r"a{\*\atnauthor Ann}\chatn{\*\annotation Why?}", "a[comment by Ann: Why?]"),
        (r"{\mmath{\*\moMath{\mf{\mfPr{\mctrlPr}}{\mnum{\mr 1}}{\mden{\mr 2}}}}{\mmathPict{\pict ff}}}", "(1)/(2)"),
    ],
)
def test_text_keeps_its_meaning(body, text):
    assert read(body) == [text]


def test_lists_have_their_numbers_as_each_program_saves_them():
    word = r"{\listtext\pard\plain 3.\tab}\pard\ls1 Word\par"
    wordpad = r"\pard{\pntext\f1\'B7\tab}{\*\pn\pnlvlblt{\pntxtb\'B7}}WordPad\par"
    textedit = "\\pard\\ls2\\ilvl1{\\listtext\tb.\t}TextEdit\\\n"
    assert read(word + wordpad + textedit) == ["3. Word", "- WordPad", "  b. TextEdit"]


def test_cells_stay_under_their_headings():
    rows = [
        r"\cellx1000\cellx2000\cellx3000\intbl Item\cell Out\cell In\cell",
        r"\cellx1000\cellx2000\cellx3000\intbl a\par b\cell\cell 40\cell",
        r"\trleft2000\cellx3000\intbl 41\cell",
        r"\trwWidthB1000\cellx2000\cellx3000\intbl 42\cell\cell",
        r"\clvmgf\cellx2010\cellx3000\intbl Wide\cell 43\cell",
        r"\clvmrg\cellx2010\cellx3000\intbl\cell\itap2 x\nestcell y\nestcell"
        r"{\*\nesttableprops\trowd\cellx5\cellx9\nestrow}{\nonesttables\par}\itap1\cell",
    ]
    assert read("".join(rf"\trowd{row}\row" for row in rows) + r"\pard End") == [
        "| Item | Out | In |",
        "| a / b |  | 40 |",
        "|  |  | 41 |",
        "|  | 42 |  |",
        "| Wide |  | 43 |",
        r"| [merged with above] |  | [table: \| x \| y \|] |",
        "End",
    ]


def test_notes_headers_and_footers_are_kept_apart_from_the_body():
    body = r"{\header Draft\par}{\footer Page\par}10{\super\chftn{\footnote\pard\plain{\super\chftn} Net}} kg"
    assert read(body + r"\chftn{\*\footnote\ftnalt\chftn Last}") == [
        "[header] Draft",
        "10[footnote 1] kg[endnote i]",
        "[footnote 1] Net",
        "[endnote i] Last",
        "[footer] Page",
    ]


def test_a_file_that_is_cut_short_says_so():
    assert read(r"Pay {\b 9", end="") == [
        "Pay 9",
        "[The file ends early, so text may be missing. Ask for it to be sent again.]",
    ]


def test_endless_nesting_is_refused():
    with pytest.raises(ToolError, match="nested over 1,000 deep"):
        read("{" * 1001)


def test_no_order_of_control_words_is_a_crash():
    words = "{ { } } * par cell row nestcell nestrow trowd cellx-5 itap99 footnote field fldinst fldrslt ud upr u-1"
    words += " u55357 uc-1 moMath mf pict sv shp listtext f9 fonttbl ansicpg7 bin2 ftnstart-4 chftn ffres-3 ilvl-1"
    tokens = [word if word in "{}" else f"\\{word} " for word in words.split()] + ["a", r"\'e9"]
    chance = random.Random(1)
    for _ in range(500):
        assert "".join(read("Start\\par " + "".join(chance.choices(tokens, k=40)))).encode().startswith(b"Start")


def test_it_is_read_in_the_limited_process():
    assert reader.read(rb"{\rtf1 {\strike 900} 950}").text == "[RTF document]\n[struck: 900] 950\n"
