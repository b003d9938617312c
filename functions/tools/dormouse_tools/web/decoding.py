"""Decodes an HTTP response's body as text."""

import codecs
import re
from contextlib import suppress

from dormouse.network.client import Reply
from dormouse.reading import plain_text

DECLARED_CHARSET = re.compile(
    rb"""(?:<meta[^>]{0,200}?charset|<\?xml[^>]{0,60}?encoding)\s*=\s*["']?\s*([\w:.-]+)""", re.I
)
BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# Browsers read each of these labels as a wider encoding, and pages count on it.
WIDER_ENCODINGS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "tis-620": "cp874",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "big5": "big5hkscs",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
NOT_CHARSETS = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined", "utf-7")


def text_of(reply: Reply, limit: int) -> str:
    """Decodes the first `limit` bytes by the declared charset, or else by a guess. Raises for binary data."""
    data = reply.body[:limit]
    if not data.strip():
        return ""
    in_header = re.search(r"charset\s*=\s*[\"']?([\w:.-]+)", reply.headers.get("Content-Type", ""), re.I)
    in_body = DECLARED_CHARSET.search(data[:4096])
    labels = filter(None, (in_header and in_header[1], in_body and in_body[1].decode()))
    for label in () if data.startswith(BYTE_ORDER_MARKS) else labels:
        with suppress(LookupError, UnicodeError):  # If the bytes do not fit the label, the encoding is guessed.
            name = codecs.lookup(re.sub(r"(?i)^x-|(?<=8859-8)-i$", "", label)).name
            if name.startswith(("utf-16", "utf-32")) and b"\0" in data:
                return data.decode(name, "replace")
            if name not in NOT_CHARSETS and not name.startswith("utf") and not _is_non_ascii_utf8(data):
                data[:1].decode(name, "replace")  # Refuses a codec that is not for text, such as zlib.
                return codecs.getincrementaldecoder(WIDER_ENCODINGS.get(name, name))().decode(data)
    return plain_text.decode(data)[0]


def _is_non_ascii_utf8(data: bytes) -> bool:
    """Returns whether the data is valid UTF-8 with characters beyond ASCII.

    That overrules a label: servers add a default one of Latin-1 to anything, and legacy text is almost never valid
    UTF-8.
    """
    try:
        return not codecs.getincrementaldecoder("utf-8")().decode(data).isascii()
    except UnicodeError:
        return False
