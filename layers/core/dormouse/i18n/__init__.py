"""Translates the bot's own words, with gettext, into the language of the person who will read them.

Wrap the code that writes for a person in `language`, and each text in `tr`. `make translations` finds the texts.
"""

import gettext
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

ENGLISH = "en"
LANGUAGES = {ENGLISH: "English", "de": "Deutsch", "es": "Español", "ru": "Русский", "zh": "中文"}
"""The languages of the bot's own words, each with its own name for itself."""
TRANSLATED = tuple(code for code in LANGUAGES if code != ENGLISH)

_current: ContextVar[str] = ContextVar("language", default=ENGLISH)


def supported(tag: str | None) -> str:
    """Returns the one of `LANGUAGES` that serves a tag such as `de-AT` or `zh-hans`, or else English."""
    base = (tag or "").lower().replace("_", "-").partition("-")[0]
    return base if base in LANGUAGES else ENGLISH


@contextmanager
def language(tag: str | None) -> Iterator[None]:
    """Makes `tr` write in this language within the block."""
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
    return text.format(**values) if values else text


def tr_plural(singular: str, plural: str, count: int, /, **values: object) -> str:
    """Returns the form of a message that fits `count`, which also fills the placeholder `{count}`."""
    return _catalog(current()).ngettext(singular, plural, count).format(count=count, **values)


def translatable(message: str) -> str:
    """Marks a constant for extraction, and returns it unchanged. Pass it to `tr` where it is shown."""
    return message


@cache
def _catalog(code: str) -> gettext.NullTranslations:
    return gettext.translation("dormouse", Path(__file__).parent / "locales", [code], fallback=True)
