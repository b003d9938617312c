"""Small functions that measure, repair and shorten text."""

import re


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def well_formed(text: str) -> str:
    """Replaces lone surrogates, which JSON can carry but no service accepts."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def has_words(text: str, part: str) -> bool:
    """Returns whether a text has a part as whole words. In Chinese, Japanese and Thai, any run of characters counts."""
    letter = r"[^\W\u0e00-\u0eff\u3040-\u9fff]"
    start, end = (bool(re.fullmatch(letter, edge)) for edge in (part[:1], part[-1:]))
    pattern = (f"(?<!{letter})" if start else "") + re.escape(part) + (f"(?!{letter})" if end else "")
    return re.search(pattern, text) is not None


def duration(seconds: float) -> str:
    """Formats a length of time in whole seconds, minutes or hours, in English. People get `i18n.times.duration`."""
    whole = max(round(seconds), 0)
    if whole < 120:
        return f"{whole} s"
    if whole < 7200:
        return f"{whole // 60} min"
    return f"{whole // 3600} h"
