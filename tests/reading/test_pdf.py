"""PDFs keep their meaning: tables, columns of prose, marks, forms and comments."""

import io
import random
import textwrap

import pypdf
import pytest

from dormouse.reading.pdf import pdf, pdf_annotations, pdf_text
from tests.support import documents

DIGIT, POINT = 5.56, 2.78
"""Widths in Helvetica of 10 points."""
FORM = b"/AcroForm<</Fields[]>>"
KEY = "sk-ant-api03-" + "a1" * 20
PROSE = textwrap.wrap(" ".join(f"In week {n} the tenant shall tend the garden and the hedge." for n in range(16)), 45)


def at(x, y, text, size=10, setup=""):
    return f"BT {setup} /F {size} Tf {x} {y} Td ({text}) Tj ET ".encode("latin-1")


def amount(right, y, text):
    return at(right - sum(DIGIT if letter.isdigit() else POINT for letter in text), y, text)


def statement(*rows, headings=(385, 462)):
    """Returns what draws each cell of a statement. Its amounts end at 400 and 470."""
    cells = [at(x, 700, text) for x, text in zip((40, 110, *headings), ("Date", "Item", "Out", "In"), strict=False)]
    cells = cells if headings else []
    for index, (item, paid, received) in enumerate(rows):
        y = 686 - 14 * index
        cells += [at(40, y, f"{index + 1} May"), at(110, y, item), amount(400, y, paid), amount(470, y, received)]
    return cells


def lines(data, pages=""):
    return pdf.read(data, pages, 0).text.splitlines()[2:]


def page(*drawn, notes="", **options):
    return lines(documents.pdf(b"".join(drawn), page=f"/Annots[{notes}]".encode(), **options))


def in_font(letters, *drawn):
    """Reads a page whose font draws these letters for a, b, c and so on."""
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(documents.pdf(b"".join(drawn))))
    pairs = "".join(f"<{97 + index:x}><{letter.encode('utf-16-be').hex()}>" for index, letter in enumerate(letters))
    table = pypdf.generic.StreamObject()
    table.set_data(
        f"1 begincodespacerange<00><ff>endcodespacerange {len(letters)} beginbfchar{pairs}endbfchar".encode()
    )
    writer.pages[0]["/Resources"]["/Font"]["/F"][pypdf.generic.NameObject("/ToUnicode")] = writer._add_object(table)
    writer.write(file := io.BytesIO())
    return lines(file.getvalue())


ROWS = [("Shop", "40.00", ""), ("Refund of a wide wardrobe", "", "40.00"), ("Rent", "1,200.00", "")]
TABLE = [
    "| Date | Item | Out | In |",
    "| 1 May | Shop | 40.00 |  |",
    "| 2 May | Refund of a wide wardrobe |  | 40.00 |",
    "| 3 May | Rent | 1,200.00 |  |",
]


class TestTables:
    @pytest.mark.parametrize("headings", [(385, 462), (335, 410), (365, 440)], ids=["right", "left", "centre"])
    @pytest.mark.parametrize("seed", range(3))
    def test_amounts_stay_under_their_headings_in_any_order_of_drawing(self, headings, seed):
        cells = statement(*ROWS, headings=headings)
        random.Random(seed).shuffle(cells)
        assert page(*cells) == TABLE

    @pytest.mark.parametrize("matrix", [b"0 1 -1 0 750 0", b"-1 0 0 -1 612 792", b"1 .02 -.02 1 0 0", b".1 0 0 .1 0 0"])
    def test_a_turned_or_scaled_page_reads_the_same(self, matrix):
        assert page(matrix + b" cm ", *statement(*ROWS)) == TABLE

    @pytest.mark.parametrize("pages", ["", "9"])
    @pytest.mark.parametrize("headings", [(385, 462), (335, 410)])
    def test_a_later_page_keeps_a_column_that_is_empty_there(self, pages, headings):
        later = b"".join(statement(*[("Pay", "", "9.00")] * 5, headings=()))
        later += at(200, 704, "Account 12") + at(520, 704, "Page 9")
        found = lines(documents.pdf(b"".join(statement(ROWS[0], headings=headings)), *[later] * 8), pages)
        assert found[-7:-4] == [
            f"[Lines up with page 1's columns: {TABLE[0]}]",
            "Account 12 | Page 9",
            "| 1 May | Pay |  | 9.00 |",
        ]

    def test_a_note_across_the_table_and_a_lone_total_change_no_column(self):
        note = at(40, 644, "The following entries were made after the statement had been closed for the month of May.")
        rest = at(40, 630, "9 May"), at(110, 630, "Pay"), amount(470, 630, "7.00"), amount(470, 616, "47.00")
        assert page(*statement(*ROWS), note, *rest)[-2:] == ["| 9 May | Pay |  | 7.00 |", "|  |  |  | 47.00 |"]

    def test_text_that_runs_under_the_next_cell_is_kept_apart(self):
        item = "A very long description of what was bought, with order 1234567890"
        assert page(*statement(*ROWS, (item, "40.00", "")))[-1] == f"| 4 May | {item} | 40.00 |  |"

    def test_a_rule_parts_cells_that_nearly_touch(self):
        cells = [at(40, y, "12") + at(55, y, "345") for y in (700, 688)]
        assert page(*cells, b"53 680 m 53 712 l S") == ["| 12 | 345 |"] * 2

    def test_headings_that_are_close_together_are_parted(self):
        headings = at(40, 700, "Day"), at(64, 700, "In"), at(78, 700, "Out")
        rows = at(40, 688, "Mo"), at(64, 688, "1"), at(40, 676, "Tu"), at(78, 676, "2")
        found = page(at(40, 730, "Visitors to the shop"), *headings, *rows)
        assert found[1:] == ["| Day | In | Out |", "| Mo | 1 |  |", "| Tu |  | 2 |"]

    def test_a_negative_amount_close_to_another_has_its_own_column(self):
        drawn = [at(40, y, "12") + at(57, y, "-345") for y in (700, 688)]
        assert page(*drawn) == ["| 12 | -345 |"] * 2

    def test_addresses_side_by_side_stay_apart_at_different_heights(self):
        drawn = at(40, 700, "Bill to"), at(40, 688, "Ann"), at(300, 706, "Ship to"), at(300, 694, "Bob")
        assert page(*drawn) == ["| Bill to | Ship to |", "| Ann | Bob |"]

    def test_upright_headings_stand_over_their_columns(self):
        headings = [b"BT /F 10 Tf 0 1 -1 0 %d 700 Tm (%s) Tj ET " % pair for pair in ((208, b"Mon"), (248, b"Tue"))]
        rows = at(40, 686, "Ann Smith"), at(200, 686, "9"), at(40, 672, "Bob Brown"), at(240, 672, "9")
        assert page(*headings, *rows) == ["|  | Mon | Tue |", "| Ann Smith | 9 |  |", "| Bob Brown |  | 9 |"]


class TestProse:
    @pytest.mark.parametrize("order", ["columns", "rows", "shuffled"])
    @pytest.mark.parametrize("height", [11, 8])
    def test_columns_are_read_one_after_another(self, order, height):
        places = [(20 + index // height * 230, 700 - index % height * 12, text) for index, text in enumerate(PROSE)]
        if order == "rows":
            places.sort(key=lambda place: -place[1])
        elif order == "shuffled":
            random.Random(1).shuffle(places)
        assert [line for line in page(*(at(*place) for place in places)) if line] == PROSE

    def test_a_table_with_long_texts_in_its_cells_keeps_its_rows(self):
        drawn = [at(40 + n // 3 % 2 * 250, 700 - n // 6 * 40 - n % 3 * 12, PROSE[n]) for n in range(18)]
        assert page(*drawn)[3] == f"| {PROSE[6]} | {PROSE[9]} |"

    def test_a_list_is_no_table_and_keeps_its_nesting(self):
        drawn = at(40, 700, "1."), at(60, 700, "Fruit"), at(58, 688, "a."), at(78, 688, "Apples")
        assert page(*drawn) == ["1. Fruit", "   a. Apples"]

    @pytest.mark.parametrize(
        ("drawn", "expected"),
        [
            (at(40, 700, "10") + at(51.2, 704, "6", 7) + at(58, 700, "cells"), "10^6 cells"),
            (at(65, 704, "3", 7) + at(40, 700, "1,200"), "1,200^3"),
            (b"BT /F 10 Tf 40 700 Td (10) Tj 4 Ts (6) Tj ET", "10^6"),
            (at(40, 700, "CO") + at(55, 698, "2", 7), "CO_2"),
            (at(40, 700, "1") + at(45.6, 704, "st", 7), "1st"),
            (at(40, 700, "Total 11") + at(40.4, 700.2, "Total 11"), "Total 11"),
            (at(40, 700, "\xaenal"), "final"),
            (at(40, 700, "900 950") + b"40 703 m 56.7 703 l S", "[struck: 900] 950"),
            (at(40, 700, "900 950") + b"40 702.7 16.7 .6 re f", "[struck: 900] 950"),
            (at(40, 700, "900 950") + b"40 698.5 m 56.7 698.5 l S 0 703 m 600 703 l S", "900 950"),
        ],
        ids=["power", "footnote", "rise", "low", "ordinal", "bold", "ligature", "line", "bar", "underline and grid"],
    )
    def test_what_the_look_of_text_means_is_kept(self, drawn, expected):
        assert page(drawn) == [expected]

    def test_a_watermark_stays_out_of_the_rows(self):
        watermark = b"BT /F 40 Tf .7 .7 -.7 .7 360 640 Tm (DRAFT) Tj ET "
        assert page(watermark, *statement(*ROWS)) == [*TABLE, "[rotated: DRAFT]"]

    @pytest.mark.parametrize("word", [r"\(ba\)", r"\)ba\("])
    def test_hebrew_is_read_from_the_right_and_its_numbers_from_the_left(self, word):
        assert in_font("שלום", at(40, 700, f"{word} 12.50 dcba")) == ["שלום 12.50 (של)"]

    @pytest.mark.parametrize("ligature", ["لا", "\ufefb"])
    def test_an_arabic_ligature_keeps_its_order(self, ligature):
        assert in_font(["س", ligature, "م"], at(40, 700, "cba")) == ["سلام"]

    def test_japanese_written_downwards_is_read_from_the_right(self):
        drawn = [at(300 - n // 3 * 15, 700 - n % 3 * 10, letter) for n, letter in enumerate("abcdef")]
        assert in_font("今日は晴れだ", *drawn) == ["今日は", "晴れだ"]

    def test_a_minus_sign_and_a_character_past_the_basic_plane_survive(self):
        assert in_font("−𠮷", at(40, 700, "a5 b")) == ["−5 𠮷"]

    def test_text_and_lines_in_a_form_object_are_placed_on_the_page(self):
        inner = at(0, 0, "900 950") + b"0 3 m 16.7 3 l S"
        writer = pypdf.PdfWriter(clone_from=io.BytesIO(documents.pdf(at(40, 700, "Rent") + b"1 0 0 1 64 700 cm /X Do")))
        form = pypdf.generic.read_object(
            io.BytesIO(b"<</Subtype/Form/BBox[0 0 99 20]/Length %d>>stream\n%s\nendstream" % (len(inner), inner)),
            writer,
        )
        name = pypdf.generic.NameObject
        writer.pages[0]["/Resources"][name("/XObject")] = pypdf.generic.DictionaryObject(
            {name("/X"): writer._add_object(form)}
        )
        writer.write(file := io.BytesIO())
        assert lines(file.getvalue()) == ["Rent [struck: 900] 950"]

    def test_a_scans_recognised_text_is_named_as_such(self):
        data = documents.pdf(documents.SCAN + b"3 Tr " + documents.pdf_page_text(*PROSE))
        assert "[Page 1: invisible text, as from OCR, which may have errors]\nIn week 0" in pdf.read(data, "", 0).text

    def test_a_page_past_the_limit_is_read_without_its_layout(self, monkeypatch):
        monkeypatch.setattr(pdf_text, "MAX_CHARS", 20)
        assert page(*statement(*ROWS))[:2] == [
            "[Over 20 characters: columns and marks are not shown]",
            "Date Item Out In",
        ]


class TestForms:
    @pytest.mark.parametrize(
        ("field", "expected"),
        [
            ("/FT/Tx/T(f1)/TU(Town)/V<feff004b00f6006c006e>", "[Field Town: Köln]"),
            (r"/Parent<</FT/Tx/T(a)/V(1 Road\rLeeds)>>", "[Field a: 1 Road / Leeds]"),
            ("/FT/Tx/T(a)", "[Empty field a]"),
            ("/FT/Tx/T(a)/V(x)/F 2", "[hidden: [Field a: x]]"),
            ("/FT/Tx/T(a)/V(x)/Ff 8192", "[Field a: a password, not shown]"),
            ("/FT/Btn/T(a)/V/Yes/AS/Yes", "[Field a: [x]]"),
            ("/FT/Btn/T(a)/V/Off/AS/Off", "[Field a: [ ]]"),
            ("/FT/Btn/T(a)", "[Field a: [ ]]"),
            ("/Parent<</FT/Btn/Ff 32768/T(a)/V/Gold>>/AP<</N<</Gold 1>>>>", "[Field a (Gold): [x]]"),
            ("/Parent<</FT/Btn/Ff 32768/T(a)/V/Gold>>/AP<</N<</Tin 1>>>>", "[Field a (Tin): [ ]]"),
            ("/Parent<</FT/Btn/T(a)/V/1/Opt[(Tin)(Gold)]>>/AS/1/AP<</N<</1 1>>>>", "[Field a (Gold): [x]]"),
            ("/FT/Ch/T(a)/V(DE)/Opt[[(DE)(Germany)](Other)]", "[Field a: Germany]"),
            ("/FT/Ch/T(a)/V[(DE)(Other)]/Opt[[(DE)(Germany)](Other)]", "[Field a: Germany; Other]"),
            ("/FT/Sig/T(a)", "[Field a: not signed]"),
            (
                "/FT/Sig/T(a)/V<</Name(Al)/M(D:202403051200)>>",
                "[Field a: signed by Al, 2024-03-05, signature not checked]",
            ),
        ],
    )
    def test_a_value_stands_beside_its_label(self, field, expected):
        notes = f"<</Subtype/Widget/Rect[75 695 200 712]{field}>>"
        found = page(at(40, 700, "Answer"), at(40, 680, "Next"), notes=notes, catalogue=FORM)
        assert found == [f"Answer {expected}", "Next"]

    @pytest.mark.parametrize("algorithm", ["RC4-128", "AES-128", "AES-256"])
    def test_an_owner_password_is_no_obstacle(self, algorithm):
        notes = b"/Annots[<</Subtype/Widget/Rect[75 695 200 712]/FT/Tx/T(a)/V(Ann)>>]"
        writer = pypdf.PdfWriter(clone_from=io.BytesIO(documents.pdf(at(40, 700, "Answer"), page=notes)))
        writer.encrypt("", "owner", algorithm=algorithm)
        writer.write(file := io.BytesIO())
        assert lines(file.getvalue()) == ["Answer [Field a: Ann]"]

    def test_an_xfa_form_is_named_and_its_values_are_read(self):
        xml = b'<d xmlns:x="http://www.xfa.org/schema/xfa-data/1.0/"><x:data><f><Town>Leeds</Town></f></x:data></d>'
        catalogue = b"/NeedsRendering true/AcroForm<</Fields[]/XFA[(datasets) 6 0 R]>>"
        found = lines(documents.pdf(at(40, 700, "Please wait"), xml, catalogue=catalogue))
        assert found[:3] == [pdf_text.XFA, "[Field Town: Leeds]", "Please wait"]


class TestAnnotations:
    TEXT = at(40, 700, "900 950 due")
    ON_950 = "/Rect[0 0 612 792]/QuadPoints[59 709 77 709 59 698 77 698]"

    @pytest.mark.parametrize(
        ("note", "expected"),
        [
            (f"/StrikeOut{ON_950}", ["900 [struck: 950] due"]),
            (f"/Underline{ON_950}", ["900 [underlined: 950] due"]),
            (
                f"/Highlight{ON_950}/T(Al)/Contents(Why?)",
                ["900 [highlighted: 950] due", '[Comment by Al on "950": Why?]'],
            ),
            (f"/Link{ON_950}/A<</S/URI/URI(https://a.example/)>>", ["900 [950](https://a.example/) due"]),
            ("/Link/Rect[0 0 9 9]/A<</S/URI/URI(https://a.example/)>>", ["900 950 due", "[Link: https://a.example/]"]),
            ("/Caret/Rect[76 697 80 707]/Contents(not)", ["900 950 [inserted: not] due"]),
            ("/FreeText/Rect[98 697 150 709]/T(Al)/Contents(paid)", ["900 950 due [note by Al: paid]"]),
            (
                "/Text/Rect[9 695 29 715]/RC(<p>Too <b>much</b></p>)",
                ["900 950 due", '[Comment beside "900 950 due": Too much]'],
            ),
            ("/Text/T(Bo)/Contents(Tax)/IRT<</Contents(Why?)>>", ["900 950 due", '[Reply by Bo to "Why?": Tax]']),
            ("/Stamp/Name/Approved", ["900 950 due", "[Stamp Approved]"]),
            ("/FileAttachment/FS<</F(a.csv)>>", ["900 950 due", "[Attached file a.csv (not read)]"]),
            (
                "/Highlight/QuadPoints 7",
                ["900 950 due", "[Not read: 1 of the fields, links and comments; they are damaged]"],
            ),
        ],
    )
    def test_each_kind_is_shown_with_the_words_that_it_concerns(self, note, expected):
        assert page(self.TEXT, notes=f"<</Subtype{note}>>") == expected

    def test_those_past_the_limit_are_counted(self, monkeypatch):
        monkeypatch.setattr(pdf_annotations, "MAX_ANNOTATIONS", 1)
        assert page(self.TEXT, notes="<</Subtype/Text/Contents(a)>>" * 3)[1:] == [
            "[Comment: a]",
            "[Not read: 2 of the fields, links and comments; only 1 on a page are read]",
        ]

    @pytest.mark.parametrize("note", ["/Text/Rect[9 695 29 715]/Contents(a)", "/Highlight/Rect[90 695 200 715]"])
    def test_a_secret_is_not_shown_in_part(self, note):
        assert "a1a1" not in "".join(page(at(40, 700, f"Key {KEY}"), notes=f"<</Subtype{note}>>"))

    def test_the_files_own_attachments_are_named(self):
        catalogue = b"/Names<</EmbeddedFiles<</Names[(bill.xml)<</F(bill.xml)>>(lost) 99 0 R]>>>>"
        text = pdf.read(documents.pdf(self.TEXT, catalogue=catalogue), "", 0).text
        assert text.startswith("[PDF. Pages: 1. Attached files, not read: bill.xml, a damaged one]")


@pytest.mark.parametrize(
    ("font", "codes", "shown"),
    [
        (b"Type1/BaseFont/ZapfDingbats", "48", "✔✘"),
        (b"Type1/BaseFont/Symbol", "m\xb4", "µ\xd7"),
        (b"TrueType/Encoding/WinAnsiEncoding/BaseFont/SymbolMT", "m\xa3", "\u00b5≤"),
        (b"TrueType/Encoding/WinAnsiEncoding/BaseFont/ABCDEF+Wingdings-Regular", "\xfc\xfe\xa8", "✓☑☐"),
        (b"TrueType/Encoding/WinAnsiEncoding/BaseFont/Wingdings2", "R\xa3", "☑☐"),
    ],
)
def test_a_symbol_font_gives_what_it_shows(font, codes, shown):
    assert lines(documents.pdf(at(40, 700, codes)).replace(b"Type1/BaseFont/Helvetica", font)) == [shown]


@pytest.mark.parametrize("periods", [("2024", "2025"), ("Q1", "Q2"), ("FY24", "FY25")])
def test_periods_are_headings_too(periods):
    headings = [at(x, 700, text) for x, text in zip((40, 110, 335, 410), ("Date", "Item", *periods), strict=True)]
    rows = [("Shop", "40.00", ""), ("Pay", "", "9.00")]
    assert page(*headings, *statement(*rows, headings=())) == [
        f"| Date | Item | {periods[0]} | {periods[1]} |",
        "| 1 May | Shop | 40.00 |  |",
        "| 2 May | Pay |  | 9.00 |",
    ]


@pytest.mark.parametrize("pages", ["", "2-3", "3"])
def test_a_private_key_is_redacted_on_each_page_that_it_crosses(pages):
    body, kind = "Qx7" * 21, "PRIVATE KEY-----"
    texts = [[f"-----BEGIN {kind}", f"MIIE{body}", "Page 1"], [body, body, "Page 2"], [body, f"-----END {kind}", "Bye"]]
    drawn = [b"".join(at(40, 700 - 14 * index, line) for index, line in enumerate(text)) for text in texts]
    found = lines(documents.pdf(*drawn), pages)
    assert "Qx7" not in "".join(found)
    assert found[-2:] == ["[REDACTED]", "Bye"]
