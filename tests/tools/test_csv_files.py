import codecs
import csv
import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dormouse.formats import csv_files
from dormouse.tools.wire import ToolError
from tests.support import documents

FORMULAS = [
    "=1+1",
    "+1+1",
    "-2+3",
    "@SUM(A1)",
    "  =1+1",
    "\xa0=1+1",
    "\t=1+1",
    "\r=1+1",
    "\n=1+1",
    "\tnote",
    "\uff1d1+1",
    "=5",
    "-5 kg",
    "- milk",
    "+49 170 123 456",
    "+1-555-0100",
    "-1e3+cmd|' /C calc'!A0",
    '=HYPERLINK("https://example.com";"a, b")',
]
NUMBERS = ["-5", "+3.2", "-1,5", "1e-3", "-1E+10", "-.5", " -5 ", "-1,234.56", "-1.234,56", "-1 234,5", "-5%", "-$5"]
TEXTS = ["", "-", "a=b", "a@b.example", "2026-01-02", "'=1", '"=1"', "a, -b; +c", "list:\n- a\n= b", "Hi, @bo"]


def prepared(text, name="a.csv"):
    return csv_files.prepare(name, text.encode()).data.decode("utf-8-sig")


def written(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize(("name", "delimiter"), [("a.csv", ","), ("a.csv", ";"), ("A.CSV", "\t"), ("a.tsv", "\t")])
def test_text_stays_text_and_numbers_stay_numbers(name, delimiter, quoting):
    def table(formulas):
        rows = [[cell, "x", cell] for cell in (*formulas, *NUMBERS, *TEXTS)]
        return written(rows, delimiter=delimiter, quoting=quoting)

    result = csv_files.prepare(name, table(FORMULAS).encode())
    assert result.data.decode("utf-8-sig") == table(f"'{cell}" for cell in FORMULAS)
    assert result.escaped_cells == 2 * len(FORMULAS)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("=1+1", "'=1+1"),
        ("a;-1,5\nb;=2\n", "a;-1,5\nb;'=2\n"),
        ("-1,5\n-2,5\n", "-1,5\n-2,5\n"),
        ("Costs, May\n\n-5;1,5;x\n-6;2;y\n", "Costs, May\n\n-5;1,5;x\n-6;2;y\n"),
        ("sep=|\na|=1|-2\n", "sep=|\na|'=1|-2\n"),
        ('a, "=1+1", "-5"\r', 'a, "\'=1+1", "-5"\r'),
        ('a,""=1+1\n', 'a,"\'"=1+1\n'),
        ('a,"open\nb,=1\n', "a,\"open\nb,'=1\n"),
        ('5" nail,=1\n6" nail,=2\n', "5\" nail,'=1\n6\" nail,'=2\n"),
    ],
)
def test_untidy_files(text, wanted):
    assert prepared(text) == wanted


def test_a_formula_cannot_hide_behind_another_regions_delimiter():
    assert prepared("a,b\n1,x;=1+1\n") == "a,b\n1,x;'=1+1\n"
    assert prepared('a,b\n1,"x, y;=SUM(A1);"\n') == 'a,b\n1,"x, y;\'=SUM(A1);"\n'
    assert prepared('a;b\n1;"x\n@SUM(A1)"\n') == 'a;b\n1;"x\n\'@SUM(A1)"\n'
    assert prepared("a\tb\n1\tx,=1\n", "a.tsv") == "a\tb\n1\tx,=1\n"


@given(st.lists(st.lists(st.text("=+-@ \t\r\n\"',;1a(", max_size=6), min_size=2, max_size=2), max_size=4))
def test_only_apostrophes_are_added_and_only_once(rows):
    before = written([["a", "b"]] * 20 + rows)
    after = prepared(before)
    assert after.replace("'", "") == before.replace("'", "")
    assert prepared(after) == after
    cells = [cell for row in csv.reader(io.StringIO(after, newline="")) for cell in row]
    assert len(cells) == 40 + 2 * len(rows)
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "@", "-a", "+a", "-(", "+("))]


@pytest.mark.parametrize(
    ("saved_in", "mark", "sent_in"),
    [("cp1252", "", "cp1252"), ("utf-8", "\ufeff", "utf-8"), ("utf-32-le", "\ufeff", "utf-16-le")]
    + [(encoding, mark, "utf-16-le") for encoding in ("utf-16-le", "utf-16-be") for mark in ("", "\ufeff")],
)
def test_the_encoding_is_one_that_excel_reads(saved_in, mark, sent_in):
    result = csv_files.prepare("a.csv", f"{mark}=1;Müller;-5 €\r\n".encode(saved_in))
    assert result.data.decode(sent_in) == ("" if sent_in == "cp1252" else "\ufeff") + "'=1;Müller;-5 €\r\n"


def test_a_sep_line_gets_utf_16_since_it_makes_excel_ignore_the_mark_of_utf_8():
    assert csv_files.prepare("a.csv", "sep=;\nMüller;=1".encode()).data == "\ufeffsep=;\nMüller;'=1".encode("utf-16-le")
    assert csv_files.prepare("a.csv", b"sep=;\nMiller;1").data == b"sep=;\nMiller;1"


@pytest.mark.parametrize("damage", [b"\x00\xd8a\x00", b"x"], ids=["half a pair", "odd length"])
def test_damaged_utf_16_never_goes_out_with_a_formula(damage):
    try:
        data = csv_files.prepare("a.csv", "a,b\n=1,2\n".encode("utf-16") + damage).data
    except ToolError as error:
        assert "cannot be checked for formulas" in str(error)
    else:
        assert "\n'=1,2" in data.decode("utf-16")


def test_excel_is_told_of_utf_8_only_where_it_matters():
    assert csv_files.prepare("a.csv", "Müller".encode()) == csv_files.Prepared(codecs.BOM_UTF8 + "Müller".encode())
    assert csv_files.prepare("a.csv", b"Miller").data == b"Miller"


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.md", "=Müller".encode()), ("a.csv", documents.xlsx({"S": [[1]]}) + b"\n=1")],
    ids=["md", "zip"],
)
def test_other_files_are_left_alone(name, data):
    assert csv_files.prepare(name, data).data == data


TABLE, SAFE = "name,sum\nMüller,=1+1\nBo,-5\n", "\ufeffname,sum\nMüller,'=1+1\nBo,-5\n".encode()


def last_file(bot, chat_id=None):
    return bot.telegram_state.file(bot.sent(chat_id)[-1]["document"]["file_id"])


def test_every_tool_that_sends_a_csv_escapes_it_and_says_so(bot):
    bot.put_object(f"chats/{bot.owner.id}/exports/1/a.csv", TABLE.encode())
    bot.put_object(f"chats/{bot.owner.id}/attachments/1-a.txt", TABLE.encode())
    bot.tool("memory_write", path="a.csv", content=TABLE)
    for name, arguments in [
        ("document", {"content": TABLE, "filename": "a.csv"}),
        ("document", {"path": "exports/1/a.csv"}),
        ("document", {"path": "attachments/1-a.txt", "filename": "a.csv"}),
        ("photo", {"path": "exports/1/a.csv"}),
        ("memory_document", {"path": "a.csv"}),
    ]:
        assert "An apostrophe was put in 1 cell " in bot.tool(f"telegram_send_{name}", **arguments).text
        assert last_file(bot) == SAFE
    assert "apostrophe" not in bot.tool("telegram_send_document", content="a,-5", filename="a.csv").text


def test_a_persons_own_file_comes_back_unchanged_but_goes_to_others_escaped(bot):
    bo = bot.person(77, "Bo")
    bo.open_chat()
    bot.put_object(f"chats/{bot.owner.id}/attachments/1-a.csv", TABLE.encode())
    assert "apostrophe" not in bot.tool("telegram_send_document", path="attachments/1-a.csv").text
    assert last_file(bot) == TABLE.encode()
    bot.tool("telegram_send_document", path="attachments/1-a.csv", chat_id=bo.id)
    assert last_file(bot, bo.id) == SAFE
    bot.put_object(f"chats/{bo.id}/attachments/2-b.csv", TABLE.encode())
    bot.tool("telegram_send_document", path=f"chats/{bo.id}/attachments/2-b.csv")
    assert last_file(bot, bot.owner.id) == SAFE


def test_a_memory_file_is_escaped_when_it_is_downloaded(bot):
    bot.tool("memory_write", path="a.csv", content=TABLE)
    assert "An apostrophe was put in 1 cell " in bot.chat("/memory download a.csv")[0]
    assert last_file(bot) == SAFE
    bot.chat("/memory download")
    assert zipfile.ZipFile(io.BytesIO(last_file(bot))).read("memories/a.csv") == SAFE
