"""Reads an OpenDocument text, presentation or drawing, and hands a spreadsheet on to its own reader.

odfdo's text loses list numbers, raised and hidden text, tracked deletions and form values, so this reads the XML.
"""

from collections.abc import Iterator

from dormouse.reading import marks, paging
from dormouse.reading.conversion import Source, WholeSource
from dormouse.reading.opendocument import opendocument_files
from dormouse.reading.opendocument.opendocument_files import Document
from dormouse.reading.opendocument.opendocument_slides import SlideReader
from dormouse.reading.opendocument.opendocument_text import TextReader
from dormouse.reading.rich_text import slides
from dormouse.reading.xml_elements import child
from dormouse.tools.wire import ToolError

PAGED = {"office:presentation": ("presentation", "slide"), "office:drawing": ("drawing", "page")}


def source(data: bytes, pages: str) -> Source:
    document = opendocument_files.load(data)
    if document is None:
        from dormouse.reading.sheets import ods

        return ods.source(data, pages)
    if document.body.tag in PAGED:
        kind, noun = PAGED[document.body.tag]
        stored = document.body.findall("draw:page")
        return slides.source(f"OpenDocument {kind}", noun, stored, pages, SlideReader(document).slide)
    paging.refuse_pages(pages, "an OpenDocument text")
    if document.body.tag == "office:text":
        return WholeSource("[OpenDocument text]", (f"{line}\n" for line in marks.with_tables_apart(_lines(document))))
    if document.body.tag in ("math", "office:chart"):
        return WholeSource("[OpenDocument file]", [TextReader(document).as_object()])
    raise ToolError(
        "The file is not an OpenDocument text, spreadsheet, presentation or drawing. Ask for it as one, or as a PDF."
    )


def _lines(document: Document) -> Iterator[str]:
    """Yields the headers, the body with each note after its paragraph, list or table, then the footers."""
    reader = TextReader(document)
    yield from _headers_or_footers(document, "header")
    for block in document.body:
        yield from reader.blocks([block])
        yield from reader.take_notes()
    yield from _headers_or_footers(document, "footer")


def _headers_or_footers(document: Document, kind: str) -> Iterator[str]:
    """Yields the distinct headers or footers of the page styles that are in use."""
    masters = {page.get("style:name", ""): page for page in child(document.styles, "office:master-styles")}
    reader = TextReader(document, is_master=True)
    waiting = [*TextReader(document).styles.master_pages(document.body), "Standard", *list(masters)[:1]]
    texts = []
    for name in waiting:
        if (page := masters.pop(name, None)) is not None:
            waiting.append(page.get("style:next-style-name", ""))
            parts = (part for part in page if f":{kind}" in part.tag and part.get("style:display") != "false")
            texts += [" / ".join(reader.blocks(part)) for part in parts]
    yield from (f"[{kind}] {text}" for text in dict.fromkeys(texts) if text)
    yield from reader.take_notes()
