"""Tells a file's type from its content."""

import re
from typing import Literal

from dormouse.formats import text_encoding
from dormouse.formats.pictures import HEIC_BRANDS
from dormouse.tools.wire import ToolError

Kind = Literal["picture", "pdf", "zip", "document", "text"]

# A signature that could also begin a text is matched together with a byte that could not.
PICTURE = (
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a.{0,7}[\0-\x08]|RIFF....WEBP|BM....\0\0\0\0|II[*+]\0|MM\0[*+]"
    rb"|\0\0\x01\0[^\0]\0|\0...ftyp(?:avi[fs]|" + b"|".join(HEIC_BRANDS) + b")"
)
PDF = rb"(?:\xef\xbb\xbf)?\s*%PDF-"
ZIP = (b"PK\x03\x04", b"PK\x05\x06")
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
WORKBOOK_STREAM = b"(?i)" + "Book\0".encode("utf-16-le")
"""The end of the name under which an xls file holds its sheets: Workbook, or Book before Excel 97."""
DOCUMENTS = {OLD_OFFICE: "sheets.xls", rb"\x09[\0\x02\x04\x08][\x04-\x10]\0": "sheets.xls", rb"\s*\{\\rtf": "word.rtf"}
"""The signature of each document that is neither a PDF nor zipped, and the module that reads it."""
HTML_TABLE = r"<table\b[^<>]*+>\s*+<(?:t[rhd]|thead|tbody|col|colgroup|caption|!--)[\s>]"
# Markdown often starts with a tag too. So a fragment must hold a table, and no line that only Markdown has.
# A template is source code, and conversion would drop its logic.
HTML = (
    r"(?!(?s:.*)(?:<\?php|\{%[- ]|<%@))"
    r"\s*+(?:<\?xml[^>]*+>\s*+)?(?><!--(?s:.*?)-->\s*+)*+(?:<(?:!doctype html|html)[\s>]"
    r"|(?!(?s:.*)\n(?:#+ |```|={3,}\r?\n))(?:<(?:head|body|meta)(?:\s[^>]*+)?>(?=(?s:.*)<[/a-z])"
    rf"|(?=<(?:table|div|p|h\d|style|title|link|font|center|span|br?)[\s>/])(?s:.*?){HTML_TABLE}))"
)
# A note may start with "From:" or "Subject:". A mail has, among its headers, one that only programs write.
MAIL = (
    r"\s*+(?:\d++ *+\r?\n|From [^\n]*+\n)?(?:[a-z][!-9;-~]*+:[^\r\n]*+(?>\r\n?|\n)(?:[ \t][^\r\n]*+(?>\r\n?|\n))*+)*?"
    r"(?:MIME-Version:\s*1\.0|(?:Message-ID|Return-Path):\s*<[^>]*> *[\r\n]|Delivered-To:\s*\S+@|DKIM-Signature:"
    r"|ARC-Seal:|X-Mozilla-Status:|X-GM-THRID:|(?-i:Content)-Transfer-Encoding:|Content-Type:\s*multipart/\w+\s*;"
    r"|Received:\s*(?:from|by) [\w-]++[.:][^;]{1,500};\s*\w+,? +\w+ \w+ \d|(?:Subject|From):[^\n]*=\?[\w-]+\?[bq]\?)"
)
MAILBOX = r"From \S+ +\w{3} \w{3} +\d+ \d\d:\d\d[^\n]* \d{4}[^\n]*\n[\w-]+:"
GIT_PATCH = r"From [0-9a-f]{40,64} "
XML_SPREADSHEET = r"\s*(?:<\?[^>]*>\s*)*<(?:\w+:)?Workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet"
HTML_READER, MAIL_READER = "html.html", "mail.mail"
TEXT_FORMATS = {
    r"\s*BEGIN:V(?:CALENDAR|EVENT|TODO)[ \t]*[\r\n]": "organizer.ics",
    r"\s*BEGIN:VCARD[ \t]*[\r\n]": "organizer.vcf",
    XML_SPREADSHEET: "sheets.xml_spreadsheet",
    r"\s*(?:<\?[^>]*>\s*)*<office:document\s[^>]*opendocument\.spreadsheet": "sheets.ods",
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*<office:document\s": "opendocument.opendocument",
    HTML: HTML_READER,
    f"(?!{GIT_PATCH})(?:{MAIL}|{MAILBOX})": MAIL_READER,
}
"""How each format starts that is text but reads better converted, and the module that reads it."""
UNREADABLE = {
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar {0,2}\0": (
        "an archive of a kind that cannot be read. Ask for a zip file, or for the files inside it."
    ),
    rb"OggS\0|ID3[\x02-\x04]|fLaC[\0\x80]|RIFF....WAVE|\xff[\xfb\xf3\xf2\xf1]|\0...ftypM4[AB]": (
        "audio, which this tool cannot read. Audio is transcribed when it is sent to the chat."
    ),
    rb"\0...(?:ftyp|moov)|\x1aE\xdf\xa3|RIFF....AVI ": "a video, which cannot be read. Ask for a screenshot.",
    rb"\x7fELF|MZ.\0|\xcf\xfa\xed\xfe": "a program, which cannot be read.",
    rb"SQLite format 3\0": "an SQLite database, which cannot be read. Ask for a CSV export.",
}


def of(data: bytes) -> Kind:
    """Returns a file's kind, where "text" is whatever is left. Raises for a kind that is known and cannot be read."""
    if re.match(PICTURE, data, re.DOTALL):
        return "picture"
    if data.startswith(ZIP):
        return "zip"
    if data.startswith(OLD_OFFICE) and not re.search(WORKBOOK_STREAM, data):
        raise ToolError(_old_office(data))
    if any(re.match(signature, data) for signature in DOCUMENTS):
        return "document"
    for signature, what in UNREADABLE.items():
        if re.match(signature, data, re.DOTALL):
            raise ToolError(f"The file is {what}")
    # Some servers leave a few lines before the header. A text that only mentions it does not also end as a PDF.
    if re.match(PDF, data) or (b"%PDF-" in data[:1024] and re.search(rb"startxref\s+\d+\s+%%EOF\s*$", data[-99:])):
        return "pdf"
    return "text"


def reader_of(data: bytes) -> str | None:
    """Returns the module that converts a file that is no zip file or PDF, or None for plain text."""
    for signature, module in DOCUMENTS.items():
        if re.match(signature, data):
            return module
    head, _ = text_encoding.decode(data[:4096], "utf-8")
    return next((module for start, module in TEXT_FORMATS.items() if re.match(start, head, re.IGNORECASE)), None)


def _old_office(data: bytes) -> str:
    if "EncryptedPackage".encode("utf-16-le") in data:
        return "The document is encrypted. Ask for a copy with no password."
    return "The file is in an old Office format (.doc, .ppt or .msg). Ask for it as docx, pptx or PDF."
