import pytest

from dormouse.reading import office, reader
from dormouse.reading.powerpoint import pptx
from dormouse.tools.wire import ToolError
from tests.support.documents import xlsx, zipped

BASE = "http://schemas.openxmlformats.org"
NAMESPACES = (
    f'xmlns:p="{BASE}/presentationml/2006/main" xmlns:a="{BASE}/drawingml/2006/main" '
    f'xmlns:r="{BASE}/officeDocument/2006/relationships" xmlns:mc="{BASE}/markup-compatibility/2006" '
    f'xmlns:m="{BASE}/officeDocument/2006/math" xmlns:c="{BASE}/drawingml/2006/chart" '
    f'xmlns:dgm="{BASE}/drawingml/2006/diagram" xmlns:a14="http://schemas.microsoft.com/office/drawing/2010/main"'
)


def xml(tag, inside, more=""):
    return f"<{tag} {NAMESPACES} {more}>{inside}</{tag}>"


def links(**targets):
    """Returns relationships, whose ids are their kinds, with any digits after them."""
    entries = (
        f'<Relationship Id="{key}" Type="{BASE}/{key.rstrip("0123456789")}" Target="{target}" '
        f'TargetMode="{"External" if "://" in target else "Internal"}"/>'
        for key, target in targets.items()
    )
    return f"<Relationships>{''.join(entries)}</Relationships>"


def slide(*shapes, more="", after=""):
    return xml("p:sld", f"<p:cSld><p:spTree>{''.join(shapes)}</p:spTree></p:cSld>{after}", more)


def run(text, more="", inside=""):
    return f"<a:r><a:rPr {more}>{inside}</a:rPr><a:t>{text}</a:t></a:r>"


def p(text, level=0, bullet=""):
    return f'<a:p><a:pPr lvl="{level}">{bullet}</a:pPr>{text if text.startswith("<") else run(text)}</a:p>'


def place(x, y, width=90, height=9):
    return f'<a:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/></a:xfrm>'


def shape(text, at="", role=None, more=""):
    placeholder = "" if role is None else f"<p:ph {role}/>"
    return (
        f"<p:sp><p:nvSpPr><p:cNvPr {more}/><p:nvPr>{placeholder}</p:nvPr></p:nvSpPr><p:spPr>{at}</p:spPr>"
        f"<p:txBody>{text if text.startswith('<a:p>') else p(text)}</p:txBody></p:sp>"
    )


def picture(more="", inside=""):
    return f"<p:pic><p:nvPicPr><p:cNvPr {more}/><p:nvPr>{inside}</p:nvPr></p:nvPicPr></p:pic>"


def graphic(inside):
    return f"<p:graphicFrame><a:graphic><a:graphicData>{inside}</a:graphicData></a:graphic></p:graphicFrame>"


def cell(text="", more=""):
    return f"<a:tc {more}><a:txBody>{p(text)}</a:txBody></a:tc>"


def numbered(scheme="arabicPeriod", start=1):
    return f'<a:buAutoNum type="{scheme}" startAt="{start}"/>'


LAYOUT = slide(
    shape("Click to edit", place(0, 0), 'type="title"'),
    shape("Left prompt", place(0, 20), 'idx="1"'),
    shape("Right prompt", place(100, 20), 'idx="2"'),
)
BULLETS = (
    '<p:bodyStyle><a:lvl1pPr><a:buChar char="•"/></a:lvl1pPr><a:lvl2pPr><a:buChar char="-"/></a:lvl2pPr></p:bodyStyle>'
)


def deck(*slides, master="", related=None, members=None):
    """The slides' files are numbered backwards, as after someone has reordered them."""
    names = [f"slide{len(slides) - index}" for index in range(len(slides))]
    order = "".join(f'<p:sldId id="256" r:id="{name}"/>' for name in names)
    parts = {
        "presentation.xml": xml("p:presentation", f'<p:sldIdLst>{order}</p:sldIdLst><p:sldSz cx="999" cy="999"/>'),
        "_rels/presentation.xml.rels": links(authors="authors.xml", **{name: f"slides/{name}.xml" for name in names}),
        "layouts/a.xml": LAYOUT,
        "layouts/_rels/a.xml.rels": links(slideMaster="/ppt/master.xml"),
        "master.xml": slide(master, after=f"<p:txStyles>{BULLETS}</p:txStyles>"),
    }
    for name, content in zip(names, slides, strict=True):
        parts[f"slides/{name}.xml"] = content
        parts[f"slides/_rels/{name}.xml.rels"] = links(slideLayout="../layouts/a.xml", **(related or {}))
    return zipped({f"ppt/{name}": content for name, content in (parts | (members or {})).items() if content})


def read(data, pages=""):
    return "".join(pptx.source(data, pages).pieces()).strip()


FRACTION = "<m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>"
ONLY_PICTURES = "[This slide has only pictures, which are not shown. To see them, ask for the file as a PDF.]"
SLIDES = {
    "struck": (
        shape(run("9", 'strike="sngStrike"') + run("00", 'strike="dblStrike"') + run(" 950")),
        "[struck: 900] 950",
    ),
    "raised and lowered": (
        shape(run("10") + run("6", 'baseline="30000"') + run(" CO", 'baseline="0"') + run("2", 'baseline="-25%"')),
        "10^6 CO_2",
    ),
    "symbol fonts": (
        shape(run("m", inside='<a:latin typeface="Symbol"/>') + run("g \uf0b3 m", inside='<a:sym typeface="Symbol"/>')),
        "µg ≥ m",
    ),
    "link and break": (
        shape(run("here", inside='<a:hlinkClick r:id="hyperlink"/>') + "<a:br/>" + run("now")),
        "[here](https://example.org/)\nnow",
    ),
    "hidden": (shape("a", more='hidden="1"') + shape(run("b", inside="<a:noFill/>")), "[hidden: a]\n[hidden: b]"),
    "off the slide": (shape("Old", place(2000, 0)) + shape("New", place(0, 50)), "New\n[off the slide: Old]"),
    "inherited bullets": (
        shape(p("A") + p("B", 1) + p("C", 0, "<a:buNone/>"), role='idx="1"'),
        "- A\n  - B\nC",
    ),
    "ticks as bullets": (shape(p("A", 0, '<a:buFont typeface="Wingdings"/><a:buChar char="þ"/>')), "☑ A"),
    "numbers": (
        shape(
            p("A", 0, numbered(start=4))
            + p("B", 1, numbered("alphaLcParenR"))
            + p("", 0, numbered(start=4))
            + p("C", 0, numbered(start=4))
            + p("D", 1, numbered("alphaLcParenR"))
            + p("Then")
            + p("E", 0, numbered(start=4))
            + p("F", 0, numbered("romanUcParenBoth"))
        ),
        "4. A\n  a) B\n5. C\n  a) D\nThen\n4. E\n(I) F",
    ),
    "places from the layout": (
        shape("Right", role='idx="2"') + shape("Left", role='idx="1"') + shape("Plan", place(0, 90), 'type="ctrTitle"'),
        "# Plan\n- Left\n- Right",
    ),
    "columns under their headings": (
        shape("Pro", place(0, 0))
        + shape("Con", place(100, 0))
        + shape(p("Fast") + p("Cheap"), place(0, 10))
        + shape("Loud", place(100, 10)),
        "Pro\nFast\nCheap\nCon\nLoud",
    ),
    "cards in rows": (
        "".join(shape(p(name) + p("."), place(at % 2 * 100, at // 2 * 10)) for at, name in enumerate("ABCD")),
        "A\n.\nB\n.\nC\n.\nD\n.",
    ),
    "labels beside their rows": (
        shape("1", place(0, 0, 9))
        + shape("A", place(20, 0))
        + shape("2", place(0, 10, 9))
        + shape(p("B") + p("b"), place(20, 10)),
        "1\nA\n2\nB\nb",
    ),
    "a grid of boxes": (
        shape("9", place(100, 11))
        + shape("Tea", place(0, 0))
        + shape("Cake", place(0, 10))
        + shape("3", place(100, 1)),
        "| Tea | 3 |\n| Cake | 9 |",
    ),
    "group": (
        shape("C", place(0, 60))
        + f"<p:grpSp><p:grpSpPr>{place(0, 0)}</p:grpSpPr>"
        + f"{shape('B', place(0, 900))}{shape('A', place(0, 800))}</p:grpSp>",
        "A\nB\nC",
    ),
    "merged cells": (
        graphic(
            "<a:tbl><a:tr>" + cell("Who") + cell("Sums", 'gridSpan="2"') + cell(more='hMerge="1"') + "</a:tr>"
            "<a:tr>" + cell("Ann", 'rowSpan="2"') + cell("40") + cell() + "</a:tr>"
            "<a:tr>" + cell(more='vMerge="1"') + cell() + cell("40") + "</a:tr></a:tbl>"
        ),
        "| Who | Sums |  |\n| Ann | 40 |  |\n| [merged with above] |  | 40 |",
    ),
    "equation": (
        f"<mc:AlternateContent><mc:Choice>{shape(f'<a14:m><m:oMath>{FRACTION}</m:oMath></a14:m>')}</mc:Choice>"
        f"<mc:Fallback>{picture()}</mc:Fallback></mc:AlternateContent>",
        "(1)/(2)",
    ),
    "connector": (
        shape("Pack", more='id="1"')
        + shape("Ship", more='id="2"')
        + '<p:cxnSp><p:nvCxnSpPr><p:cNvCxnSpPr><a:stCxn id="2"/><a:endCxn id="1"/></p:cNvCxnSpPr></p:nvCxnSpPr>'
        '<p:spPr><a:ln><a:headEnd type="arrow"/></a:ln></p:spPr></p:cxnSp>',
        "Pack\nShip\n[connector: Pack → Ship]",
    ),
    "only pictures": (
        picture() + picture('descr="A cat"') + picture(),
        f"[picture: A cat]\n[2 pictures]\n{ONLY_PICTURES}",
    ),
    "empty placeholders": (
        shape("", role='type="title"') + shape("7", role='type="sldNum"'),
        "[This slide has no text.]",
    ),
    "video": (picture(inside="<a:videoFile/>"), "[audio or video, not read]"),
    "missing chart": (graphic('<c:chart r:id="none"/>'), "[chart, not read: it is missing or damaged]"),
}


@pytest.mark.parametrize(("shapes", "shown"), SLIDES.values(), ids=SLIDES)
def test_a_slide_keeps_its_meaning(shapes, shown):
    assert read(deck(slide(shapes), related={"hyperlink": "https://example.org/"})) == f"[Slide 1]\n{shown}"


def test_slides_come_in_the_presentations_order_and_can_be_chosen():
    data = deck(slide(shape("A")), slide(shape("B"), more='show="0"'), "<cut", "", slide(shape("C")))
    damaged = "[This slide is damaged or missing, and was not read.]"
    assert reader.read(data).text == (
        "[PowerPoint presentation, 5 slides]\n[Slide 1]\nA\n\n[Slide 2: hidden]\nB\n\n"
        f"[Slide 3]\n{damaged}\n\n[Slide 4]\n{damaged}\n\n[Slide 5]\nC\n\n"
    )
    assert read(data, "5-") == "[Slide 5]\nC"
    with pytest.raises(ToolError, match="no slide 6"):
        read(data, "6")


def test_fixed_text_and_footers_are_given_where_they_change():
    footer = shape("Q3", role='type="ftr"')
    data = deck(slide(shape("A"), footer), slide(shape("B"), footer), master=shape("Confidential") + picture())
    assert read(data) == "[Slide 1]\nA\n[background] Confidential\n[footer] Q3\n\n[Slide 2]\nB"


def test_notes_and_both_kinds_of_comments_are_read():
    reply = f'<p:replyLst><p:reply authorId="1"><p:txBody>{p("Done")}</p:txBody></p:reply></p:replyLst>'
    members = {
        "notes.xml": slide(
            shape("", role='type="sldImg"'), shape("Smile", role='idx="1"'), shape("1", role='type="sldNum"')
        ),
        "old.xml": xml("p:cmLst", '<p:cm authorId="0"><p:text>Why?</p:text></p:cm>'),
        "new.xml": xml(
            "p:cmLst", f'<p:cm authorId="0" status="resolved">{reply}<p:txBody>{p("Cut")}</p:txBody></p:cm>'
        ),
        "authors.xml": xml("p:authorLst", '<p:author id="0" name="Ann"/><p:author id="1" name="Bo"/>'),
    }
    related = {"notesSlide": "../notes.xml", "comments1": "../old.xml", "comments2": "../NEW.xml"}
    assert read(deck(slide(shape("A")), related=related, members=members)) == (
        "[Slide 1]\nA\n[speaker notes] Smile\n[comment by Ann] Why?\n[comment by Ann, resolved] Cut\n[reply by Bo] Done"
    )


def test_charts_diagrams_and_embedded_workbooks_are_read():
    series = '<c:cat><c:pt idx="0"><c:v>May</c:v></c:pt></c:cat><c:val><c:pt idx="0"><c:v>4.5</c:v></c:pt></c:val>'
    members = {
        "chart.xml": xml("c:chartSpace", f"<c:plotArea><c:pieChart><c:ser>{series}</c:ser></c:pieChart></c:plotArea>"),
        "data.xml": xml("dgm:dataModel", f'<dgm:pt modelId="1"><dgm:t>{p("Step")}</dgm:t></dgm:pt>'),
        "book.xlsx": xlsx({"Costs": [["Rent", 700]]}),
    }
    related = {"chart": "../chart.xml", "data": "../data.xml", "package": "../book.xlsx"}
    shapes = ('<c:chart r:id="chart"/>', '<dgm:relIds r:dm="data"/>', '<p:oleObj progId="Excel" r:id="package"/>')
    text = read(deck(slide(*map(graphic, shapes)), related=related, members=members))
    assert "| May | 4.5 |\n]\n[diagram:\n- Step\n]\n[embedded Excel:\n" in text
    assert "Rent,700" in text


def test_a_strict_file_reads_alike():
    strict = slide(shape(run("a", inside='<a:hlinkClick r:id="hyperlink"/>'))).replace(
        BASE, "http://purl.oclc.org/ooxml"
    )
    assert read(deck(strict, related={"hyperlink": "https://example.org/"})) == "[Slide 1]\n[a](https://example.org/)"


def test_entities_are_refused():
    with pytest.raises(ToolError, match="XML entities"):
        office.read(deck('<!DOCTYPE d [<!ENTITY a "b">]>' + slide(shape("&a;"))), "", 0)


def test_slides_are_found_by_their_names_if_their_list_is_lost():
    xml = "<sld><cSld><spTree><sp><txBody><p><r><t>Page {}</t></r></p></txBody></sp></spTree></cSld></sld>"
    members = {f"ppt/slides/slide{number}.xml": xml.format(number) for number in (10, 2)}
    text = office.read(zipped({"ppt/presentation.xml": "<presentation/>", **members}), "", 0).text
    assert "[Slide 1]\nPage 2\n\n[Slide 2]\nPage 10" in text
