"""Turns bytes into text. chardet tells the encoding, and nothing else in Dormouse guesses one."""

import re

MARK = "\ufeff"
"""The byte order mark."""
UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
CODE_PAGES = (
    *(f"cp{number}" for number in (866, 874, 932, 949, *range(1250, 1258))),
    *("big5hkscs", "euc_jis_2004", "gb18030", "iso2022_jp_2", "koi8-r"),
)
"""Those in which programs still save text. With all that chardet knows, a short file is often taken for a rare one."""
DOS_CODE_PAGES = (
    *(f"cp{number}" for number in (737, 850, 852, 857, 862, 866, 874, 932, 949, 1252)),
    "big5hkscs",
    "gb18030",
)
"""Those in which Windows names the files in a zip archive."""
WITH_MARK = {"utf-8-sig": ("utf-8",), "utf-16": ("utf-16-le", "utf-16-be"), "utf-32": ("utf-32-le", "utf-32-be")}
"""For each codec that removes the mark, those that keep it."""
# chardet judges by the first 16 kB, so it is not shown the middle of a long run of ASCII.
LONG_ASCII = re.compile(rb"(?<![\t\n\r -~])((?:[\t\n\r -~]{4}){16})(?:[\t\n\r -~]{4})++")
EXAMINED_BYTES = 2**18
"""More than chardet looks at, so that the rest of a large file need not be shortened."""


def decode(
    data: bytes, declared: str = "", errors: str = "replace", code_pages: tuple[str, ...] = CODE_PAGES
) -> tuple[str, str]:
    """Returns the text, without a byte order mark, and the name of its codec.

    `declared` is the charset that the data is said to be in. Only a mark, or valid Unicode, overrules it.
    """
    import chardet

    codec, start = _codec_of(declared), LONG_ASCII.sub(rb"\1", data[: 2**20])
    detected = chardet.detect(
        start if len(start) > EXAMINED_BYTES or len(data) <= 2**20 else LONG_ASCII.sub(rb"\1", data),
        include_encodings=UNICODE if codec else UNICODE + code_pages,
        no_match_encoding="ascii",
        compat_names=False,
    )["encoding"]
    encoding = detected if detected and detected != "ascii" else codec or "utf-8"
    text = data.decode(encoding, errors)
    return text, "utf-8" if encoding in CODE_PAGES and text.isascii() else encoding


def decode_exactly(data: bytes, declared: str = "") -> tuple[str, str]:
    """Returns the text with any byte order mark, and the codec that makes the same bytes of it again.

    Raises `UnicodeError` if there is none.
    """
    text, encoding = decode(data, declared, "strict")
    text = MARK + text if encoding in WITH_MARK else text
    for codec in WITH_MARK.get(encoding, (encoding,)):
        if text.encode(codec) == data:
            return text, codec
    raise UnicodeError(f"{encoding} has several codes for one of the text's characters")


def _codec_of(charset: str) -> str | None:
    """Returns the codec that a browser uses for a charset's name, such as cp1252 for Latin-1, or None."""
    import webencodings

    found = webencodings.lookup(charset)
    if not found or found.name in ("utf-16le", "utf-16be", "replacement", "x-user-defined"):
        return None
    return "gb18030" if found.name == "gbk" else str(found.codec_info.name)
