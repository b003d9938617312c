"""Listing and filling a form. What is filled is checked on the page that PDFium draws."""

import io

import pytest
from PIL import ImageChops
from pypdf import PdfReader, PdfWriter

from dormouse.sdk import ToolError
from dormouse_tools.documents.pdf import filling, listing
from tests.support import documents, forms
from tests.support.made_files import file_of

FORM = forms.form()


def fill(values, form=FORM):
    return file_of(filling.fill([form], values, "filled.pdf"))


def test_each_field_is_listed_with_the_words_that_stand_beside_it():
    assert listing.describe([FORM], "").text.splitlines()[1:] == [
        "[Page 1]",
        "Text1 | text, required | “Full name”",
        "Text2 | text | Town or city",
        "zip | text, up to 5 characters | “Postal code”",
        "notes | text, several lines | “Anything else?”",
        "Check Box1 | checkbox | “I agree to the terms”",
        'country | choice | “Country” | options: "DE" (Germany), "GR" (Ελλάδα)',
        'days | choice, one or several | “Days” | options: "Mon", "Tue", "Wed"',
        'office | text, read-only | “Office use” | value: "A-17"',
        "signature | signature | “Signature”",
        'reply | radio | “Reply by” | options: "0" (Letter), "1" (E-mail)',
    ]


def test_every_kind_of_field_is_stored_and_shows():
    notes = "First line\n" + "many words " * 12
    given = {"Text1": "Zoë", "town or city": 5, "zip": "01067", "notes": notes, "Check Box1": True, "reply": "e-mail"}
    data = fill(given | {"country": "Ελλάδα", "days": ["Mon", "wed"]})
    assert forms.stored_values(data) == {
        "Text1": "Zoë",
        "Text2": "5",
        "zip": "01067",
        "notes": notes,
        "Check Box1": "/Yes",
        "reply": "/1",
        "country": "GR",
        "days": ["Mon", "Wed"],
        "office": "A-17",
        "signature": None,
    }
    page = forms.rendered(data)
    assert {name for name in forms.BOXES if not forms.ink(page, name)} == {"post", "signature"}
    assert forms.drawn_text(data, "notes").split() == notes.split()
    assert (forms.drawn_text(data, "country").strip(), forms.drawn_text(data, "office").strip()) == ("Ελλάδα", "A-17")


@pytest.mark.parametrize("name", ["Łukasz Żółć", "Иванова Анна", "王小明", "さとう はなこ", "김민수", "Nguyễn Thị"])
def test_text_in_any_script_is_drawn_with_a_font_that_the_file_holds(name):
    data = fill({"Text1": name})
    assert forms.drawn_text(data, "name").strip() == name
    assert forms.ink(forms.rendered(data), "name") > 150
    reader = PdfReader(io.BytesIO(data))
    assert not reader.root_object["/AcroForm"]["/NeedAppearances"].value
    for font in reader.pages[0]["/Annots"][0]["/AP"]["/N"]["/Resources"]["/Font"].values():
        assert {"/FontFile2", "/FontFile3"} & set(font["/DescendantFonts"][0]["/FontDescriptor"])


def test_arabic_is_joined_and_starts_at_the_right():
    joined, apart = (forms.rendered(fill({"Text1": text})) for text in ("مريم", "\u200c".join("مريم")))
    assert ImageChops.difference(joined, apart).getbbox()[0] > (forms.BOXES["name"][2] - 50) * 2


def test_a_filled_form_can_be_corrected_and_emptied():
    first = fill({"Text1": "Ann", "Text2": "Rome", "Check Box1": "yes", "reply": "1"})
    page = forms.rendered(fill({"Text1": "", "Check Box1": False, "reply": "Letter"}, first))
    assert {name for name in forms.BOXES if forms.ink(page, name)} == {"city", "post", "office"}


def test_long_text_gets_smaller_type_and_stays_in_its_field():
    text = "Maximiliane Henriette von und zu Liechtenstein-Castelcorn"
    assert forms.drawn_text(fill({"Text1": text}), "name").strip() == text


def test_the_result_names_required_fields_that_are_empty():
    assert "Required, and still empty: Text1." in filling.fill([FORM], {"zip": "1"}, "a.pdf").text


@pytest.mark.parametrize(
    ("values", "said"),
    [
        (
            {"Text1": "Ann", "contry": "DE", "x": 1},
            "contry: there is no such field. Did you mean country.*\nx: there is no",
        ),
        ({"country": "France"}, 'country: give one of "DE" .Germany.'),
        ({"country": ["DE", "GR"]}, "one value, not a list"),
        ({"reply": "Fax"}, 'reply: give one of "0" .Letter.'),
        ({"Check Box1": "perhaps"}, "give true or false"),
        ({"zip": "123456"}, "5 characters at most"),
        ({"Text1": "word " * 100}, "Text1: the text is too long"),
        ({"Text1": True}, "it takes text"),
        ({"office": "B"}, "read-only"),
        ({"signature": "Ann"}, "only the person can make"),
    ],
)
def test_a_wrong_value_fills_nothing_and_is_named(values, said):
    with pytest.raises(ToolError, match=f"(?s)^Nothing was filled.*{said}"):
        fill(values)


def encrypted(password):
    writer = PdfWriter(clone_from=io.BytesIO(FORM))
    writer.encrypt(password, "owner", algorithm="AES-256")
    writer.write(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (encrypted("secret"), "encrypted. Ask for a copy with no password"),
        (documents.pdf(b"", catalogue=b"/NeedsRendering true/AcroForm<</Fields[]/XFA[(template) 4 0 R]>>"), "XFA form"),
        (documents.pdf(b"", catalogue=b"/AcroForm<</Fields[]/XFA[(template) 4 0 R]>>"), "XFA form"),
        (documents.pdf(documents.pdf_page_text("Name: ____")), "no fields that can be filled"),
        (FORM[:300], "damaged or cut short"),
        (b"Name,Age", "not a PDF"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_filled_gets_the_cause(data, said):
    with pytest.raises(ToolError, match=said):
        fill({"a": "b"}, data)
    with pytest.raises(ToolError, match=said):
        listing.describe([data], "")


def test_an_owners_password_and_an_xfa_twin_are_no_obstacle():
    assert forms.ink(forms.rendered(fill({"Text1": "Ann"}, encrypted(""))), "name")
    filled = fill({"Text1": "Ann"}, forms.form("/XFA[(template)(x)]"))
    assert "/XFA" not in PdfReader(io.BytesIO(filled)).root_object["/AcroForm"]
