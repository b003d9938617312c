"""Gives extra search words for numbers and codes, which people group and join in different ways."""

import re

LAST_DIGITS = 7
"""How many digits stand for a long number. A phone number has these with or without its country's code."""
DIGIT = re.compile(r"[0-9]")
LONG_NUMBER = re.compile(rf"[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}\b|([0-9](?:[ ()/-]{{0,2}}[0-9]){{{LAST_DIGITS - 1},}})")
"""Matches a date, which is passed over, or a long number in its group."""
THOUSANDS = re.compile(r"(?<![0-9.,'])[1-9][0-9]{0,2}(?:[.,' ][0-9]{3}){1,3}(?![0-9])")
CODE = re.compile(r"\b([a-z]{2,20})([0-9]{1,20})\b")
HYPHENED = re.compile(r"\b([a-z]{1,2})-([a-z]{2,20})\b")


def joined(text: str) -> list[str]:
    """Returns the words that a text in lower case would have if it were written without separators.

    They are 1250 for "1,250", email for "e-mail", and the last digits of a long number.
    """
    found = ["".join(parts) for parts in HYPHENED.findall(text)] if "-" in text else []
    if DIGIT.search(text):
        found += [_digits(number)[-LAST_DIGITS:] for number in LONG_NUMBER.findall(text) if number]
        found += map(_digits, THOUSANDS.findall(text))
    return found


def parts_of_codes(text: str) -> list[str]:
    """Returns lh and 1234 for "lh1234". A query has no such words, or it would find every other code with "lh"."""
    return [part for parts in CODE.findall(text) for part in parts] if DIGIT.search(text) else []


def _digits(number: str) -> str:
    return "".join(DIGIT.findall(number))
