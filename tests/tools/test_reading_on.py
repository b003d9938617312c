"""Reading on in a long file converts each part of it once, and gives what reading from the top would."""

import re

import pytest
from werkzeug import Response

from dormouse.credentials.redaction import redact
from dormouse.reading import conversion, office, paging, parser_process, plain_text, reader, xml_stream
from dormouse.reading.sheets import xlsx
from dormouse.tools import presigned_urls
from dormouse.tools.handover import ObjectAccess
from dormouse.tools.wire import ToolError
from tests.support import documents
from tests.support.long_documents import clause, word_document, workbook
from tests.support.model import use
from tests.support.workspace import enable_workspace

STORAGE = ObjectAccess(get_url="text", put_url="text")
KEY = "sk-ant-api03-" + "a1" * 20
PRIVATE_KEY = "-----BEGIN RSA PRIVATE KEY-----\n" + "MIIEow\n" * 9000 + "-----END RSA PRIVATE KEY-----\n"
LINES = "".join(f"line {number}\n" for number in range(9000))


@pytest.fixture
def stored(monkeypatch):
    """The stored objects. Files are converted in this process, and in small stages."""
    objects = {}
    monkeypatch.setattr(presigned_urls, "get", objects.get)
    monkeypatch.setattr(presigned_urls, "put", objects.__setitem__)
    monkeypatch.setattr(parser_process, "read", lambda _, *call: office.read(*call))
    monkeypatch.setattr(parser_process, "convert", office.convert)
    monkeypatch.setattr(conversion, "READ_AHEAD", 30_000)
    monkeypatch.setattr(conversion, "BLOCK_CHARS", 5000)
    monkeypatch.setattr(plain_text, "PIECE_CHARS", 5000)
    return objects


@pytest.fixture
def converted_rows(monkeypatch):
    rows, line = [], xlsx.WorkbookSource._line
    monkeypatch.setattr(xlsx.WorkbookSource, "_line", lambda self, row: rows.append(row.get("r")) or line(self, row))
    return rows


def read_through(data, pages="", storage=STORAGE):
    """Follows each result's own directions, and returns the whole text."""
    parts, offset = [], 0
    while True:
        text, _, hint = reader.read(data, pages, offset, storage).text.partition("\n[There is more.")
        parts.append(text.partition("\n")[2])
        if not hint:
            return "".join(parts)
        offset = int(re.search(r"offset=(\d+)", hint)[1])


def with_prefix(xml):
    return re.sub(r"<(/?)", r"<\1x:", xml).replace("xmlns=", "xmlns:x=")


@pytest.mark.parametrize(
    "edit",
    [
        lambda xml: xml,
        with_prefix,
        lambda xml: re.sub(r' r="\w+"', "", xml),
        lambda xml: xml.replace("<row ", "\n<!-- <row> -->\n<row\n"),
        lambda xml: xml.encode("utf-16"),
    ],
    ids=["as Excel", "prefixed", "no addresses", "comments", "UTF-16"],
)
def test_every_row_comes_once_however_the_sheet_is_written(stored, edit):
    lines = read_through(workbook(3000, edit=edit)).splitlines()[1:]
    assert [re.sub(r",20[\d-]+,[\d.]+ €", "", line) for line in lines] == [
        f"{row}: {row},Customer {row},{row * 2} [=A{row}*2]" for row in range(1, 3001)
    ]


@pytest.mark.parametrize("pages", ["", "1,3"])
def test_sheets_are_read_as_from_the_top(stored, pages):
    data = workbook(1000, sheets=3)
    assert read_through(data, pages) == read_through(data, pages, storage=None)


def test_a_word_document_is_read_in_full(stored):
    assert read_through(word_document(2000)).splitlines() == [clause(number) for number in range(1, 2001)]


@pytest.mark.parametrize(
    "text",
    [LINES + PRIVATE_KEY + LINES, LINES + PRIVATE_KEY[:-40], f"é {KEY} token = {'b2' * 12}, " * 3000],
    ids=["private key", "unfinished key", "one line"],
)
def test_a_secret_across_two_stages_is_still_redacted(stored, text):
    assert read_through(text.encode()) == redact(text)


def test_no_row_is_converted_twice_after_the_first_page(stored, converted_rows):
    data = workbook(5000)
    reader.read(data, "", 0, STORAGE)
    assert len(converted_rows) < 1500
    assert not stored
    converted_rows.clear()
    for offset in (24_000, 200_000, 50_000, 290_000, 290_000):
        reader.read(data, "", offset, STORAGE)
    assert converted_rows == [str(row) for row in range(1, 5001)]


def test_an_offset_past_the_end_says_where_the_end_is(stored, converted_rows):
    data = workbook(2000)
    with pytest.raises(ToolError, match="there are only") as refusal:
        reader.read(data, "", paging.MAX_OFFSET, STORAGE)
    last = int(re.search(r"offset=(\d+)", str(refusal.value))[1])
    assert reader.read(data, "", last, STORAGE).text.endswith("4000 [=A2000*2]\n")
    assert len(converted_rows) == 2000


def test_a_file_too_long_for_one_call_gets_further_with_each(stored, converted_rows, monkeypatch):
    monkeypatch.setattr(conversion, "SECONDS", -1)
    data, reached = workbook(1000), []
    wanted = reader.read(data, "", 50_000).text
    converted_rows.clear()
    for _ in range(20):
        try:
            assert reader.read(data, "", 50_000, STORAGE).text == wanted
            break
        except ToolError as error:
            reached += re.findall(r"first ([\d,]+) characters .* Call again", str(error))
    assert 3 < len(set(reached)) == len(reached) < 20
    assert len(converted_rows) == 1000


def test_a_changed_file_gives_its_new_text(stored):
    for word in ("old", "new"):
        assert reader.read(f"{word}\n".encode() * 9000, "", 35_996, STORAGE).text.endswith(f"]\n{word}\n")


def test_what_comes_before_the_damage_can_be_read(stored):
    data = workbook(1500, edit=lambda xml: xml.replace('<row r="1400">', "<row <"))
    assert "Customer 1000," in reader.read(data, "", 40_000, STORAGE).text
    with pytest.raises(ToolError, match="damaged"):
        reader.read(data, "", 80_000, STORAGE)


def test_a_sheet_that_is_cut_short_is_not_taken_for_whole(stored):
    with pytest.raises(ToolError, match="cut short"):
        read_through(workbook(1000, edit=lambda xml: xml[: xml.index('<row r="900">')]))


def test_entities_are_refused_however_late_they_are_defined(stored):
    prologue = f'<!--{"x" * 3 * xml_stream.CHUNK_BYTES}--><!DOCTYPE d [<!ENTITY a "a">]>'
    with pytest.raises(ToolError, match="XML entities"):
        reader.read(workbook(1, edit=lambda xml: prologue + xml), "", 1, STORAGE)


def test_a_stored_text_that_is_unreadable_is_made_again(stored):
    stored["text"] = '{"v": 2}'
    assert read_through(LINES.encode()) == LINES


def test_no_hint_names_an_offset_that_would_be_refused():
    assert "no offset can be over" in paging.cut("x" * 30_000, paging.MAX_OFFSET - 5)


def converted(bot):
    return [key for key in bot.objects() if key.startswith("results/converted/")]


def writes(bot):
    return sum(call.operation == "PutObject" and "/results/converted/" in call.target for call in bot.aws_calls)


def test_a_cold_function_reads_on_from_the_stored_text(bot):
    path = "attachments/1-a.xlsx"
    bot.put_object(f"chats/{bot.owner.id}/{path}", workbook(2000))
    bot.tool("telegram_read_attachment", path=path)
    assert not converted(bot)
    bot.tool("telegram_read_attachment", path=path, offset=24_000)
    bot.stack.processes.kill("ToolTelegramReadAttachmentFunction", idle_too=True)
    assert "Customer 2000," in bot.tool("telegram_read_attachment", path=path, offset=110_000).text
    assert writes(bot) == 1
    bot.put_object(f"chats/{bot.owner.id}/{path}", word_document(2000))
    assert "Clause" in bot.tool("telegram_read_attachment", path=path, offset=110_000).text
    assert len(converted(bot)) == 1


def test_each_chat_has_its_own_converted_text(bot):
    bo, path = bot.person(77, "Bo"), "attachments/1-a.txt"
    bo.open_chat()
    bot.chat(f"/allow {bo.id}")
    for person in (bot.owner, bo):
        bot.put_object(f"chats/{person.id}/{path}", LINES.encode())
        bot.chat("Read on", use("telegram_read_attachment", path=path, offset=9), "Done.", by=person)
    assert {key.split("/")[2] for key in converted(bot)} == {str(bot.owner.id), str(bo.id)}


def test_a_document_on_the_web_or_in_the_workspace_is_converted_once(bot):
    enable_workspace(bot)
    data, path = word_document(1000), "attachments/1-a.docx"
    bot.put_object(f"chats/{bot.owner.id}/{path}", data)
    bot.tool("workspace_import", path=path)
    url = bot.site.at("/a.docx", data, "application/octet-stream")
    for name, place in (("read_file", {"path": path}), ("web_fetch", {"url": url})):
        bot.tool(name, **place, offset=24_000)
        assert clause(1000) in bot.tool(name, **place, offset=90_000).text
    assert writes(bot) == 2
    bot.site.at("/a.docx", documents.docx("<w:p><w:r><w:t>All new</w:t></w:r></w:p>"), "application/octet-stream")
    assert bot.tool("web_fetch", url=url, offset=4).text.endswith("\nnew\n")


def test_a_file_in_a_zip_on_the_web_or_in_the_workspace_is_read_on_by_its_own_text(bot):
    enable_workspace(bot)
    data, path = documents.zipped({"a.docx": word_document(1000), "b.txt": LINES}), "attachments/1-a.zip"
    bot.put_object(f"chats/{bot.owner.id}/{path}", data)
    bot.tool("workspace_import", path=path)
    url = bot.site.at("/a.zip", data, "application/zip")
    for name, place in (("read_file", {"path": path}), ("web_fetch", {"url": url})):
        assert "2: b.txt" in bot.tool(name, **place).text
        assert "offset=" in bot.tool(name, **place, member="a.docx", offset=24_000).text
        assert clause(1000) in bot.tool(name, **place, member=1, offset=90_000).text
        assert "line 8999" in bot.tool(name, **place, member="b.txt", offset=80_000).text
    assert writes(bot) == 4
    page = bot.site.at("/page", "<p>Sign in first</p>", "text/html")
    assert "only a zip file or a mail" in bot.tool("web_fetch", url=page, member="a.docx").text


def test_a_corrected_encoding_is_not_answered_from_the_stored_guess(bot):
    bot.put_object(f"chats/{bot.owner.id}/a.zip", documents.zipped({"a.txt": (LINES + "£5").encode("cp1252")}))
    for encoding, end in (("cp1250", "Ł5"), ("cp1252", "£5")):
        result = bot.tool("telegram_read_attachment", path="a.zip", member="a.txt", offset=80_000, encoding=encoding)
        assert result.text.endswith(end)


def test_reading_goes_on_when_the_converted_text_cannot_be_stored(bot):
    bot.put_object(f"chats/{bot.owner.id}/a.txt", LINES.encode())
    bot.on_aws(lambda call: "/results/converted/" in call.target, lambda *_: Response(status=503), times=99)
    assert "line 8999" in bot.tool("telegram_read_attachment", path="a.txt", offset=80_000).text
    assert not converted(bot)
