"""The files that `document_create` makes, opened again as other programs open them."""

import csv
import io
from datetime import UTC, date, datetime, timedelta

import docx
import icalendar
import openpyxl
import pytest
from pypdf import PdfReader

from dormouse.sdk import ToolError
from dormouse_tools.documents.document_create import document_create
from tests.support import forms
from tests.support.made_files import context, file_of
from tests.support.tables import values

FORMULAS = ["=1+1", "+49 170 1234567", "+4917012345", "-cmd|' /C calc'!A0", "@SUM(A1)", "{=1+1}", "http://example.org"]
LETTER = """# Kündigung

Zoë Müller
Straße 5

Some **bold** and <b>plain</b> text, a [link](https://example.org/a) and [none](javascript:x): 你好, Привет {nb}.

1. First
2. Second
   - Inner

| Item | Cost |
|---|---|
| Rent | 900.00 |

![logo](http://127.0.0.1:9/logo.png)
"""


def make(filename, content, **caller):
    return file_of(document_create.function(context(**caller), filename, content))


def book(content):
    return openpyxl.load_workbook(io.BytesIO(make("Costs.xlsx", content)))


def test_a_workbook_has_typed_cells_a_header_and_widths():
    rows = [
        ["Date", "Shop", "Amount", "Paid", "Zip", "Card"],
        ["2026-03-04", "A shop with a rather long name", 12.5, True, "01067", 4111111111111111111],
        ["Total", None, "1,200.25", False, "10115", 5],
    ]
    sheet = book(rows)["Costs"]
    assert list(sheet.values)[1:] == [
        (datetime.fromisoformat("2026-03-04"), rows[1][1], 12.5, True, "01067", "4111111111111111111"),
        ("Total", None, 1200.25, False, "10115", 5),
    ]
    assert (sheet["A1"].font.b, sheet.freeze_panes, sheet.auto_filter.ref) == (True, "A2", "A1:F3")
    assert (sheet["A2"].number_format, sheet["C2"].number_format) == ("yyyy-mm-dd", "#,##0.00")
    assert sheet.column_dimensions["B"].width > 30 > sheet.column_dimensions["A"].width > 11


def test_each_markdown_table_is_a_sheet_and_an_amount_keeps_its_currency():
    table = "| Item | Cost |\n|-|-|\n| **Rent** | €900.50 |\n"
    found = book(f"# Jan/Feb: [a]\n{table}\n# History\n{table}\n{table}\n{table}")
    assert found.sheetnames == ["Jan Feb a", "History 1", "Costs", "Costs_2"]
    assert (found.active["A2"].value, found.active["B2"].value) == ("Rent", 900.5)
    assert found.active["B2"].number_format == '#,##0.00" €"'


@pytest.mark.parametrize("text", FORMULAS)
def test_text_that_looks_like_a_formula_stays_text(text):
    sheet = book([[text, "n"], [text, -5]]).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"]] == [(text, "s", None)] * 2
    assert sheet["B2"].value == -5
    data = make("a.csv", [["a", "n"], [text, -5]])
    assert list(csv.reader(io.StringIO(data.decode())))[1] == [f"'{text}" if text[0] in "=+-@" else text, "-5"]


def test_a_file_that_was_made_gives_its_rows_back_when_it_is_queried():
    rows = [{"Day": "2026-03-04", "Shop": 'Müller, "Söhne"\nGmbH', "Note": "=1+1", "Sum": -1234.5}]
    for name in ("a.csv", "a.xlsx"):
        assert values(make(name, rows)) == [(date(2026, 3, 4), 'Müller, "Söhne"\nGmbH', "=1+1", -1234.5)]
    assert make("a.csv", rows).startswith(b"\xef\xbb\xbf")
    for name in ("a.docx", "a.pdf"):
        assert values(make(name, [["Shop", "Sum"], ["A", -1234.5], ["B", 2]], language="de")) == [
            ("A", -1234.5),
            ("B", 2),
        ]


def test_given_text_is_not_turned_into_another_number_unsaid():
    rows = [["Cost", "Side", "Mobil"], ["1.200", "45.20 CR", "612 345 678"], ["300", "5.00", "612 345 679"]]
    result = document_create.function(context(language="de"), "a.xlsx", rows)
    assert list(openpyxl.load_workbook(io.BytesIO(file_of(result))).active.values)[1] == (
        1200,
        "45.20 CR",
        "612 345 678",
    )
    assert "Cost: Ambiguous: 1.200 is read as 1200." in result.text
    assert "1.200 45.20 CR 612 345 678\r\n300 5.00" in forms.page_texts(make("a.pdf", rows))[0]
    assert events({"title": "(12)", "start": "2026-03-04"})[0]["summary"] == "(12)"


def test_a_word_document_has_real_headings_lists_tables_and_links():
    document = docx.Document(io.BytesIO(make("a.docx", LETTER + "\x00\x0b")))
    heading, address, text, first, _, inner, *_ = document.paragraphs
    assert (heading.style.name, heading.text, address.text) == ("Heading 1", "Kündigung", "Zoë Müller\nStraße 5")
    assert [run.text for run in text.runs if run.bold] == ["bold"]
    assert "<b>plain</b>" in text.text
    assert [link.address for link in text.hyperlinks] == ["https://example.org/a"]
    assert (first.text, inner.style.name) == ("1.\tFirst", "List Bullet")
    assert [[cell.text for cell in row.cells] for row in document.tables[0].rows] == [
        ["Item", "Cost"],
        ["Rent", "900.00"],
    ]


def test_a_pdf_shows_every_script_and_fetches_nothing():
    data = make("a.pdf", LETTER)
    [text] = forms.page_texts(data)
    for words in ("Kündigung", "Zoë Müller\r\nStraße 5", "<b>plain</b>", "你好", "Привет {nb}", "2. Second", "[logo]"):
        assert words in text
    assert [each.get_object()["/A"]["/URI"] for each in PdfReader(io.BytesIO(data)).pages[0]["/Annots"]] == [
        "https://example.org/a"
    ]
    assert sum(forms.rendered(data).histogram()[:110]) > 5000


def test_a_long_table_repeats_its_header_and_a_wide_one_turns_the_page():
    rows = [[f"Column {number}" for number in range(9)], *([f"Some words {line}"] * 9 for line in range(50))]
    data = make("a.pdf", rows, timezone="America/Chicago")
    assert {text[:8] for text in forms.page_texts(data)} == {"Column 0"}
    assert forms.page_texts(data)[-1].count("49") == 9
    assert [(page.mediabox.width, page.mediabox.height) for page in PdfReader(io.BytesIO(data)).pages][:2] == [
        (792, 612)
    ] * 2


def events(content):
    calendar = icalendar.Calendar.from_ical(make("a.ics", content, timezone="Europe/Berlin"))
    assert not calendar.get_missing_tzids()
    return calendar.events


def test_an_event_is_in_the_persons_zone_and_its_text_adds_no_property():
    title = "Dentist; Dr. Müller\r\nATTENDEE:mailto:a@example.org"
    [event] = events(
        {"title": title, "start": "2026-07-04T09:30", "repeat": "FREQ=WEEKLY;UNTIL=20260801", "reminder_minutes": 30}
    )
    assert (event.start, event.duration) == (datetime(2026, 7, 4, 7, 30, tzinfo=UTC), timedelta(hours=1))
    assert (str(event["summary"]), "attendee" in event) == (title.replace("\r", ""), False)
    assert event["rrule"]["UNTIL"] == [datetime(2026, 8, 1, 21, 59, tzinfo=UTC)]
    assert timedelta(minutes=-30) == event.walk("VALARM")[0].TRIGGER


def test_events_may_be_whole_days_or_in_another_zone():
    trip, call = events(
        [
            {"title": "Trip", "start": "2026-07-04", "end": "2026-07-06"},
            {"title": "Call", "start": "2026-07-04 09:00", "end": "2026-07-04T14:00Z", "timezone": "New York"},
        ]
    )
    assert (trip.start, trip.end) == (date(2026, 7, 4), date(2026, 7, 7))
    assert (call.start, call.duration) == (datetime(2026, 7, 4, 13, tzinfo=UTC), timedelta(hours=1))
    assert trip["uid"] != call["uid"]


@pytest.mark.parametrize(
    ("filename", "content", "said"),
    [
        ("a.pptx", "a", "ends in .xlsx, .csv"),
        ("../a.csv", "a", "no folder"),
        ("a.pdf", None, "Give content, or sql and files"),
        ("a.docx", " \n", "it is empty"),
        ("a.pdf", "x" * 300_001, "the limit is 300,000"),
        ("a.pdf", ">" * 500 + " a", "nested more than 40 levels"),
        ("a.pdf", [["a", "b"]] * 10_002, "takes 20,000. Make an xlsx"),
        ("a.docx", [list("abcdefghijklmnopqrstu")], "21 columns"),
        ("a.pdf", [["a"], ["line\n" * 200]], "does not fit on one page"),
        ("a.xlsx", [["a"], ["x" * 40_000]], "Excel takes 32,767"),
        ("a.csv", "|a|\n|-|\n|1|\n\n|b|\n|-|\n|2|", "a CSV file holds one"),
        ("a.ics", "Lunch tomorrow", "with a title and a start"),
        ("a.ics", {"title": "a", "start": "tomorrow"}, 'start: "tomorrow" is not a date'),
        ("a.ics", {"title": "a", "start": "2026-03-04 10:00", "end": "2026-03-04 09:00"}, "not be before the start"),
        ("a.ics", {"title": "a", "start": "2026-03-04", "repeat": "weekly"}, "give an RRULE"),
        ("a.ics", {"title": "a", "start": "2026-03-04", "repeat": "FREQ=DAILY;INTERVAL=0"}, "give an RRULE"),
        ("a.ics", {"title": "a", "start": "2026-03-04 09:00", "repeat": "FREQ=DAILY;UNTIL=99991231"}, "UNTIL must be"),
        ("a.ics", {"title": "a", "start": "2026-03-04", "guests": "Bob"}, "An event has no guests"),
    ],
    ids=range(18),
)
def test_what_cannot_be_made_is_refused_with_the_cause(filename, content, said):
    with pytest.raises(ToolError, match=said):
        make(filename, content)
