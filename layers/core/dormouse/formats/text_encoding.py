"""Turns bytes into text."""


def decode(data: bytes) -> tuple[str, str]:
    """Returns the text, without a byte order mark, and the name of the encoding that was detected."""
    import chardet

    encoding = chardet.detect(data, prefer_superset=True)["encoding"] or "utf-8"
    return data.decode(encoding, "replace"), encoding
