"""Builds long workbooks and Word files quickly, laid out as Excel and Word write them."""

import datetime
import io
import random
import zipfile

from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from tests.support import documents

ROWS_PER_FORMULA = 64


def workbook(rows, sheets=1, more_cells=0, edit=lambda xml: xml):
    """Returns a workbook whose row N has N, the shared string `Customer N`, a date, a price and a shared formula.

    `more_cells` small numbers follow in each row. `edit` rewrites each sheet's XML.
    """
    styled = [[datetime.date(2020, 1, 1), (1.5, "0.00 €")]]
    archive = zipfile.ZipFile(io.BytesIO(documents.xlsx({f"S{number}": styled for number in range(1, sheets + 1)})))
    members = {name: archive.read(name).decode() for name in archive.namelist()}
    prices, more = random.Random(1), "<c><v>1</v></c>" * more_cells
    body = "".join(_row(number, prices.randrange(99_999) / 100, more) for number in range(1, rows + 1))
    sheet = edit(f'<worksheet xmlns="{SHEET_MAIN_NS}"><sheetData>{body}</sheetData></worksheet>')
    members |= {f"xl/worksheets/sheet{number}.xml": sheet for number in range(1, sheets + 1)}
    strings = "".join(f"<si><t>Customer {number}</t></si>" for number in range(1, rows + 1))
    members["xl/sharedStrings.xml"] = f'<sst xmlns="{SHEET_MAIN_NS}">{strings}</sst>'
    override = f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/>'
    members["[Content_Types].xml"] = members["[Content_Types].xml"].replace("</Types>", f"{override}</Types>")
    return documents.zipped(members)


def with_links(rows):
    """Returns an `edit` that links column B of every row, in the list that follows the rows."""
    links = "".join(f'<hyperlink ref="B{number}" location="A{number}"/>' for number in range(1, rows + 1))
    return lambda xml: xml.replace("</sheetData>", f"</sheetData><hyperlinks>{links}</hyperlinks>")


def _row(number, price, more):
    index, place = divmod(number - 1, ROWS_PER_FORMULA)
    formula = f'<f t="shared" si="{index}"/>'
    if place == 0:
        formula = f'<f t="shared" ref="E{number}:E{number + ROWS_PER_FORMULA - 1}" si="{index}">A{number}*2</f>'
    return (
        f'<row r="{number}"><c r="A{number}"><v>{number}</v></c><c r="B{number}" t="s"><v>{number - 1}</v></c>'
        f'<c r="C{number}" s="1"><v>{44_000 + number % 900}</v></c><c r="D{number}" s="2"><v>{price}</v></c>'
        f'<c r="E{number}">{formula}<v>{number * 2}</v></c>{more}</row>'
    )


def clause(number):
    return f"Clause {number}: the tenant keeps the garden tidy, and pays the rent on the first of each month."


def word_document(paragraphs):
    """Returns a Word file whose paragraph N is `clause(N)`."""
    run = '<w:p><w:pPr><w:jc w:val="left"/></w:pPr><w:r><w:t>{}</w:t></w:r></w:p>'
    return documents.docx("".join(run.format(clause(number)) for number in range(1, paragraphs + 1)))
