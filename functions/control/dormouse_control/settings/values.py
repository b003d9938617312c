"""Parses settings' values as people write them. Each function raises `UsageError` for what it cannot take."""

import re
from collections.abc import Mapping
from typing import TypeVar

from dormouse.configuration.preferences import MINUTES_A_DAY
from dormouse.credentials.redaction import MARK, redact
from dormouse.formats import language_names
from dormouse.i18n import tr
from dormouse_control.command_io import UsageError

V = TypeVar("V")

MAX_NAME = 40
DEFAULT = ("default", "reset", "none", "auto", "automatic")
TIME = r"noon|midnight|[0-9]{1,2}(?:[:.h][0-5][0-9])? ?(?:[ap]\.?m\.?|h|uhr)?"
HOURS = re.compile(rf"(?:from |between )?({TIME}) ?(?:[-\u2013\u2014 ]|to|until|till|and) ?({TIME})")
VERBOSITY = {
    0: "0 off none silent quiet minimal low less typing",
    1: "1 on default normal medium",
    2: "2 verbose high more full all everything debug",
}
ANSWER_LENGTHS = {
    "short": "short shorter brief concise terse",
    None: "normal default medium usual",
    "detailed": "detailed long longer thorough verbose",
}
SWITCH = {True: "on true yes default", False: "off false no"}


def quiet_hours(text: str) -> tuple[int, int] | None:
    """Returns the start and end of hours such as `22:00-07:30` or `10pm to 7am` in minutes, or None for `off`."""
    words = " ".join(text.lower().split())
    if words in ("off", "never", *DEFAULT):
        return None
    if found := HOURS.fullmatch(words):
        start, end = time_of_day(found[1]), time_of_day(found[2])
        if start is not None and end is not None and start != end:
            return _meant_start(found[1], found[2], start, end), end
    raise UsageError(tr("Send /quiet 22:00-07:30, or /quiet off."))


def time_of_day(text: str) -> int | None:
    """Returns the minutes after midnight of a time such as `7`, `19:30` or `7:30 pm`, or None if it is no time."""
    if not re.fullmatch(TIME, text):
        return None
    if text in ("midnight", "noon"):
        return 0 if text == "midnight" else 720
    hour, minute, *_ = [*map(int, re.findall("[0-9]+", text)), 0]
    if "m" not in text:
        return (hour * 60 + minute) % MINUTES_A_DAY if hour <= 24 else None
    return (hour % 12 + (12 if "p" in text else 0)) * 60 + minute if 1 <= hour <= 12 else None


def _meant_start(start_text: str, end_text: str, start: int, end: int) -> int:
    """Returns the start of hours such as `10-7` or `1-3pm`: of the two that it can be, the nearer before the end."""
    is_overnight = (start_text + end_text).replace(" ", "").isdigit() and end < start
    if not (is_overnight or "m" in end_text) or not re.fullmatch(r"(?:[1-9]|1[0-2])(?:[:.][0-9]{2})? ?", start_text):
        return start
    return min(start % 720, start % 720 + 720, key=lambda each: (end - each - 1) % MINUTES_A_DAY)


def language(text: str) -> str | None:
    """Returns a language's tag, or None for that of the person's app."""
    if text.strip().lower() in ("app", "telegram", "off", *DEFAULT):
        return None
    if tag := language_names.find_tag(text):
        return tag
    raise UsageError(tr("I do not know that language by name. Give its code, such as fr or pt-BR, or auto."))


def name(text: str) -> str | None:
    """Returns what to call a person, or None for their name in Telegram."""
    words = " ".join(text.split())
    if words.lower() in DEFAULT:
        return None
    if not 0 < len(words) <= MAX_NAME or MARK in redact(words):
        raise UsageError(tr("A name has 1 to {limit} characters, and holds no key or token.", limit=MAX_NAME))
    return words


def one_of(choices: Mapping[V, str], text: str, problem: str) -> V:
    """Returns the value among whose words the text is."""
    for value, words in choices.items():
        if text.strip().lower() in words.split():
            return value
    raise UsageError(problem)
