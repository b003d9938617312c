"""Takes the grids out of a file of any kind, with the reader for its format. It runs in the parser's process."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import closing

from dormouse.reading import file_types, office, paging, plain_text
from dormouse.reading.tables import delimited, json_lists, printed
from dormouse.reading.tables.grid import Grid, Row, check_size
from dormouse.tools.wire import ToolError

MAX_PDF_PAGES = 300
WORKBOOK_READERS = ("sheets.xlsx", "sheets.xls")
SHEET_LINE = re.compile(r"\[Sheet \d+: (.*)\]\n")
ROW_LINE = re.compile(r"(\d+)(?:-(\d+) \(each\))?(?: \(hidden\))?: (.*)", re.DOTALL)


def of(data: bytes, encoding: str, delimiter: str) -> list[Grid]:
    """Returns a file's grids, the main one first."""
    kind = file_types.of(data)
    if kind == "picture":
        raise ToolError(
            "It is a picture. Read its table with telegram_read_attachment, and save it with document_create."
        )
    if kind == "pdf":
        return _of_pdf(data)
    if kind == "text" and not file_types.reader_of(data):
        return _of_text(data, encoding, delimiter)
    with office.as_tool_errors():
        if is_workbook(data):
            from dormouse.reading.tables import workbooks

            return workbooks.grids(data)
        reader = office.reader_of(data)
        if reader == "zip_listing":
            raise ToolError("It is a zip file. Ask for the table's own file.")
        if reader.startswith("sheets."):
            return list(_of_sheet_text(data))
        return printed.grids(["".join(office.pieces_of(data))], is_paged=False)


def is_workbook(data: bytes) -> bool:
    """Returns whether a file is an xlsx, xls or ods workbook."""
    reader = office.reader_of(data)
    if reader == "opendocument.opendocument" and data.startswith(file_types.ZIP):
        from dormouse.reading import zip_files

        archive = zip_files.open_document(data)
        return "mimetype" in archive.namelist() and b"opendocument.spreadsheet" in archive.open("mimetype").read(99)
    return reader in WORKBOOK_READERS


def _of_text(data: bytes, encoding: str, delimiter: str) -> list[Grid]:
    text, used = plain_text.decode_as(data, encoding) if encoding else plain_text.decode(data)
    if not text.strip():
        raise ToolError("It is empty, apart from white space.")
    if json_lists.START.match(json_lists.AROUND.sub("", text[:5000])):
        found = json_lists.grids(json_lists.AROUND.sub("", text))
    elif printed.RULE.search(text[:5000].replace("|-", "| -")):
        found = printed.grids([re.sub(r"(?m)^\| ?(.*?) ?\|[ \t]*$", r"| \1 |", text)], is_paged=False)
    else:
        found = [delimited.grid(text, delimiter)]
    if found and "guess" in used:
        found[0].notes.append(f"Read as {used}. If letters look wrong, set encoding.")
    return found


def _of_pdf(data: bytes) -> list[Grid]:
    from dormouse.reading.pdf import pdf
    from dormouse.reading.pdf.pdf_text import TextReader

    document = pdf.open_document(data)
    if len(document) > MAX_PDF_PAGES:
        raise ToolError(
            f"It has {len(document):,} pages, and the limit is {MAX_PDF_PAGES}. pdf_pages takes out a part."
        )
    reader, texts, scans, is_recognised = TextReader(data, document, marks_heights=True), [], [], False
    for number in range(1, len(document) + 1):
        with office.as_tool_errors(), closing(document[number - 1]) as page:
            read = reader.read(page, number)
            texts.append(read.text)
            is_recognised |= read.is_recognised
            if pdf.needs_picture(page, read) and "\n| " not in read.text:
                scans.append(number)
    found = printed.grids(texts, is_paged=True)
    unread = f"Pages {paging.format_ranges(scans)} are scans or drawings, which only telegram_read_attachment shows."
    if scans and not found:
        raise ToolError(f"{unread} Save their rows with document_create to query them.")
    for grid in found[:1]:
        grid.notes.append("Columns were worked out from the layout. Compare a sum with a total that the PDF states.")
        if scans:
            grid.notes.append(unread)
        if is_recognised:
            grid.notes.append("Its text comes from OCR, and may have errors.")
    return found


def _of_sheet_text(data: bytes) -> Iterator[Grid]:
    """Yields the sheets of a workbook that is one XML file, which calamine does not open."""
    grid = Grid([])
    for line in office.pieces_of(data):
        if sheet := SHEET_LINE.fullmatch(line):
            yield grid
            grid = Grid([], sheet[1])
        elif found := ROW_LINE.fullmatch(line):
            first, last = int(found[1]), int(found[2] or found[1])
            row: Row = [printed.unmarked(cell) for cell in next(csv.reader(io.StringIO(found[3])), [])]
            check_size(last * len(row))
            grid.rows += [[] for _ in range(len(grid.rows), first - 1)] + [list(row) for _ in range(first, last + 1)]
    yield grid
