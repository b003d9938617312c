"""The name of an imported job. It is the first line of the task's text, and is edited and forgotten with it."""

import re

from dormouse.reminders.record import IMPORTED, IMPORTED_OFF, Reminder
from dormouse.text import shorten

MAX_CHARS = 80
FIRST_LINE = re.compile(rf"(.{{1,{MAX_CHARS}}}):\n\n")


def with_name(name: str, text: str) -> str:
    """Returns a text that begins with the name. It stays as it is if it does already."""
    name = " ".join(name.split())
    if " ".join(text.split()).startswith(name):
        return text
    return f"{shorten(name, MAX_CHARS)}:\n\n{text}"


def name_of(task: Reminder) -> str | None:
    found = FIRST_LINE.match(task.text) if task.origin.startswith((IMPORTED, IMPORTED_OFF)) else None
    return found[1] if found else None
