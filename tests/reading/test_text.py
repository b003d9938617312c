"""Text files, in the encodings that people save them in."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dormouse.formats import text_encoding
from dormouse.reading import reader
from dormouse.tools.wire import ToolError

ROOT = Path(__file__).parents[2]
SHORT_FILES = [
    ("cp1252", "name;city;price\nMüller;Köln;12,50 €\n"),
    ("cp1252", "Name,Ville\nHélène,Besançon\nFrançois,Orléans\n"),
    ("cp1252", "navn;by\nSøren;Århus\nMærsk;København\n"),
    ("cp1252", "Date,Payee,Amount\n2026-01-02,Tesco,£3.50\n2026-01-03,Boots,£12.00\n"),
    ("cp1252", "He said “hello” – it’s £5"),
    ("cp1250", "Jméno;Město\nJiří;Plzeň\nDvořák;Děčín\n"),
    ("cp1250", "Imię;Miasto\nŁukasz;Łódź\n"),
    ("cp1250", "Név;Város\nGyőző;Győr\n"),
    ("cp1251", "Имя;Город\nИван;Москва\n"),
    ("cp1251", "name,city\nОльга,Київ\n"),
    ("cp1251", "1,plain\n" * 2500 + "2,Иван,Москва\n"),
    ("koi8-r", "Привет, как дела? Завтра встреча в десять."),
    ("cp866", "Привет, как дела? Завтра встреча в десять."),
    ("cp1253", "Αύριο έχουμε συνάντηση στις δέκα."),
    ("cp1254", "Yarın saat onda toplantı var, görüşürüz."),
    ("cp1255", "מחר יש פגישה בשעה עשר בבוקר"),
    ("cp932", "名前,住所\n田中,東京都\n"),
    ("cp932", "name,price\nりんご,100\n"),
    ("iso2022_jp", "明日は会議があります。"),
    ("gbk", "姓名,城市\n张三,北京\n"),
    ("big5", "明天上午十點開會，請大家準時參加。"),
    ("cp949", "내일 오전 열 시에 회의가 있습니다."),
    ("ascii", "BMW,ID3,MZ\n\x1b[31mA PDF begins with %PDF-1.4\x1b[0m"),
    ("ascii", "+AGEAYgBj- is not UTF-7, nor ~{<:Ky~} Chinese"),
    ("utf-8", 'OTTO;Müller\n<meta charset="windows-1251">'),
]


def body(data, **options):
    return reader.read(data, **options).text.partition("\n")[2]


@pytest.mark.parametrize(("encoding", "text"), SHORT_FILES, ids=lambda value: value[:12])
def test_a_code_page_is_recognised(encoding, text):
    assert body(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("text", ["a\tb\n1\tZoë 🐭\n", "Привет, как дела?\n", "明天上午十点开会，请准时参加。\n"])
def test_unicode_is_read_with_or_without_a_mark(text, mark, encoding):
    assert body((mark + text).encode(encoding)) == text


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\x1b\ufeff")), st.sampled_from(["utf-8", "utf-16-be"])
)
def test_unicode_with_a_mark_comes_back_as_the_same_bytes(text, encoding):
    assert text_encoding.decode_exactly(f"\ufeff{text}".encode(encoding)) == (f"\ufeff{text}", encoding)


def test_a_guess_is_called_one_and_can_be_corrected():
    data = "Müller;Köln".encode("mac-roman")
    assert "(a guess)" in reader.read(data).text
    assert reader.read(data, encoding="mac-roman").text == "[Text in mac-roman. Lines: 1. Characters: 11]\nMüller;Köln"
    assert reader.read("\ufeffMüller".encode()).text.startswith("[Text in utf-8.")


@pytest.mark.parametrize("encoding", ["nonsense", "zlib", "idna", "a\0"])
def test_an_encoding_that_is_none_is_refused(encoding):
    with pytest.raises(ToolError, match="encoding: give a name"):
        reader.read("Müller".encode(), encoding=encoding)


@pytest.mark.parametrize("end", [b"\r\n", b"\r", b"\r\r\n"])
@pytest.mark.parametrize("padding", [b"", b"\x1a", bytes(64)], ids=len)
def test_line_ends_and_padding_are_tidied(end, padding):
    assert body(b"a;b" + end + b"1;2" + end + padding) == "a;b\n1;2\n"


def test_a_cut_character_or_a_stray_zero_does_not_spoil_the_rest():
    assert body("Привет, мир".encode()[:-1]) == "Привет, ми\ufffd"
    letter = "Dear José,\nThe café opens at nine.\n" * 5
    assert body(f"{letter}\0Bring it.\n".encode()) == f"{letter}\ufffdBring it.\n"


def test_one_module_detects_encodings():
    sources = [path for folder in ("cli", "functions", "layers") for path in (ROOT / folder).rglob("*.py")]
    detects = re.compile(
        r"import chardet|charset_normalizer|codecs\.BOM|\\xff\\xfe|detect_encoding|utf-8-sig\"[,)] *[\"e]"
    )
    assert [path.name for path in sources if detects.search(path.read_text("utf-8"))] == ["text_encoding.py"]
