"""Calls the tools for tables, charts and documents."""

import re

from PIL import Image

from tests.support import documents, forms
from tests.support.model import use

SHEET, FORM, PHOTO = "attachments/11-costs.xlsx", "attachments/12-form.pdf", "attachments/13-IMG.HEIC"


def call_tools(check):
    """Uses every library and font of the layers, so a deployed function that lacks one fails here."""
    check.put_file(SHEET, documents.xlsx({"Costs": [["Item", "Cost"], ["房租", 900.1], ["طعام", 0.2]]}))
    check.put_file(FORM, forms.form())
    check.put_file(PHOTO, documents.picture_bytes(Image.new("RGB", (64, 48), "red"), "HEIC"))
    query = {"sql": "SELECT * FROM t", "files": [SHEET]}
    check.call_in_order(
        (
            use("table_query", sql="SELECT sum(cost), now() > DATE '2020-01-01', now() FROM t", files=[SHEET]),
            "900.30,true",
        ),
        (use("chart", kind="pie", **query), "Sent as message"),
        (use("document_create", filename="a.pdf", content="# `Costs`", **query), "Pages: 1."),
        (use("document_create", filename="a.docx", content="# Costs"), "Saved as"),
        (use("document_create", filename="a.ics", content={"title": "A", "start": "2031-03-04 09:00"}), "Events: 1"),
        (use("pdf_fields", path=FORM), "Full name"),
        (use("pdf_fill", path=FORM, values={"Text1": "王 مريم"}), "Fields filled: 1."),
        (use("pdf_pages", parts=[{"path": FORM}, {"path": PHOTO}]), "Pages: 2."),
    )
    path = re.search(r"exports/\S+", check.call(use("document_create", filename="a.xlsx", content="a\n1"), "Saved as"))[
        0
    ]
    check.call(use("telegram_send_document", path=path), "Sent as")
