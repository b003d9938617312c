"""Decodes text whose format names its charset, as HTML and mail do, not always truly."""

from dormouse.formats import text_encoding

MAX_DAMAGE = 0.1
"""The share of the characters beyond ASCII that may be undecodable. With more, the label is taken to be wrong."""


def decode(data: bytes, charset: str) -> str:
    text, _ = text_encoding.decode(data, charset)
    beyond_ascii = len(text) - len(text.encode("ascii", "ignore"))
    damaged = text.count("\ufffd") - data.count("\ufffd".encode())
    return text_encoding.decode(data)[0] if charset and damaged > beyond_ascii * MAX_DAMAGE else text
