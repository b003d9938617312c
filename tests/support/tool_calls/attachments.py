"""Calls the tools that read attachments and pictures."""

from PIL import Image

from tests.support import documents
from tests.support.model import use


def call_tools(check):
    """Uses every library of the layers, so a deployed function that lacks one fails here."""
    files = {
        "attachments/1-note.txt": ("Завтра встреча в десять часов.".encode("cp1251"), "Завтра встреча"),
        "attachments/2-bill.pdf": (documents.pdf(documents.pdf_page_text("Total 42")), "Total 42"),
        "attachments/3-plan.xlsx": (documents.xlsx({"Plan": [["Rent", 900]]}), "Rent,900"),
    }
    for path, (data, words) in files.items():
        check.put_file(path, data)
        check.call(use("telegram_read_attachment", path=path), words)
    path = "attachments/4-IMG.HEIC"
    check.put_file(path, documents.picture_bytes(Image.new("RGB", (64, 48), "red"), "HEIC"))
    check.call(use("image_info", path=path), "64 x 48")
    check.call(use("image", path=path, question="What colour?"), "Red.", "Red.")
