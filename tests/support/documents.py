"""Builds pictures, PDFs, Word files and workbooks for tests."""

import hashlib
import io
import zipfile

import openpyxl
import pillow_heif

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
SCAN = b"q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /RGB /F /AHx ID FF0000> EI Q "
"""The content of a PDF page that is one red picture."""
PASSWORD_PAD = bytes.fromhex("28BF4E5E4E758A4164004E56FFFA01082E2E00B6D0683E802F0CA9FE6453697A")


def picture_bytes(picture, kind, **options):
    """Returns a picture's bytes in this format."""
    file = io.BytesIO()
    if kind == "HEIC":
        pillow_heif.from_pillow(picture).save(file, **options)
    else:
        picture.save(file, kind, **options)
    return file.getvalue()


def pdf_page_text(*lines):
    """Returns the content of a PDF page that shows these lines."""
    return b"BT /F 9 Tf 11 TL 40 760 Td " + b"".join(b"(%s) ' " % line.encode() for line in lines) + b"ET "


def pdf(*contents, password=None, page=b"", stream=b"", catalogue=b""):
    """Returns a PDF with a page for each of `contents`.

    With `password`, it is encrypted; an empty one leaves only the owner's. `page`, `stream` and `catalogue` are added
    to those dictionaries.
    """
    font = b"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = b" ".join(b"%d 0 R" % (3 + 2 * index) for index in range(len(contents)))
    objects = [b"<</Type/Catalog/Pages 2 0 R%s>>" % catalogue]
    objects.append(b"<</Type/Pages/Kids[%s]/Count %d/MediaBox[0 0 612 792]>>" % (kids, len(contents)))
    trailer = b""
    if password is not None:
        owner = bytes(range(32))
        key = hashlib.md5((password + PASSWORD_PAD)[:32] + owner + b"\xc0\xff\xff\xff" + b"id").digest()[:5]
        entries = owner.hex().encode(), _rc4(key, PASSWORD_PAD).hex().encode()
        trailer = b"/ID[(id)(id)]/Encrypt<</Filter/Standard/V 1/R 2/P -64/O<%s>/U<%s>>>" % entries
    for content in contents:
        number = len(objects) + 2
        if password is not None:
            content = _rc4(hashlib.md5(key + number.to_bytes(5, "little")).digest()[:10], content)
        objects.append(b"<</Type/Page/Parent 2 0 R/Contents %d 0 R%s%s>>" % (number, font, page))
        objects.append(b"<</Length %d%s>>stream\n%s\nendstream" % (len(content), stream, content))
    body, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, thing in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, thing)
    end = b"trailer<</Size %d/Root 1 0 R%s>>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, trailer, len(body))
    return body + table + end


def _rc4(key, data):
    box, j = list(range(256)), 0
    for i in range(256):
        j = (j + box[i] + key[i % len(key)]) % 256
        box[i], box[j] = box[j], box[i]
    out, j = bytearray(), 0
    for count, byte in enumerate(data, 1):
        i = count % 256
        j = (j + box[i]) % 256
        box[i], box[j] = box[j], box[i]
        out.append(byte ^ box[(box[i] + box[j]) % 256])
    return bytes(out)


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def docx(body, **parts):
    """Returns a Word file with this body. `parts` are its other XML parts, by name."""
    members = {
        f"word/{name}.xml": f'<w:{name} xmlns:w="{WORD}" xmlns:mc="urn:mc">{xml}</w:{name}>'
        for name, xml in {"document": f"<w:body>{body}</w:body>", **parts}.items()
    }
    return zipped(members)


def xlsx(sheets, edit=lambda xml: xml):
    """Returns a workbook, given the rows of each sheet by its title.

    A cell is a value, or a value and its number format. `edit` rewrites each sheet's XML.
    """
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row, cells in enumerate(rows, 1):
            for column, cell in enumerate(cells, 1):
                if isinstance(cell, tuple):
                    sheet.cell(row, column, cell[0]).number_format = cell[1]
                else:
                    sheet.cell(row, column, cell)
    workbook.save(file)
    archive = zipfile.ZipFile(file)
    members = {name: archive.read(name).decode() for name in archive.namelist()}
    return zipped({name: edit(xml) if "worksheets/" in name else xml for name, xml in members.items()})
