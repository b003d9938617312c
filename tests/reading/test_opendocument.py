import pytest

from dormouse.reading import office, reader, zip_files
from dormouse.reading.opendocument import opendocument
from dormouse.tools.wire import ToolError
from tests.support.documents import zipped
from tests.support.opendocuments import content, flat, package


def read(data, pages=""):
    return "".join(opendocument.source(data, pages).pieces()).strip("\n")


def p(text, style=""):
    return f'<text:p text:style-name="{style}">{text}</text:p>' if style else f"<text:p>{text}</text:p>"


def h(text, level=1, more=""):
    return f'<text:h text:outline-level="{level}" {more}>{text}</text:h>'


def span(style, text):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def style(name, properties="", family="text", more=""):
    inside = f"<style:text-properties {properties}/>"
    return f'<style:style style:name="{name}" style:family="{family}" {more}>{inside}</style:style>'


def level(number, series, more="", tag="list-level-style-number"):
    return f'<text:{tag} text:level="{number}" style:num-format="{series}" {more}/>'


def items(*entries, more='text:style-name="L"'):
    wrapped = (
        each if each.startswith("<text:list-") else f"<text:list-item>{each}</text:list-item>" for each in entries
    )
    return f"<text:list {more}>{''.join(wrapped)}</text:list>"


def cell(text="", more=""):
    return f"<table:table-cell {more}>{p(text)}</table:table-cell>"


def row(*cells, more=""):
    return f"<table:table-row {more}>{''.join(cells)}</table:table-row>"


def table(*rows):
    return f"<table:table>{''.join(rows)}</table:table>"


def frame(inside, x=0, y=0, more=""):
    place = f'svg:x="{x}cm" svg:y="{y}cm" svg:width="4cm" svg:height="1cm"'
    return f"<draw:frame {place} {more}>{inside}</draw:frame>"


def box(text, x=0, y=0, more=""):
    return frame(f"<draw:text-box>{text if text.startswith('<') else p(text)}</draw:text-box>", x, y, more)


def page(*shapes, more=""):
    return f"<draw:page {more}>{''.join(shapes)}</draw:page>"


COVERED = "<table:covered-table-cell/>"
STRUCK = 'style:text-line-through-style="solid"'
DOT = 'style:num-suffix="."'
NAMED = (
    style("Gone", STRUCK)
    + style("Done", STRUCK, "paragraph")
    + '<text:outline-style style:name="Outline">'
    + level(1, "1", tag="outline-level-style")
    + level(2, "1", 'text:display-levels="2"', tag="outline-level-style")
    + "</text:outline-style>"
)
AUTOMATIC = (
    style("Child", more='style:parent-style-name="Gone"')
    + style("Kept", 'style:text-line-through-style="none"')
    + style("Hide", 'text:display="none"')
    + style("Up", 'style:text-position="super 58%"')
    + style("Up2", 'style:text-position="33% 58%"')
    + style("Down", 'style:text-position="-33% 58%"')
    + style("Level", 'style:text-position="0% 100%"')
    + style("Sym", 'fo:font-family="Symbol"')
    + style("Loop", more='style:parent-style-name="Loop"')
    + style("Unnumbered", family="paragraph", more='style:list-style-name=""')
    + f'<text:list-style style:name="L">{level(1, "1", DOT)}'
    + level(2, "a", 'style:num-prefix="(" style:num-suffix=")"')
    + level(3, "i", 'text:display-levels="3"')
    + '</text:list-style><text:list-style style:name="Late">'
    + level(1, "A", 'text:start-value="27" loext:num-list-format="Art. %1%:"')
    + '</text:list-style><text:list-style style:name="Ticks">'
    + '<text:list-level-style-bullet text:level="1" text:bullet-char="☑"/>'
    + '<text:list-level-style-bullet text:level="2" text:bullet-char="•"/></text:list-style>'
)
CHANGES = (
    '<text:tracked-changes><text:changed-region text:id="d"><text:deletion><office:change-info>'
    f"<dc:creator>Ann</dc:creator></office:change-info>{p('900')}</text:deletion></text:changed-region>"
    '<text:changed-region text:id="i"><text:insertion/></text:changed-region>'
    '<text:changed-region text:id="f"><text:format-change/></text:changed-region></text:tracked-changes>'
)
FORMS = (
    '<office:forms><form:form><form:checkbox form:id="a" form:label="Yes" form:current-state="checked"/>'
    '<form:checkbox form:id="b" form:label="No" form:state="checked"/>'
    '<form:radio form:id="c" form:label="Card" form:current-selected="true"/>'
    '<form:text form:id="d" form:value="Name" form:current-value="Ann"/><form:listbox form:id="e">'
    '<form:option form:label="Red"/><form:option form:label="Blue" form:current-selected="true"/></form:listbox>'
    '<form:text form:id="f"/></form:form></office:forms>'
)
MATH = (
    '<math xmlns="http://www.w3.org/1998/Math/MathML"><semantics><mfrac><mn>1</mn><mn>2</mn></mfrac>'
    '<annotation encoding="StarMath 5.0">1 over 2</annotation></semantics></math>'
)


def mark(kind, name):
    return f'<text:change{kind} text:change-id="{name}"/>'


def word_field(kind, *settings):
    inside = "".join(f'<field:param field:name="{name}" field:value="{value}"/>' for name, value in settings)
    return f'<field:fieldmark field:type="vnd.oasis.opendocument.field.{kind}">{inside}</field:fieldmark>'


TEXTS = {
    "struck by a named style": (p(span("Child", "9") + span("Gone", "00") + " 950"), "[struck: 900] 950"),
    "struck by its paragraph": (p("old " + span("Kept", "new"), "Done"), "[struck: old] new"),
    "hidden": (p("a " + span("Hide", "b")), "a [hidden: b]"),
    "hidden section": (f'<text:section text:display="none">{p("b")}</text:section>', "[hidden: b]"),
    "hidden paragraph": (p('<text:hidden-paragraph text:is-hidden="true"/>b'), "[hidden: b]"),
    "hidden field": (p('<text:hidden-text text:is-hidden="true" text:string-value="b"/>'), "[hidden: b]"),
    "raised": (p("10" + span("Up", "-") + span("Up2", "6") + span("Level", " m")), "10^-6 m"),
    "lowered": (p("H" + span("Down", "2") + "O"), "H_(2)O"),
    "symbol font": (p("5 " + span("Sym", "m") + "g"), "5 µg"),
    "a style that is its own parent": (p(span("Loop", "a")), "a"),
    "spaces": (
        p('\n a \n <text:span> b</text:span><text:s text:c="3"/>c<text:tab/>d<text:line-break/>e'),
        "a b   c\td\ne",
    ),
    "ruby": (
        p("<text:ruby><text:ruby-base>漢字</text:ruby-base><text:ruby-text>かんじ</text:ruby-text></text:ruby>"),
        "漢字[reading: かんじ]",
    ),
    "links": (
        p('<text:a xlink:href="https://example.org/">here</text:a> <text:a xlink:href="#top">top</text:a>'),
        "[here](https://example.org/) top",
    ),
    "fields": (
        p('<text:date text:date-value="2026-01-02">2 Jan</text:date> <text:placeholder>Name</text:placeholder>'),
        "2 Jan [placeholder: Name]",
    ),
    "tracked": (
        CHANGES + p(f"Pay {mark('', 'd')}{mark('-start', 'i')}950") + p(f"now{mark('-end', 'i')} please"),
        "Pay [deleted: 900][inserted: 950]\n[inserted: now] please",
    ),
    "tracked formatting": (CHANGES + p(f"{mark('-start', 'f')}a{mark('-end', 'f')}"), "a"),
    "notes": (
        p(
            '5<text:note text:note-class="footnote"><text:note-citation>1</text:note-citation>'
            f"<text:note-body>{p('Net')}</text:note-body></text:note>"
            '<office:annotation loext:resolved="true"><dc:creator>Ann</dc:creator><dc:date>2026-01-02</dc:date>'
            f"{p('Sure?')}</office:annotation>"
        )
        + p("Next"),
        "5[footnote 1][comment 1]\n[footnote 1] Net\n[comment 1 by Ann, resolved] Sure?\nNext",
    ),
    "outline": (
        h("A")
        + h("B", 2)
        + h("C", 1, 'text:is-list-header="true"')
        + h("D", 1, 'text:style-name="Unnumbered"')
        + h("E", 1, 'text:restart-numbering="true" text:start-value="7"')
        + h("F", 2),
        "# 1 A\n## 1.1 B\n# C\n# D\n# 7 E\n## 7.1 F",
    ),
    "nested list": (
        items(p("A") + p("more") + items(p("B"), p("C") + items(p("D"), more=""), more=""), p(""), p("E")),
        "1. A\nmore\n  (a) B\n  (b) C\n    1.b.i D\n3. E",
    ),
    "continued lists": (
        items(p("A"), more='xml:id="x" text:style-name="L"')
        + p("-")
        + items(p("B"))
        + items(p("C"), more='text:style-name="L" text:continue-list="x"')
        + items(p("D"), more='text:style-name="L" text:continue-numbering="true"'),
        "1. A\n-\n1. B\n2. C\n3. D",
    ),
    "continued sublist": (
        items(p("A") + items(p("B"), more=""))
        + p("-")
        + items(items(p("C"), more=""), p("D"), more='text:style-name="L" text:continue-numbering="true"'),
        "1. A\n  (a) B\n-\n  (b) C\n2. D",
    ),
    "start values": (
        items(
            f"<text:list-header>{p('Top')}</text:list-header>",
            f'<text:list-item text:start-value="15">{p("A")}</text:list-item>',
            p("B"),
        )
        + items(p("C"), p("D"), more='text:style-name="Late"'),
        "Top\n15. A\n16. B\nArt. AA: C\nArt. AB: D",
    ),
    "bullets": (items(p("A") + items(p("B"), more=""), more='text:style-name="Ticks"'), "☑ A\n  - B"),
    "merged cells": (
        table(
            f"<table:table-header-rows>{row(cell('Who'), cell('Out'), cell('In'))}</table:table-header-rows>",
            row(cell("Ann", 'table:number-rows-spanned="2"'), cell("40"), cell()),
            row(COVERED, cell(), cell("40")),
            row(cell("Sum", 'table:number-columns-spanned="2"'), COVERED, cell("0")),
        ),
        "| Who | Out | In |\n| Ann | 40 |  |\n| [merged with above] |  | 40 |\n| Sum |  | 0 |",
    ),
    "repeated cells": (
        table(
            row(cell("a", 'table:number-columns-repeated="2"'), cell("b"), more='table:number-rows-repeated="2"'),
            row(
                cell("", 'table:number-columns-repeated="2"'), cell("c"), cell("", 'table:number-columns-repeated="9"')
            ),
        ),
        "| a | a | b |\n| a | a | b |\n|  |  | c |",
    ),
    "tables in and after tables": (
        table(row(f"<table:table-cell>{table(row(cell('a'), cell('b')))}</table:table-cell>")) + table(row(cell("c"))),
        "| [table: \\| a \\| b \\|] |\n\n| c |",
    ),
    "controls": (
        FORMS + p(" ".join(f'<draw:control draw:control="{name}"/>' for name in "abcdef")),
        "[x] Yes [ ] No [x] Card [field: Ann] [field: Blue] [empty field]",
    ),
    "fields from Word": (
        p(
            word_field("FORMCHECKBOX", ("Checkbox_Checked", "true"))
            + word_field("FORMCHECKBOX")
            + word_field(
                "FORMDROPDOWN", ("Dropdown_ListEntry", "A"), ("Dropdown_ListEntry", "B"), ("Dropdown_Selected", 1)
            )
            + '<loext:content-control loext:checkbox="true" loext:checked="true">☒</loext:content-control>'
        ),
        "[x][ ][field: B][x]",
    ),
    "frames": (
        p("See " + box(p("a") + p("b")) + frame("<draw:image/><draw:image/><svg:desc>A cat</svg:desc>")),
        "See [text box: a / b][picture: A cat]",
    ),
    "equation": (p(frame(f"<draw:object>{MATH}</draw:object><draw:image/>")), "[equation: 1/2]"),
    "linked section": (
        '<text:section><text:section-source xlink:href="a.odt"/></text:section>',
        "[subdocument, not in this file: a.odt]",
    ),
    "foreign object": (p(frame("<draw:object-ole/><draw:image/>")), "[embedded object, not read]"),
}


@pytest.mark.parametrize("save", [package, flat])
@pytest.mark.parametrize(("body", "shown"), TEXTS.values(), ids=TEXTS)
def test_a_text_keeps_its_meaning(save, body, shown):
    assert read(save(body, automatic=AUTOMATIC, named=NAMED)) == shown


def test_headers_in_use_are_read_with_their_own_styles():
    masters = (
        f'<style:master-page style:name="Standard"><style:header>{p(span("Up", "Draft"))}</style:header>'
        f'<style:header-left style:display="false">{p("Off")}</style:header-left>'
        f"<style:footer>{p('<text:page-number>7</text:page-number>')}</style:footer></style:master-page>"
        f'<style:master-page style:name="Unused"><style:header>{p("Old")}</style:header></style:master-page>'
    )
    data = package(p("Body"), automatic=AUTOMATIC, masters=masters, master_automatic=style("Up", STRUCK))
    assert read(data) == "[header] [struck: Draft]\nBody\n[footer] [page number]"


def test_a_chart_and_an_equation_are_read_from_their_folders():
    data = table(
        row(cell(), cell("Sales")), row(cell("May"), cell("4.5")), row(cell("June"), cell("NaN", 'office:value="NaN"'))
    )
    chart = f'<chart:chart chart:class="chart:bar"><chart:title>{p("2026")}</chart:title>{data}</chart:chart>'
    body = "".join(p(frame(f'<draw:object xlink:href="./Object {number}"/>')) for number in (1, 2, 3))
    members = {
        "Object 1/content.xml": content(chart, "chart"),
        "Object 2/content.xml": MATH,
        "Object 3/content.xml": "<",
    }
    assert read(package(body, members=members)) == (
        "[chart:\nbar chart\nTitle: 2026\n|  | Sales |\n| May | 4.5 |\n| June |  |\n]\n"
        "[equation: 1/2]\n[embedded object, not read]"
    )


def test_a_chart_shows_its_dates_and_which_column_is_x():
    automatic = '<number:date-style style:name="N"/><style:style style:name="c" style:family="chart" '
    automatic += 'style:data-style-name="N"/>'
    plot = '<chart:axis chart:style-name="c"><chart:categories/></chart:axis><chart:series>'
    plot += '<chart:domain table:cell-range-address="local-table.$C$2:.$C$4"/></chart:series>'
    data = table(row(cell(), cell("A"), cell("B")), row(cell("37261", 'office:value="37261"'), cell("1"), cell("2")))
    chart = f'<chart:chart chart:class="chart:scatter">{plot}{data}</chart:chart>'
    assert "|  | A | B (x) |\n| 2002-01-05 | 1 | 2 |" in read(package(chart, "chart", automatic))


HIDDEN_PAGE = (
    '<style:style style:name="dp" style:family="drawing-page">'
    '<style:drawing-page-properties presentation:visibility="hidden"/></style:style>'
    '<style:style style:name="arrow" style:family="graphic">'
    '<style:graphic-properties draw:marker-end="Arrow"/></style:style>'
)
SLIDES = (
    '<presentation:footer-decl presentation:name="f">Internal</presentation:footer-decl>'
    + page(
        box(items(p("A"), p("")) + items(p("B")) + p("Then") + items(p("C")), y=5),
        box("Plan", y=9, more='presentation:class="title"'),
        box("Click to add text", more='presentation:class="outline" presentation:placeholder="true"'),
        f"<presentation:notes><draw:page-thumbnail/>{box('Smile')}</presentation:notes>",
        f"<office:annotation><dc:creator>Ann</dc:creator>{p('Too long')}</office:annotation>",
        more='presentation:use-footer-name="f"',
    )
    + page(frame("<draw:image/>"), more='draw:style-name="dp"')
    + page(
        frame(table(row(cell("a"), cell("b"))) + "<draw:image/>", y=9),
        "<draw:g>" + box("Ship", x=9, more='draw:id="b"') + box("Pack", more='draw:id="a"') + "</draw:g>",
        '<draw:connector draw:style-name="arrow" draw:start-shape="a" draw:end-shape="b"/>',
    )
)


@pytest.mark.parametrize("save", [package, flat])
def test_slides_are_read_in_order_and_can_be_chosen(save):
    data = save(SLIDES, "presentation", AUTOMATIC + HIDDEN_PAGE)
    assert read(data).split("\n\n") == [
        "[Slide 1]\n# Plan\n1. A\n2. B\nThen\n1. C\n[footer] Internal\n[speaker notes] Smile\n"
        "[comment 1 by Ann] Too long",
        "[Slide 2: hidden]\n[picture]\n"
        "[This slide has only pictures, which are not shown. To see them, ask for the file as a PDF.]",
        "[Slide 3]\nPack\nShip\n| a | b |\n[connector: Pack → Ship]",
    ]
    assert reader.read(data, "3").text.startswith("[OpenDocument presentation, 3 slides]\n[Slide 3]\nPack")
    with pytest.raises(ToolError, match="no slide 4"):
        read(data, "4")


def test_a_drawing_is_read_with_the_fixed_text_of_its_master():
    master = box("Prompt", more='presentation:class="title"') + box("Confidential")
    body = page(box("Hall"), more='draw:master-page-name="M"')
    data = package(body, "drawing", masters=f'<style:master-page style:name="M">{master}</style:master-page>')
    assert read(data) == "[Page 1]\nHall\n[background] Confidential"


@pytest.mark.parametrize("save", [package, flat])
def test_a_spreadsheet_goes_to_its_own_reader(save):
    data = save(table(row(cell("a"))), "spreadsheet")
    assert "".join(opendocument.source(data, "").pieces()).endswith("1: a\n")


def test_huge_repeats_stay_short():
    body = p('a<text:s text:c="999999999"/>b') + table(row(cell("c"), more='table:number-rows-repeated="999999999"'))
    assert read(package(body)) == f"a{' ' * 200}b\n| c | [this row 999999999 times]"


ENCRYPTED = {"META-INF/manifest.xml": "<manifest:manifest><manifest:encryption-data/></manifest:manifest>"}
ENTITIES = '<!DOCTYPE d [<!ENTITY a "b">]>'


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"content.xml": b"\x93\x01", **ENCRYPTED}), "is encrypted"),
        (zipped({"encrypted-package": b"\x93\x01", **ENCRYPTED}), "is encrypted"),
        (zipped({"mimetype": "", "content.xml": ENTITIES + content(p("&a;"))}), "XML entities"),
        (package("<text:p>"), "damaged"),
        (flat(p("a"))[:-9], "damaged"),
        (package("", "database"), "not an OpenDocument text"),
        (package(table(row(cell("a", 'table:number-columns-repeated="2000"')))), "over 1024 columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_gets_its_cause(data, cause):
    with pytest.raises(ToolError, match=cause):
        office.read(data, "", 0)


def test_a_text_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(zip_files, "MAX_PART_BYTES", 2_000_000)
    with pytest.raises(ToolError, match="unpacks to 3 MB, and the limit is 2 MB"):
        read(package(p("a" * 3_000_000)))
