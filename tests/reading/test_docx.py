"""What the model reads in a Word document."""

from pathlib import Path

import pytest

from dormouse.reading import office
from dormouse.reading.word import docx
from tests.support import documents

RELATIONSHIPS = "word/_rels/document.xml.rels"
SYMBOL = '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'
RAISED = '<w:vertAlign w:val="superscript"/>'
STYLES = (
    '<w:style w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>'
    '<w:style w:styleId="Older"><w:basedOn w:val="Old"/></w:style>'
    '<w:style w:styleId="Loop"><w:basedOn w:val="Loop"/></w:style>'
    f'<w:style w:styleId="Greek"><w:rPr>{SYMBOL}</w:rPr></w:style>'
)


def word_file(body, files=None, **parts):
    """Returns a Word file. Each of `files` has a relationship whose key is its name."""
    files = files or {}
    members = {
        f"word/{name}.xml": f'<w:{name} xmlns:w="{documents.WORD}">{xml}</w:{name}>'
        for name, xml in {"document": f"<w:body>{body}</w:body>", "styles": STYLES, **parts}.items()
    }
    links = "".join(f'<Relationship Id="{name}" Target="{name}"/>' for name in files)
    members[RELATIONSHIPS] = f'<Links>{links}<Relationship Id="web" Target="https://example.org/"/></Links>'
    return documents.zipped(members | {f"word/{name}": content for name, content in files.items()})


def read(body, files=None, **parts):
    return "".join(docx.source(word_file(body, files, **parts), "").pieces()).splitlines()


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{content if '<' in content else run(content)}</w:p>"


def cell(content, settings=""):
    return f"<w:tc><w:tcPr>{settings}</w:tcPr>{content if '<' in content else paragraph(content)}</w:tc>"


def row(cells, settings=""):
    return f"<w:tr><w:trPr>{settings}</w:trPr>{cells}</w:tr>"


def table(*rows):
    return f"<w:tbl>{''.join(rows)}</w:tbl>"


def control(settings, content):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def checkbox(state, content):
    return control(f'<w:checkbox><w:checked w:val="{state}"/></w:checkbox>', content)


def field(instruction, result="", data=""):
    boundary = '<w:r><w:fldChar w:fldCharType="{}"><w:ffData>{}</w:ffData></w:fldChar></w:r>'.format
    code = instruction if "<" in instruction else f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
    return boundary("begin", data) + code + (boundary("separate", "") + result if result else "") + boundary("end", "")


def holding(**parts):
    return "".join(f"<w:{tag}>{run(text)}</w:{tag}>" for tag, text in parts.items())


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (run("5 ") + '<w:r><w:sym w:font="Symbol" w:char="F06D"/><w:t>g</w:t></w:r>', "5 µg"),
        (run("5 ") + run("m", SYMBOL) + run("g"), "5 µg"),
        (run("\uf0b3", '<w:rStyle w:val="Greek"/>') + run(" 5"), "≥ 5"),
        (run("5 mg", '<w:rFonts w:ascii="Arial" w:hAnsi="Symbol"/>'), "5 mg"),
        (run("mg", '<w:rStyle w:val="Greek"/><w:rFonts w:asciiTheme="minorHAnsi"/>'), "mg"),
        (run("þ¨ü", '<w:rFonts w:ascii="Wingdings" w:hAnsi="Wingdings"/>'), "☑☐✓"),
        ('<w:r><w:sym w:font="Runes" w:char="F041"/></w:r>', "[symbol F041 of Runes]"),
        (run("9", "<w:strike/>") + run("00 ", "<w:b/><w:dstrike/>") + run("950"), "[struck: 900] 950"),
        (run("900", '<w:rStyle w:val="Older"/>'), "[struck: 900]"),
        (run("900", '<w:rStyle w:val="Old"/><w:strike w:val="0"/>'), "900"),
        (run("900", '<w:rStyle w:val="Loop"/>'), "900"),
        (run("900", "<w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange>"), "900"),
        (run("Pay") + run(" not", "<w:vanish/>"), "Pay [hidden: not]"),
        (run("10") + run("-", RAISED) + run("6", RAISED), "10^-6"),
        (run("10") + run("6", '<w:position w:val="6"/>'), "10^6"),
        (run("10") + run("6", '<w:position w:val="3pt"/>'), "10^6"),
        (run("10") + run("6", '<w:position w:val="1"/>'), "106"),
        (run("H") + run("2", '<w:vertAlign w:val="subscript"/>') + run("O"), "H_(2)O"),
        (run("Small print", RAISED), "Small print"),
        (f"<w:moveFrom>{run('a')}</w:moveFrom><w:moveTo>{run('a')}</w:moveTo>", "[deleted: a][inserted: a]"),
        (f"<w:ins><w:del>{run('a')}</w:del></w:ins>", "[inserted: [deleted: a]]"),
        (checkbox(1, run("☒")) + run(" Tea ") + checkbox(0, run("o")) + run(" Milk"), "[x] Tea [ ] Milk"),
        (field("FORMCHECKBOX", data='<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'), "[x]"),
        (field("FORMCHECKBOX", data='<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>'), "[ ]"),
        (field("FORMCHECKBOX", data='<w:checkBox><w:default w:val="1"/></w:checkBox>'), "[x]"),
        (
            field(
                "FORMDROPDOWN",
                data='<w:ddList><w:result w:val="1"/><w:listEntry w:val="No"/><w:listEntry w:val="Yes"/></w:ddList>',
            ),
            "Yes",
        ),
        (control("<w:showingPlcHdr/>", run("Jane Doe")), "[placeholder: Jane Doe]"),
        (f"<w:r><w:ruby>{holding(rt='かんじ', rubyBase='漢字')}</w:ruby></w:r>", "漢字[reading: かんじ]"),
        (field(r"EQ \* jc2 \o\ad(\s\up 9(かんじ),漢字)"), "漢字[reading: かんじ]"),
        (field(r'SYMBOL 109 \f "Symbol" \s 12') + run("g"), "µg"),
        (field(r'HYPERLINK "https://a.org/" \l "b" \o "tip"', run("he") + run("re")), "[here](https://a.org/#b)"),
        (field(r'HYPERLINK \l "_Toc1"', run("Terms ") + field("PAGEREF _Toc1", run("3"))), "Terms 3"),
        (field(field("MERGEFIELD sex", run("f")), run("Madam")), "Madam"),
        (f'<w:fldSimple w:instr="HYPERLINK https://a.org/">{run("a")}</w:fldSimple>', "[a](https://a.org/)"),
        (f'<w:hyperlink w:id="web" w:anchor="b">{run("a")}</w:hyperlink>', "[a](https://example.org/#b)"),
        ('<w:r><w:inline><w:docPr descr="A cat"/><w:pic><w:blip/></w:pic></w:inline></w:r>', "[picture: A cat]"),
        (
            '<w:r><w:shape><w:formulas><w:f/></w:formulas><w:textpath string="DRAFT"/></w:shape></w:r>',
            "[watermark or WordArt: DRAFT]",
        ),
        ('<w:r><w:object><w:OLEObject ProgID="Visio"/></w:object></w:r>', "[embedded Visio, not read]"),
        (f"<w:f>{holding(num='a+b', den='2')}</w:f><w:rad>{holding(e='x')}</w:rad>", "(a+b)/(2)√(x)"),
        (f"<w:sSup><w:e><w:d>{holding(e='a+b')}</w:d></w:e>{holding(sup='2')}</w:sSup>", "(a+b)^(2)"),
        (f'<w:nary><w:naryPr><w:chr w:val="∑"/></w:naryPr>{holding(sub="i", sup="n", e="x")}</w:nary>', "∑_(i)^(n)(x)"),
        (f"<w:m><w:mr>{holding(e='1') * 2}</w:mr><w:mr>{holding(e='2') * 2}</w:mr></w:m>", "matrix(1, 1; 2, 2)"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_paragraph_keeps_its_meaning(content, text):
    assert read(paragraph(content)) == [text]


def test_a_runs_style_turns_off_what_the_paragraphs_style_turns_on():
    content = run("900 ") + run("950", '<w:rStyle w:val="Old"/>')
    assert read(paragraph(content, '<w:pStyle w:val="Older"/>')) == ["[struck: 900] 950"]


def test_cells_stay_under_their_headings():
    first = table(
        row(cell("Item") + cell("Out") + cell("In")),
        row(cell("40"), '<w:gridBefore w:val="2"/>'),
        row(cell("Rent", '<w:gridSpan w:val="2"/><w:vMerge w:val="restart"/>') + cell("7")),
        row(cell("", '<w:gridSpan w:val="2"/><w:vMerge/>') + cell(table(row(cell("a") + cell("b"))))),
        row(cell("Fee") + checkbox(1, cell("☒")) + cell("5"), "<w:del/>"),
    )
    assert read(first + "<w:p/>" + table(row(cell("Other")))) == [
        "| Item | Out | In |",
        "|  |  | 40 |",
        "| Rent |  | 7 |",
        r"| [merged with above] |  | [table: \| a \| b \|] |",
        "| [deleted: Fee] | [deleted: [x]] | [deleted: 5] |",
        "",
        "| Other |",
    ]


def level(depth, style, text, more=""):
    settings = f'<w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/>{more}'
    return f'<w:lvl w:ilvl="{depth}">{settings}</w:lvl>'


def numbering(*designs):
    entry = '<w:abstractNum w:abstractNumId="{0}">{1}</w:abstractNum>'
    entry += '<w:num w:numId="{0}"><w:abstractNumId w:val="{0}"/></w:num>'
    return "".join(entry.format(key, design) for key, design in enumerate(designs, 1))


def item(depth=0, key=1):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{key}"/></w:numPr>'


def test_a_deleted_paragraph_takes_no_number():
    ending = item() + "<w:rPr><w:del/></w:rPr>"
    body = paragraph(f"<w:del>{run('Old')}</w:del>", ending) + paragraph("One ", ending)
    body += paragraph("clause", item()) + paragraph("Next", item())
    lines = read(body, numbering=numbering(level(0, "decimal", "%1.")))
    assert lines == ["[deleted: Old]", "1. One [deleted: ¶]clause", "2. Next"]


def test_numbers_come_through_styles_and_linked_lists():
    section = level(1, "decimalZero", "%1.%2", '<w:pStyle w:val="Section"/><w:isLgl/>')
    designs = numbering(
        '<w:numStyleLink w:val="Law"/>',
        '<w:styleLink w:val="Law"/>' + level(0, "upperRoman", "Article %1") + section,
        level(0, "bullet", "\uf0fe", '<w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr>'),
    )
    styles = '<w:style w:styleId="Section"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
    styles += '<w:style w:styleId="Mine"><w:basedOn w:val="Section"/></w:style>'
    body = paragraph("a", item()) + paragraph("b", '<w:pStyle w:val="Mine"/>') + paragraph("c", item(key=3))
    assert read(body, numbering=designs, styles=styles) == ["Article I a", "  1.01 b", "☑ c"]


def test_notes_have_the_numbers_that_the_page_shows():
    body = f'{run("a")}<w:r><w:rPr>{RAISED}</w:rPr><w:footnoteReference w:id="9"/></w:r>'
    body += '<w:r><w:footnoteReference w:id="8" w:customMarkFollows="1"/><w:t>*</w:t></w:r>'
    body += '<w:r><w:footnoteReference w:id="7"/><w:endnoteReference w:id="7"/><w:commentReference w:id="0"/></w:r>'
    assert read(
        paragraph(body),
        settings='<w:footnotePr><w:numStart w:val="3"/></w:footnotePr>',
        footnotes="".join(f'<w:footnote w:id="{key}">{paragraph(f"n{key}")}</w:footnote>' for key in (9, 8, 7)),
        comments=f'<w:comment w:id="0" w:author="Ann"><w:p w:paraId="A">{run("Why?")}</w:p></w:comment>',
        commentsExtended='<w:commentEx w:paraId="A" w:done="1"/>',
    ) == [
        "a[footnote 3][footnote *][footnote 4][endnote i][comment 0]",
        "[footnote 3] n9",
        "[footnote *] n8",
        "[footnote 4] n7",
        "[comment 0 by Ann, resolved] Why?",
    ]


def test_a_drop_cap_stays_in_its_word():
    letter = paragraph(run("O", '<w:position w:val="-9"/>'), '<w:framePr w:dropCap="drop"/>')
    assert read(letter + paragraph("nce")) == ["Once"]


def test_smartart_is_an_outline():
    names = {"c": "<r><t>Cook</t></r>", "b": "<r><t>Boss</t></r>", "a": '<r><rPr strike="sngStrike"/><t>Aide</t></r>'}
    points = "".join(f'<pt modelId="{key}"><t><p>{text}</p></t></pt>' for key, text in names.items())
    links = '<cxn srcId="b" destId="c" srcOrd="1"/><cxn srcId="b" destId="a" srcOrd="0"/>'
    files = {"data.xml": f"<dataModel>{points}{links}</dataModel>"}
    lines = read(paragraph('<w:r><w:relIds w:dm="data.xml"/></w:r>'), files)
    assert lines == ["[diagram:", "- Boss", "  - [struck: Aide]", "  - Cook", "]"]


def test_a_chart_is_a_table_of_its_data():
    days = '<cat><formatCode>d/m/yy</formatCode><pt idx="0"><v>46023</v></pt><pt idx="1"><v>46024</v></pt></cat>'
    series = '<ser><tx><v>{}</v></tx>{}<val><formatCode>0%</formatCode><pt idx="{}"><v>0.07</v></pt></val></ser>'
    plot = f"<plotArea><barChart>{series.format('Tea', days, 0)}{series.format('Milk', days, 1)}</barChart></plotArea>"
    chart = f"<chartSpace><chart><title><p><r><t>Share</t></r></p></title>{plot}</chart></chartSpace>"
    assert read(paragraph('<w:r><w:chart w:id="c.xml"/><w:chart w:id="gone"/></w:r>'), {"c.xml": chart}) == [
        "[chart:",
        "bar chart",
        "Title: Share",
        "|  | Tea | Milk |",
        "| 2026-01-01 | 7% |  |",
        "| 2026-01-02 |  | 7% |",
        "][chart, not read: it is missing or damaged]",
    ]


@pytest.mark.parametrize(
    ("name", "content", "lines"),
    [
        ("a.rtf", rb"{\rtf1 {\strike 900}}", ["[inserted file:", "[struck: 900]", "]"]),
        ("a.txt", b"Plain", ["[inserted file:", "Plain", "]"]),
        ("a.docx", word_file('<w:altChunk w:id="b"/>'), ["[inserted file:", "[inserted file, not read]", "]"]),
        ("a.docx", b"PK\3\4 broken", ["[inserted file, not read: it is damaged, too large or of another kind]"]),
    ],
    ids=["rtf", "text", "nested", "damaged"],
)
def test_an_inserted_file_is_read_or_named(name, content, lines):
    assert read(f'<w:altChunk w:id="{name}"/>', {name: content}) == lines


def test_an_embedded_workbook_is_read_up_to_a_limit():
    workbook = documents.xlsx({"S": [["Rent", 950], *[["x" * 100]] * 200]})
    body = paragraph('<w:r><w:object><w:OLEObject ProgID="Excel" w:id="a.xlsx"/></w:object></w:r>') + paragraph("End")
    text = office.read(word_file(body, {"a.xlsx": workbook}), "", 0).text
    assert "Rent,950" in text
    assert text.endswith("[Cut at 10,000 characters. For the rest, ask for this as a file of its own.]\n]\nEnd\n")


@pytest.mark.parametrize(("code", "shown"), [('0 "kg"', "5 kg"), ("[$€-407]0", "€5"), ("[h]:mm", "120:00:00")])
def test_the_values_of_a_chart_keep_their_unit(code, shown):
    chart = f'<chartSpace><ser><val><formatCode>{code}</formatCode><pt idx="0"><v>5</v></pt></val></ser></chartSpace>'
    assert f"|  | {shown} |" in read(paragraph('<w:r><w:chart w:id="c.xml"/></w:r>'), {"c.xml": chart})


@pytest.mark.parametrize(
    ("name", "content", "shown"),
    [
        ("a.html", "<p>10<sup>6</sup></p>", "10^6"),
        ("a.dat", "Pay <s>900</s>", "Pay [struck: 900]"),
        ("a.dat", "a < b", "a < b"),
        ("a.txt", "Type </b>", "Type </b>"),
        ("a.mht", "MIME-Version: 1.0\nContent-Type: text/html\n\n<p>10<sup>6</sup></p>", "10^6"),
    ],
)
def test_an_inserted_piece_of_a_web_page_is_read(name, content, shown):
    assert shown in read(f'<w:altChunk w:id="{name}"/>', {name: content})


def test_an_old_workbook_is_read_whatever_its_part_is_called():
    workbook = (Path(__file__).parent / "files/prices.xls").read_bytes()
    body = paragraph('<w:r><w:object><w:OLEObject ProgID="Excel" w:id="oleObject1.bin"/></w:object></w:r>')
    assert "8: 5.25 kg" in read(body, {"oleObject1.bin": workbook})


def test_a_numbered_heading_is_not_indented():
    level = '<w:lvl w:ilvl="1"><w:start w:val="1"/><w:lvlText w:val="%2."/></w:lvl>'
    numbering = f'<w:abstractNum w:abstractNumId="0">{level}</w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    body = paragraph("Rent", '<w:pStyle w:val="H"/><w:numPr><w:ilvl w:val="1"/><w:numId w:val="1"/></w:numPr>')
    styles = '<w:style w:styleId="H"><w:name w:val="heading 2"/></w:style>'
    assert read(body, numbering=numbering, styles=styles) == ["## 1. Rent"]


def test_a_word_document_is_read_in_order():
    box = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
    data = documents.docx(
        paragraph("Lease", '<w:pStyle w:val="berschrift1"/><w:tabs><w:tab/></w:tabs>')
        + f"<w:tbl><w:tr><w:tc>{paragraph('Rent')}</w:tc><w:tc><w:p/></w:tc>"
        + f"<w:sdt><w:sdtContent><w:tc>{paragraph('a|b')}</w:tc></w:sdtContent></w:sdt></w:tr></w:tbl>"
        + f"<w:p>{run('Pay ')}<w:del><w:r><w:delText>900</w:delText></w:r></w:del><w:ins>{run('950')}</w:ins>"
        + '<w:r><w:footnoteReference w:id="2"/></w:r></w:p>'
        + f"<w:p><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:p>",
        styles='<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>',
        header1=paragraph("Draft"),
        header2=paragraph("Draft"),
        footer1=paragraph("sk-ant-api03-" + "a1" * 20),
        footnotes=f'<w:footnote w:id="0"><w:p/></w:footnote><w:footnote w:id="2">{paragraph("Net")}</w:footnote>',
    )
    assert office.read(data, "", 0).text.partition("\n")[2].splitlines() == [
        "[header] Draft",
        "# Lease",
        r"| Rent |  | a\|b |",
        "Pay [deleted: 900][inserted: 950][footnote 1]",
        "[text box: Boxed]",
        "[footnote 1] Net",
        "[footer] [REDACTED]",
    ]


def test_clauses_have_their_numbers():
    level = '<w:lvl w:ilvl="{}"><w:start w:val="{}"/><w:numFmt w:val="{}"/><w:lvlText w:val="{}"/></w:lvl>'
    levels = level.format(0, 3, "upperRoman", "%1.") + level.format(1, 1, "lowerLetter", "%1(%2)")
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
    numbering += '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    item = '<w:numPr><w:ilvl w:val="{}"/><w:numId w:val="1"/></w:numPr>'
    data = documents.docx("".join(paragraph("x", item.format(depth)) for depth in (0, 1, 1, 0, 1)), numbering=numbering)
    assert office.read(data, "", 0).text.partition("\n")[2] == "III. x\n  III(a) x\n  III(b) x\nIV. x\n  IV(a) x\n"


def test_a_diagram_whose_shapes_have_no_ids_keeps_them_all():
    diagram = "<dataModel><pt><p><r><t>Plan</t></r></p></pt><pt><p><r><t>Do</t></r></p></pt></dataModel>"
    assert read(paragraph('<w:r><w:relIds w:dm="d.xml"/></w:r>'), {"d.xml": diagram})[1:3] == ["- Plan", "- Do"]


def test_an_empty_part_and_a_span_with_decimals_do_not_stop_the_reading():
    body = table(row(cell("a", '<w:gridSpan w:val="2.0"/>') + cell("b")))
    assert read(body, {"styles.xml": ""}) == ["| a |  | b |"]
