"""Bank statements in the ways that they are saved, and queries over them with no stack around."""

import io
from datetime import date
from decimal import Decimal

from fpdf import FPDF

from dormouse_tools.documents.queries import queries
from dormouse_tools.documents.rows import ROWS_FOLLOW, Rows, plain

PAYMENTS = [
    (date(2026, 1, 3), "Bäckerei Müller", Decimal("-12.10")),
    (date(2026, 1, 5), "Salary", Decimal("2500.00")),
    (date(2026, 1, 14), "TOTAL", Decimal("-45.20")),
    (date(2026, 2, 1), "Rent, flat 2", Decimal("-1234.56")),
    (date(2026, 2, 27), "Refund", Decimal("0.30")),
]
TOTAL = sum(amount for _, _, amount in PAYMENTS)


def as_bytes(file):
    return file.encode() if isinstance(file, str) else file


def _call(files, sql, zone="", **options):
    paths = [f"attachments/{number}-file" for number in range(1, len(files) + 1)]
    return [as_bytes(file) for file in files], {"sql": sql, "paths": paths, "zone": zone, "options": options}


def shown(*files, sql="SELECT * FROM t", **options):
    """Returns what the model is shown."""
    data, call = _call(files, sql, **options)
    return queries.show(data, **call).text


def answer(*files, sql="SELECT * FROM t", **options):
    """Returns a query's rows, and what is said of how the files were read."""
    data, call = _call(files, sql, **options)
    notes, _, rows = queries.save(data, **call).text.partition(ROWS_FOLLOW)
    return Rows.from_json(rows), notes


def values(*files, **call):
    return [tuple(row) for row in answer(*files, **call)[0].rows]


def column(cells, name="x", delimiter="\t", **options):
    """Returns a column's values as text, and the notes on it. Another column stands beside it."""
    lines = [f"what{delimiter}{name}", *(f"row{delimiter}{cell}" for cell in cells)]
    rows, notes = answer("\n".join(lines), **options)
    return [plain(value) for value in rows.column(1)], notes


def statement_pdf(pages, header=("Date", "Description", "Debit", "Credit", "Balance"), repeats_header=True):
    """Returns a statement with no rules between its cells. A row that is a text stands alone on its line."""
    pdf = FPDF(unit="pt")
    pdf.set_font("helvetica", size=9)
    for number, rows in enumerate(pages, 1):
        pdf.add_page()
        pdf.text(40, 40, "Example Bank")
        pdf.text(400, 40, "Account 12345678")
        pdf.set_y(110)
        for row in [header, *rows] if repeats_header or number == 1 else rows:
            for cell, width, align in zip(row, (80, 200, 80, 80, 80), "LLRRR", strict=False):
                pdf.cell(width, 14, cell, align=align)
            pdf.ln()
        pdf.text(270, 800, f"Page {number} of {len(pages)}")
    return bytes(pdf.output())


def workbook(build):
    """Returns the xlsx file that `build` makes of an XlsxWriter workbook."""
    import xlsxwriter

    with xlsxwriter.Workbook(file := io.BytesIO(), {"default_date_format": "dd/mm/yyyy"}) as book:
        build(book)
    return file.getvalue()
