"""Translates the bot's own words, with gettext, into the language of the person who will read them.

Wrap the code that writes for a person in `language`, and each text in `tr`. `make translations` finds the texts.
"""

import gettext
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

ENGLISH = "en"
LANGUAGES = {ENGLISH: "English", "de": "Deutsch", "es": "Español", "ru": "Русский", "zh": "中文"}
"""The languages of the bot's own words, each with its own name for itself."""
TRANSLATED = tuple(code for code in LANGUAGES if code != ENGLISH)
DOMAIN = "dormouse"
LOCALES = Path(__file__).parent / "locales"

_current: ContextVar[str] = ContextVar("language", default=ENGLISH)


def supported(tag: str | None) -> str:
    """Returns the one of `LANGUAGES` that serves a tag such as `de-AT` or `zh-hans`, or else English."""
    base = (tag or "").lower().replace("_", "-").partition("-")[0]
    return base if base in LANGUAGES else ENGLISH


def preferred(accept_language: str) -> str:
    """Returns the first of `LANGUAGES` that a browser's `Accept-Language` header names, or else English."""
    codes = (each.strip().lower().partition(";")[0].partition("-")[0] for each in accept_language.split(","))
    return next((code for code in codes if code in LANGUAGES), ENGLISH)


@contextmanager
def language(tag: str | None) -> Iterator[None]:
    """Makes `tr` write in this language within the block, and in the tasks and `to_thread` calls that it starts."""
    token = _current.set(supported(tag))
    try:
        yield
    finally:
        _current.reset(token)


def current() -> str:
    return _current.get()


def tr(message: str, /, **values: object) -> str:
    """Returns a message in the current language, with its `{placeholders}` filled in."""
    text = _catalog(current()).gettext(message) if message else ""
    return _filled(text, message, values) if values else text


def tr_plural(singular: str, plural: str, count: int, /, **values: object) -> str:
    """Returns the form of a message that fits `count`, which also fills the placeholder `{count}`."""
    text = _catalog(current()).ngettext(singular, plural, count)
    return _filled(text, singular if count == 1 else plural, {"count": count, **values})


def translatable(message: str) -> str:
    """Marks a constant for extraction, and returns it unchanged. Pass it to `tr` where it is shown."""
    return message


def _filled(text: str, english: str, values: dict[str, object]) -> str:
    """Fills in a translation, or the English if the translation's placeholders are wrong."""
    try:
        return text.format(**values)
    except (LookupError, ValueError, AttributeError, TypeError):
        return english.format(**values)


@cache
def _catalog(code: str) -> gettext.NullTranslations:
    """Returns a language's catalogue, or English if its file is missing or damaged."""
    try:
        with (LOCALES / code / "LC_MESSAGES" / f"{DOMAIN}.mo").open("rb") as file:
            return gettext.GNUTranslations(file)
    except (OSError, ValueError, LookupError, struct.error):
        return gettext.NullTranslations()
