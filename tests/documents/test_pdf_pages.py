"""Merging, splitting, reordering and rotating pages, and photos as pages."""

import io

import pytest
from PIL import Image
from pypdf import PdfReader
from pypdf.generic import StreamObject

from dormouse.sdk import ToolError
from dormouse_tools.documents.pdf import filling, pages
from tests.support import documents, forms
from tests.support.made_files import file_of, files_of


def numbered(letter, count, **options):
    return documents.pdf(*(documents.pdf_page_text(f"{letter}{number}") for number in range(1, count + 1)), **options)


FILES = {"a": numbered("a", 4), "b": numbered("b", 2, password=b"", page=b"/Rotate 90")}


def assemble(*parts, files=FILES, split=None):
    parts = [dict(zip(("path", "pages", "rotate"), (*part, *("", 0)[len(part) - 1 :]), strict=True)) for part in parts]
    return pages.assemble(list(files.values()), list(files), parts, "new.pdf", split)


def test_pages_come_in_the_order_given_and_each_copy_is_turned_by_itself():
    data = file_of(assemble(("a", "3,1"), ("b", "", -90), ("a", "4-2"), ("a", "1", 180)))
    assert forms.page_texts(data) == ["a3", "a1", "b1", "b2", "a4", "a3", "a2", "a1"]
    assert [page.rotation for page in PdfReader(io.BytesIO(data)).pages] == [0] * 7 + [180]


def test_a_split_makes_a_file_of_each_part_or_page():
    by_part = files_of(assemble(("a", "1"), ("a", "2-"), split="by part"))
    assert {name: forms.page_texts(data) for name, data in by_part.items()} == {
        "new-1.pdf": ["a1"],
        "new-2.pdf": ["a2", "a3", "a4"],
    }
    assert list(map(forms.page_texts, files_of(assemble(("b",), split="by page")).values())) == [["b1"], ["b2"]]


def test_nothing_of_a_page_that_is_left_out_stays_in_the_file():
    filled = file_of(filling.fill([forms.form(pages=2)], {"Text1": "zebra"}, "a.pdf"))
    reader = PdfReader(io.BytesIO(file_of(assemble(("a", "2"), files={"a": filled}))))
    objects = [reader.get_object(number) for number in reader.xref[0]]
    kept = b"".join(each.get_data() if isinstance(each, StreamObject) else repr(each).encode() for each in objects)
    assert b"Page 2" in kept
    assert b"zebra" not in kept
    assert b"Full name" not in kept


def test_two_filled_copies_of_one_form_keep_their_own_values():
    copies = {name: file_of(filling.fill([forms.form()], {"Text1": name}, "a.pdf")) for name in ("Ann", "Bob", "Cem")}
    data = file_of(assemble(*((name,) for name in copies), files=copies))
    assert [value for name, value in forms.stored_values(data).items() if name.endswith("Text1")] == list(copies)
    assert all(forms.ink(forms.rendered(data, page), "name") for page in range(3))


def test_a_page_that_is_taken_twice_shows_its_values_twice():
    filled = file_of(filling.fill([forms.form()], {"Text1": "Ann"}, "a.pdf"))
    data = file_of(assemble(("a", "1,1"), files={"a": filled}))
    assert all(forms.ink(forms.rendered(data, page), "name") for page in range(2))


def test_a_photo_stands_upright_on_a4_without_its_metadata():
    photo, exif = Image.new("RGB", (400, 300), "white"), Image.Exif()
    photo.paste("black", (0, 0, 200, 300))
    exif.update({274: 6, 271: "zebra"})  # Turned a quarter, so its left is its top.
    files = {
        "a": documents.picture_bytes(photo, "JPEG", exif=exif),
        "b": documents.picture_bytes(photo.convert("RGBA"), "PNG"),
    }
    data = file_of(assemble(("a",), ("b",), files=files))
    first, second = (forms.rendered(data, page) for page in (0, 1))
    assert (first.size, second.size) == ((1191, 1684), (1684, 1191))
    assert (first.getpixel((600, 400)) < 50, first.getpixel((600, 1300)) > 200) == (True, True)
    assert b"zebra" not in data


@pytest.mark.parametrize(
    ("file", "chosen", "said"),
    [
        (FILES["a"], "5", "x: pages: there is no page 5"),
        (FILES["a"], "last", "x: pages: give page numbers"),
        (numbered("a", 1, password=b"secret"), "", "x: The PDF is encrypted"),
        (documents.docx(""), "", "x: It is neither a PDF nor a picture"),
        (b"\x89PNG\r\n\x1a\nbroken", "", "x: .*damaged"),
        (FILES["a"], ",".join(["1-"] * 501), "2,004 pages, and the limit is 2,000"),
    ],
    ids=range(6),
)
def test_a_part_that_cannot_be_used_is_named(file, chosen, said):
    with pytest.raises(ToolError, match=said):
        assemble(("x", chosen), files={"x": file})
