import base64
import gzip
import io
import random
import re
import struct
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from dormouse.reading import office, paging, parser_process, reader
from dormouse.reading.pdf import pdf
from dormouse.tools.wire import ToolError
from tests.support import documents
from tests.support.documents import SCAN, docx, pdf_page_text, xlsx, zipped

KEY = "sk-ant-api03-" + "a1" * 20
LONG_PDF = documents.pdf(
    *(pdf_page_text(*(f"Page {page} line {line}." for line in range(12))) for page in range(1, 301))
)


@pytest.fixture
def in_process(monkeypatch):
    """Starting a process takes longer than reading a small document."""
    monkeypatch.setattr(
        parser_process, "read", lambda name, *call: {"pdf.pdf": pdf, "office": office}[name].read(*call)
    )


def body(data, pages="", offset=0):
    return reader.read(data, pages, offset).text.partition("\n")[2]


def read_through(data, pages=""):
    """Follows each result's own directions."""
    parts, offset = [], 0
    while True:
        text = body(data, pages, offset)
        assert len(text) < paging.CHARS + 200
        text, _, way_on = text.partition("\n[There is more.")
        parts.append(text)
        if not way_on:
            return parts
        pages = "".join(re.findall(r'pages="(.*)"', way_on))
        offset = int("".join(re.findall(r"offset=(\d+)", way_on)) or 0)


def short(value):
    return value[:30] if isinstance(value, str) else ""


@pytest.mark.parametrize("line", ["row {}\n", "{},"])
def test_reading_on_gives_every_character_once(line):
    text = "".join(map(line.format, range(20_000)))
    parts = read_through(text.encode())
    assert len(parts) > 3
    assert "".join(parts) == text


def test_no_cut_or_offset_shows_part_of_a_secret():
    data = f"{'.' * (paging.CHARS - 9)} {KEY} and then some more words".encode()
    assert "".join(read_through(data)).endswith(" [REDACTED] and then some more words")
    assert "a1" not in body(data, offset=paging.CHARS + 5)


@given(st.sampled_from([b"", b"\xff\xfe", b"\xff\xd8\xff", b"\x89PNG\r\n\x1a\n", b"II*\0"]), st.binary())
def test_any_bytes_give_a_result_or_a_sentence(start, rest):
    try:
        assert reader.read(start + rest).text
    except ToolError as error:
        assert str(error).startswith("The ")


@given(st.sets(st.integers(1, 40), min_size=1))
def test_pages_are_written_as_they_are_read(numbers):
    assert paging.parse_ranges(paging.format_ranges(sorted(numbers)), 40, "page") == sorted(numbers)


@pytest.mark.usefixtures("in_process")
class TestPdf:
    def test_300_pages_are_each_read_once(self):
        text = "".join(read_through(LONG_PDF))
        assert re.findall(r"\[Page (\d+)\]\nPage \1 line 0", text) == [str(page) for page in range(1, 301)]

    def test_ranges(self):
        assert re.findall(r"\[Page (\d+)", body(LONG_PDF, "7, 2–3,299-999")) == ["2", "3", "7", "299", "300"]

    @pytest.mark.parametrize("pages", ["0", "301", "5-2", "two", "1,,2", "-"])
    def test_a_bad_range_is_refused(self, pages):
        with pytest.raises(ToolError, match=r"^pages: "):
            body(LONG_PDF, pages)

    def test_a_page_too_long_for_one_call_is_read_by_offset(self):
        lines = [f"w{number:04} " + "x" * 60 for number in range(900)]
        text = "".join(
            read_through(documents.pdf(pdf_page_text("First"), pdf_page_text(*lines), pdf_page_text("Last")))
        )
        assert re.findall(r"First|w\d{4}|Last", text) == ["First", *(line[:5] for line in lines), "Last"]

    def test_scans_come_as_pictures_a_few_at_a_time(self):
        result = reader.read(
            documents.pdf(pdf_page_text("Cover"), b"", SCAN + pdf_page_text("Scanned by an app"), *[SCAN] * 5)
        )
        assert "[Page 2: blank]\n\n[Page 3: see picture 1]" in result.text
        assert result.text.endswith('pages="7-8".]')
        shown = [Image.open(io.BytesIO(base64.b64decode(image.data))) for image in result.images]
        assert [(1900 < max(p.size) <= 2000, p.getpixel((900, 900))) for p in shown] == [(True, (254, 0, 0))] * 4

    def test_a_page_asked_for_alone_is_also_shown(self):
        assert [len(reader.read(LONG_PDF, pages).images) for pages in ("5", "5-6")] == [1, 0]

    def test_an_owner_password_or_a_servers_stray_line_is_no_obstacle(self):
        assert "Total 42" in body(documents.pdf(pdf_page_text("Total 42"), password=b""))
        assert body(b"Warning: x\n" + documents.pdf(pdf_page_text(f"Key {KEY}"))) == "[Page 1]\nKey [REDACTED]"

    def test_form_fields_and_comments_are_read(self):
        notes = b"/Annots[<</Subtype/Widget/FT/Tx/T(Name)/V(Ann)/Rect[9 9 99 29]>><</Subtype/Text/Contents(Why?)>>]"
        data = documents.pdf(pdf_page_text("Form"), page=notes, catalogue=b"/AcroForm<</Fields[]>>")
        assert body(data) == "[Page 1]\nForm\n[Field Name: Ann]\n[Comment: Why?]"


def claiming_gigabytes(data):
    size = data.rindex(b"PK\x01\x02") + 24
    return data[:size] + struct.pack("<I", 4 * 10**9) + data[size + 4 :]


ENTITIES = '<!DOCTYPE d [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;&a;">]>'


@pytest.mark.usefixtures("in_process")
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf\r\n", "empty"),
        (random.Random(1).randbytes(5000), "binary data"),
        (bytes(5000), "binary data"),
        (LONG_PDF[:60], "PDF is damaged"),
        (documents.pdf(pdf_page_text("x"), password=b"secret"), "PDF is encrypted"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "old Office format"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "document is encrypted"),
        (docx("<w:p><w:r><w:t>x</w:t></w:r></w:p>")[:-30], "damaged"),
        (docx("<w:p>"), "damaged"),
        (zipped({}), "zip archive is empty"),
        (zipped({"Index/Document.iwa": ""}), "Pages, Numbers or Keynote"),
        (gzip.compress(b"a"), "archive"),
        (b"\0\0\0\x18ftypmp42" + bytes(99), "video"),
        (b"OggS" + bytes(99), "audio"),
        (claiming_gigabytes(docx("")), "unpacks to 4,000 MB"),
        (zipped({"word/document.xml": ENTITIES + "<d>&b;</d>"}), "XML entities"),
        (xlsx({"S": [[1]]}, lambda xml: ENTITIES + xml), "XML entities"),
        (xlsx({"S": [[1]]}, lambda xml: xml.replace('<row r="1"', '<row r="2000000000"')), "more than Excel's"),
    ],
    ids=short,
)
def test_what_cannot_be_read_gets_its_cause(data, cause):
    with pytest.raises(ToolError, match=cause):
        reader.read(data)


def test_a_pdf_that_unpacks_to_gigabytes_is_stopped():
    packer = zlib.compressobj()
    first, more = (packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    with pytest.raises(ToolError, match="unpacks to more"):
        reader.read(documents.pdf(first + more * 4000, stream=b"/Filter/FlateDecode"))


def test_a_function_with_little_memory_reads_what_fits_and_refuses_the_rest(monkeypatch):
    monkeypatch.setenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "512")
    assert reader.read(LONG_PDF, "5").images
    with pytest.raises(ToolError, match="limit is 40 megapixels"):
        reader.read(documents.picture_bytes(Image.new("1", (7000, 7000)), "PNG"))
    packer = zlib.compressobj()
    first, more = (packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    with pytest.raises(ToolError, match="unpacks to more"):
        reader.read(documents.pdf(first + more * 250, stream=b"/Filter/FlateDecode"))


def test_a_document_that_takes_too_long_is_stopped(monkeypatch):
    monkeypatch.setattr(parser_process, "SECONDS", 0)
    with pytest.raises(ToolError, match="took over"):
        reader.read(LONG_PDF)
