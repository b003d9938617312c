"""Reading xlsx, xls, OpenDocument and Excel 2003 XML spreadsheets.

`files/prices.xlsx` and `files/symbols.xlsx` were written by XlsxWriter. LibreOffice saved each as xls and ods.
"""

import datetime
import re
import struct
import zipfile
from pathlib import Path

import pytest
from defusedxml import EntitiesForbidden

from dormouse.reading import conversion, file_types, office, reader, xml_stream
from dormouse.reading.sheets import ods, xls, xlsx
from dormouse.tools.wire import ToolError
from tests.support import documents, long_documents

FILES = Path(__file__).parent / "files"
PRICES = """\
[Sheet 1: Prices]
1: Price list [merged: A1:C1]
2: Item [note: Checked],[hidden: Cost],Price,,[text box: Without VAT]
3: Tea,[hidden: 1],[struck: 900]
4 (hidden): Café,[hidden: 2],5
5: 😀 [struck: 900] 950 m^2,,[Shop](https://example.org/a)
6: ,,1810 [=SUM(C3:C4)*2]
7: ,,,[note: Ask Sam]
8: 5.25 kg
9: 5 Dr [stored: -5]
10: 012-3456
11: [hidden: 7]
12: 7.5%
13: 2026-02
14: 36:00:00
15: 1.5k [stored: 1500]
17: ,,[picture]
19: [chart: Sales]
[Sheet 2: Old (hidden)]
1: TRUE
"""
SHEET, SHEET_RELATIONS = "xl/worksheets/sheet1.xml", "xl/worksheets/_rels/sheet1.xml.rels"


def text(module, data, pages=""):
    return "".join(module.source(data, pages).pieces())


def members():
    archive = zipfile.ZipFile(FILES / "prices.xlsx")
    return {name: archive.read(name) for name in archive.namelist()}


def replaced(old, new):
    before = members()
    after = {name: data.replace(old.encode(), new.encode()) for name, data in before.items()}
    assert after != before
    return after


@pytest.mark.parametrize(("module", "extension"), [(xlsx, "xlsx"), (xls, "xls"), (ods, "ods")])
def test_a_workbook_reads_alike_however_it_was_saved(module, extension):
    data = (FILES / f"prices.{extension}").read_bytes()
    assert text(module, data) == PRICES
    assert text(module, data, "2") == "[Sheet 2: Old (hidden)]\n1: TRUE\n"


def test_an_xls_file_is_known_by_its_content():
    assert reader.read((FILES / "prices.xls").read_bytes()).text.endswith(f"1 Prices, 2 Old (hidden)]\n{PRICES}")


class TestXlsx:
    @pytest.mark.parametrize(
        "changed",
        [
            {name.replace("/", "\\"): data for name, data in members().items()},
            {name.upper(): data for name, data in members().items()},
            {name: data for name, data in members().items() if name != "[Content_Types].xml"},
            {name: data for name, data in members().items() if name != "xl/_rels/workbook.xml.rels"},
            replaced('Target="worksheets/', 'Target="\\xl\\worksheets\\'),
            replaced('<c r="A3"', '<c r="" s=""'),
            replaced('<c r="A3"', '<c r="A3" s="999"'),
            replaced('<row r="3"', '<row r=""'),
            replaced("schemas.openxmlformats.org/spreadsheetml/2006/main", "purl.oclc.org/ooxml/spreadsheetml/main"),
        ],
        ids=["backslashes", "case", "no types", "no relations", "target", "empty", "no style", "no number", "Strict"],
    )
    def test_an_oddly_written_file_reads_the_same(self, changed):
        assert office.read(documents.zipped(changed), "", 0).text.endswith(PRICES)

    @pytest.mark.parametrize(
        ("part", "said"),
        [
            ("xl/styles.xml", "styles are damaged"),
            ("xl/comments1.xml", "notes are damaged"),
            ("xl/drawings/drawing1.xml", "text boxes are damaged"),
        ],
    )
    def test_a_damaged_part_is_named_and_the_rest_is_read(self, part, said):
        result = xlsx.read(documents.zipped(members() | {part: "<a><b>"}), "", 0)
        assert said in result
        assert "3: Tea" in result

    @pytest.mark.parametrize(
        ("part", "said"), [(SHEET, "cells are missing"), ("xl/sharedStrings.xml", "3: [text missing from the file]")]
    )
    def test_a_missing_part_is_named(self, part, said):
        assert said in text(xlsx, documents.zipped({name: data for name, data in members().items() if name != part}))

    def test_a_thread_replaces_the_note_that_repeats_it(self):
        changed = members()
        for part, kind in ((SHEET_RELATIONS, "threadedComment"), ("xl/_rels/workbook.xml.rels", "person")):
            relation = f'<Relationship Id="x" Type="x/{kind}" Target="/{kind}.xml"/></Relationships>'
            changed[part] = changed[part].replace(b"</Relationships>", relation.encode())
        comment = '<threadedComment ref="D7" personId="p"><text>{}</text></threadedComment>'
        changed["threadedComment.xml"] = f"<all>{comment.format('Due?')}{comment.format('Paid')}</all>"
        changed["person.xml"] = '<all><person id="p" displayName="Kim"/></all>'
        assert "7: ,,,[comment: Kim: Due?] [comment: Kim: Paid]\n" in text(xlsx, documents.zipped(changed))

    def test_a_checkbox_shows_its_state(self):
        box = (
            '<v:shape><v:textbox><div>Paid<br>in full</div></v:textbox><x:ClientData ObjectType="Checkbox">'
            "<x:Anchor>2, 0, 7, 0, 3, 0, 8, 0</x:Anchor><x:Checked>1</x:Checked></x:ClientData></v:shape></xml>"
        )
        assert "8: 5.25 kg,,[x] Paid in full\n" in text(xlsx, documents.zipped(replaced("</xml>", box)))

    def test_a_rule_that_strikes_cells_out_is_stated(self):
        changed = replaced('<dxfs count="0"/>', "<dxfs><dxf><font><strike/></font></dxf></dxfs>")
        rule = b'<conditionalFormatting sqref="A3:A4"><cfRule dxfId="0"><formula>$C3=5</formula></cfRule>'
        changed[SHEET] = changed[SHEET].replace(b"<hyperlinks>", rule + b"</conditionalFormatting><hyperlinks>")
        assert "strikes out the cells of A3:A4 where: $C3=5]" in text(xlsx, documents.zipped(changed))

    def test_a_result_of_zero_from_a_program_that_cannot_calculate_is_doubted(self):
        assert "0 [=SUM(C3:C4)*2, perhaps not calculated]" in text(xlsx, documents.zipped(replaced(">1810<", ">0<")))

    def test_links_after_the_rows_reach_every_stage_of_a_long_sheet(self, monkeypatch):
        monkeypatch.setattr(xml_stream, "SKIPPED_BYTES", 251)
        data = long_documents.workbook(600, edit=long_documents.with_links(600))
        whole = text(xlsx, data)
        assert "\n600: 600,[Customer 600](#A600)," in whole
        assert in_stages(xlsx, data, monkeypatch) == whole

    def test_a_binary_workbook_is_named(self):
        with pytest.raises(ToolError, match="xlsb"):
            office.read(documents.zipped({"xl/workbook.bin": ""}), "", 0)


def in_stages(module, data, monkeypatch):
    monkeypatch.setattr(conversion, "SECONDS", -1)
    converted, stages = conversion.ConvertedText(digest=""), 0
    while not converted.is_complete:
        converted.extend(module.source(data, ""), 0)
        stages += 1
    assert stages > 2
    return converted._between(0, converted.length)


def record(code, data=b""):
    return struct.pack("<HH", code, len(data)) + data


def excel_95(label, *settings):
    """Returns a workbook whose only cell holds these bytes."""
    start = record(0x809, struct.pack("<4H", 0x500, 5, 0, 1995)) + b"".join(settings)
    sheet_at = len(start) + 16
    sheet = record(0x809, struct.pack("<4H", 0x500, 0x10, 0, 1995))
    sheet += record(0x204, struct.pack("<4H", 0, 0, 0, len(label)) + label) + record(0x0A)
    return start + record(0x85, struct.pack("<IH", sheet_at, 0) + b"\x01S") + record(0x0A) + sheet


class TestXls:
    @pytest.mark.parametrize("settings", [record(0x42, struct.pack("<H", 1251)), b""], ids=["declared", "undeclared"])
    def test_an_old_workbook_is_read_in_its_code_page(self, settings):
        words = "Счёт на оплату за январь, итого с налогом"
        assert words in office.read(excel_95(words.encode("cp1251"), settings), "", 0).text

    def test_an_encrypted_workbook_is_named(self):
        with pytest.raises(ToolError, match="encrypted"):
            xls.source(excel_95(b"x", record(0x2F, bytes(4))), "")

    def test_the_stream_of_excel_95_is_recognised(self):
        assert file_types.of(file_types.OLD_OFFICE + "Book\0".encode("utf-16-le")) == "document"

    def test_a_document_that_only_holds_a_workbook_is_not_called_damaged(self):
        name = "Workbook".encode("utf-16-le")
        with pytest.raises(ToolError, match="old Office format"):
            xls.source((FILES / "prices.xls").read_bytes().replace(name, "Textbook".encode("utf-16-le")), "")


def flat(*sheets):
    prefixes = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    tables = "".join(f'<table:table table:name="S">{rows}</table:table>' for rows in sheets)
    return (
        f'<?xml version="1.0"?><office:document {prefixes} office:mimetype="application/vnd.oasis.opendocument.'
        f'spreadsheet"><office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body></office:document>'
    ).encode()


def row(cells, repeated=1, attributes=""):
    return f'<table:table-row table:number-rows-repeated="{repeated}" {attributes}>{cells}</table:table-row>'


def cell(words, attributes="", tag="table-cell"):
    return f"<table:{tag} {attributes}><text:p>{words}</text:p></table:{tag}>"


class TestOpenDocument:
    def test_repeats_by_the_million_keep_the_row_numbers(self):
        empty = '<table:table-cell table:number-columns-repeated="1000000"/>'
        twice = cell("a", 'table:number-columns-repeated="2"')
        data = flat(row(twice + empty, 2) + row(empty, 9_000_000) + row(cell("b"), 1_000_000))
        assert office.read(data, "", 0).text.endswith("1: a,a\n2: a,a\n9000003-10000002 (each): b\n")

    def test_covered_and_filtered_cells_are_marked(self):
        cells = cell("a", 'table:number-columns-spanned="2"') + cell("b", tag="covered-table-cell") + cell("c")
        filtered = row(cells, attributes='table:visibility="filter"')
        rows = f"<table:table-row-group>{filtered}</table:table-row-group>"
        assert text(ods, flat(rows)).endswith("1 (hidden): a [merged: A1:B1],[hidden: b],c\n")

    def test_a_formula_is_written_as_in_excel(self):
        formula = "table:formula='of:=IF([$T.A1:.B2];\"[a;b]\";[.$C$1])'"
        assert '[=IF(T!A1:B2,""[a;b]"",$C$1)]' in text(ods, flat(row(cell("x", formula))))

    def test_a_long_file_is_taken_up_where_it_was_left(self, monkeypatch):
        data = flat(row(cell("a"), 2) + row("") + row(cell("b")), "", row(cell("c")) + row(cell("d")))
        assert in_stages(ods, data, monkeypatch) == text(ods, data)

    def test_entities_are_refused(self):
        with pytest.raises(EntitiesForbidden):
            ods.source(flat("").replace(b"?>", b'?><!DOCTYPE d [<!ENTITY a "a">]>'), "")

    def test_an_encrypted_file_is_named(self):
        with pytest.raises(ToolError, match="encrypted"):
            ods.source(documents.zipped({"content.xml": "x", "META-INF/manifest.xml": "<encryption-data/>"}), "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "windows-1252"])
def test_excel_2003_xml_has_the_same_marks(encoding):
    xml = f"""<?xml version="1.0" encoding="{encoding}"?><?mso-application progid="Excel.Sheet"?>
    <Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
    xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
    <Styles><Style ss:ID="s"><Font ss:StrikeThrough="1"/><NumberFormat ss:Format="Percent"/></Style>
    <Style ss:ID="t"><NumberFormat ss:Format="[h]:mm"/></Style></Styles>
    <Worksheet ss:Name="S"><Table><Column ss:Index="4" ss:Hidden="1"/>
    <Row><Cell ss:MergeAcross="1" ss:HRef="https://example.org"><Data ss:Type="String">Müller</Data></Cell>
    <Cell ss:StyleID="s"><Data ss:Type="Number">0.5</Data><Comment><Data>Old</Data></Comment></Cell>
    <Cell><Data ss:Type="DateTime">2026-02-01T00:00:00.000</Data></Cell></Row>
    <Row ss:Index="3" ss:Hidden="1"><Cell ss:StyleID="t"><Data ss:Type="DateTime">1900-01-01T02:00:00.000</Data></Cell>
    <Cell ss:Formula="=R[-2]C3*2"><Data ss:Type="Number">1</Data></Cell></Row></Table></Worksheet></Workbook>"""
    assert office.read(xml.encode(encoding), "", 0).text.splitlines()[2:] == [
        "1: [Müller](https://example.org) [merged: A1:B1],,[struck: 50%] [note: Old],[hidden: 2026-02-01]",
        "3 (hidden): 26:00:00,1 [=$C1*2]",
    ]


def test_text_in_a_symbol_font_is_what_the_sheet_shows():
    runs = '<r><t>5 </t></r><r><rPr><rFont val="Symbol"/></rPr><t>m</t></r><r><t>g</t></r>'
    row = f'<row r="2"><c t="inlineStr"><is>{runs}</is></c></row></sheetData>'
    assert text(xlsx, documents.xlsx({"S": [[1]]}, lambda xml: xml.replace("</sheetData>", row))).endswith("2: 5 µg\n")


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_a_cell_in_a_symbol_font_has_symbols_for_its_text_and_keeps_its_number(extension):
    assert reader.read((FILES / f"symbols.{extension}").read_bytes()).text.endswith("1: 5 µg,✓,2 kg\n")


def test_an_xml_spreadsheet_has_symbol_fonts_too():
    book = (
        '<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"><Styles><Style ID="w">'
        '<Font FontName="Wingdings"/></Style></Styles><Worksheet Name="S"><Table><Row>'
        '<Cell><Data Type="String">5 <Font Face="Symbol">m</Font>g</Data></Cell>'
        '<Cell StyleID="w"><Data Type="String">ü</Data></Cell></Row></Table></Worksheet></Workbook>'
    )
    assert reader.read(book.encode()).text.endswith("1: 5 µg,✓\n")


def test_an_old_word_file_is_not_taken_for_the_workbook_inside_it():
    data = bytearray((FILES / "prices.xls").read_bytes())
    root, book, other = (data.rindex(name.encode("utf-16-le")) for name in ("Root Entry", "Workbook", "\1CompObj"))
    # An entry's type is at byte 66, and its left, right and child entries follow from byte 68.
    struct.pack_into("<i", data, root + 76, (other - root) // 128)
    struct.pack_into("<BBiii", data, other + 66, 1, 1, -1, -1, (book - root) // 128)
    struct.pack_into("<ii", data, book + 68, -1, -1)
    with pytest.raises(ToolError, match=r"old Office format \(\.doc"):
        reader.read(bytes(data))


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        (datetime.date(2026, 2, 1), "2026-02-01"),
        (datetime.datetime.fromisoformat("2026-02-01 09:30"), "2026-02-01 09:30:00"),
        (datetime.timedelta(hours=26), "26:00:00"),
        ((0.075, "0.0%"), "7.5%"),
        ((501, "00000"), "00501"),
        ((12.5, "#,##0.00 [$€-407]"), "12.5 €"),
        (0.1 + 0.2, "0.3"),
        (False, "FALSE"),
        (0, "0"),
        ("a, b", '"a, b"'),
    ],
)
def test_a_cell_keeps_its_meaning(cell, shown):
    assert text(xlsx, documents.xlsx({"S": [[], [None, cell]]})) == f"[Sheet 1: S]\n2: ,{shown}\n"


def test_formulas_show_their_results_where_the_file_has_them():
    sheets = {"S": [[2], ["=A1*2"], [], ["=A1*3"]]}
    data = documents.xlsx(sheets, lambda xml: re.sub(r"(A1\*3</f>)(?:<v ?/>|<v></v>)", r"\1<v>6</v>", xml))
    assert text(xlsx, data).splitlines()[2:] == ['2: "[=A1*2, not calculated]"', "4: 6 [=A1*3]"]


def test_every_sheet_is_read_and_one_can_be_chosen():
    data = documents.xlsx({"Big": [[number, "x" * 90] for number in range(600)], "Итог": [["Sum", 7]]})
    assert "Sheets: 1 Big, 2 Итог]" in reader.read(data).text
    assert len(text(xlsx, data).splitlines()) == 603
    assert text(xlsx, data, "2") == "[Sheet 2: Итог]\n1: Sum,7\n"


@pytest.mark.parametrize("claim", ["A1", "A1:XFD1048576"])
def test_the_size_that_a_sheet_claims_is_ignored(claim):
    data = documents.xlsx({"S": [[1, 2], [3, 4]]}, lambda xml: xml.replace('ref="A1:B2"', f'ref="{claim}"'))
    assert text(xlsx, data) == "[Sheet 1: S]\n1: 1,2\n2: 3,4\n"


def test_a_long_run_of_formatted_empty_rows_ends_the_sheet():
    rows = '<row><c s="0"/></row>' * 60_000
    data = documents.xlsx(
        {"S": [[1]], "T": [[2]]}, lambda xml: xml.replace("<v>1</v></c></row>", f"<v>1</v></c></row>{rows}")
    )
    assert text(xlsx, data).endswith("rows up to it are empty.]\n[Sheet 2: T]\n1: 2\n")
