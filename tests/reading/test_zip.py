"""Zip archives: the listing, and then one file."""

import io
import struct
from zipfile import ZipFile

import pytest
from PIL import Image

from dormouse.reading import members, office, reader
from dormouse.tools.wire import ToolError
from tests.support import documents
from tests.support.documents import zipped

TAXES = zipped(
    {
        "2026/": "",
        "2026/notes.txt": "Paid",
        "2026/bill.pdf": documents.pdf(documents.pdf_page_text("One"), documents.pdf_page_text("Two")),
        "2027\\notes.txt": "Due",
        "cat.png": documents.picture_bytes(Image.new("RGB", (9, 9)), "PNG"),
        "old.zip": zipped({"a.txt": "Inner"}),
        "empty.txt": "",
        "__MACOSX/2026/._notes.txt": "x",
    }
)


def listed(data):
    return [line.partition(" (")[0] for line in office.read(data, "", 0).text.splitlines()[1:]]


def with_field(data, offset, value):
    """Changes a 16-bit field of the last file's entry in the directory."""
    at = data.rindex(b"PK\x01\x02") + offset
    return data[:at] + struct.pack("<H", value) + data[at + 2 :]


def test_the_model_gets_a_listing_and_then_opens_a_file(bot):
    bot.put_object(f"chats/{bot.owner.id}/attachments/1-taxes.zip", TAXES)

    def read(**arguments):
        return bot.tool("telegram_read_attachment", path="attachments/1-taxes.zip", **arguments)

    assert read().text.startswith('[Zip archive. Files: 6. To read one, call again with member="NAME" or its number.]')
    assert read(member="2026/bill.pdf", pages="2").text.endswith("Two")
    assert read(member=4).images
    assert read(member="old.zip").text.endswith('give member="old.zip > NAME".]')
    assert read(member="old.zip > a.txt").text.endswith("Inner")
    assert "empty (0 bytes)" in read(member="empty.txt").text


def test_folders_and_what_macos_adds_are_not_listed():
    assert listed(TAXES)[:3] == ["1: 2026/notes.txt", "2: 2026/bill.pdf", "3: 2027/notes.txt"]
    assert len(listed(TAXES)) == 6


@pytest.mark.parametrize("member", ["2027/notes.txt", "2027\\Notes.TXT", "3"])
def test_a_file_is_chosen_by_name_or_number(member):
    assert office.extract(TAXES, member) == b"Due"


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("utf-8", "Mu\u0308ller.txt"),
        ("cp866", "Договор аренды.txt"),
        ("cp932", "予定表.txt"),
        ("gbk", "租赁合同.txt"),
        ("cp850", "Übersicht Verträge.pdf"),
        ("cp850", "Declaración año.pdf"),
        ("cp437", "résumé.docx"),
        ("cp852", "Přehled účtů.xls"),
    ],
)
def test_a_name_in_the_encoding_of_its_computer_is_read(encoding, name):
    written = name.encode(encoding)
    data = zipped({"x" * len(written): "Text"}).replace(b"x" * len(written), written)
    assert listed(data) == ["1: " + name.replace("u\u0308", "ü")]
    assert office.extract(data, name) == b"Text"


@pytest.mark.parametrize(
    ("data", "member", "cause"),
    [
        (TAXES, "notes.txt", "several files have that name. Give one's number: 1, 3"),
        (TAXES, "7", 'there is no "7"'),
        (TAXES, "1 > a", "only a zip file or a mail"),
        (TAXES, "a > b > c > d", "3 deep at most"),
        (zipped({"a": bytes(members.MAX_BYTES + 1)}), "a", "the limit is 20 MB"),
        (with_field(zipped({"a": "a"}), 8, 1), "a", "encrypted"),
        (with_field(zipped({"a": "a"}), 10, 9), "a", "packed by a method"),
        (with_field(zipped({"a": bytes(60_000)}), 24, 9), "a", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_opened_gets_its_cause(data, member, cause):
    with pytest.raises(ToolError, match=cause):
        office.extract(data, member)


def test_an_archive_that_is_too_large_to_unpack_is_still_listed():
    assert "4,294,901,761 bytes" in office.read(with_field(zipped({"a": "a"}), 26, 0xFFFF), "", 0).text


@pytest.mark.parametrize("name", ["content.xml", "docs/word/document.xml"])
def test_a_file_named_like_a_part_of_a_document_does_not_make_it_one(name):
    assert listed(zipped({name: "<a/>", "b.txt": "b"})) == [f"1: {name}", "2: b.txt"]


def test_reading_on_in_a_file_inside_uses_its_own_offsets():
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        archive.writestr("a.csv", "".join(f"{number}\n" for number in range(10_000)))
    assert reader.read(buffer.getvalue(), offset=48_885, member="a.csv").text.endswith("]\n9999\n")
