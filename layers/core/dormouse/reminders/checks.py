"""A task's check, which decides with no model whether an occurrence needs one. These are stored formats."""

import json
from typing import Annotated, Any

from pydantic import ConfigDict, Field, ValidationError

from dormouse import clock
from dormouse.formats import field_errors
from dormouse.identity import Record
from dormouse.text import shorten
from dormouse.tools.wire import ToolError

FOLDER = "checks/"
"""Where among a chat's files the results are kept."""
MAX_CHARS = 10_000
EXAMPLE = '{"tool": "web_fetch", "arguments": {"url": "https://example.org"}}'


class Check(Record):
    """A read-only tool call whose result is compared with the last."""

    model_config = ConfigDict(extra="forbid")

    tool: str = Field(min_length=1, max_length=200)
    arguments: dict[str, Any] = Field(default_factory=dict)
    ignore: tuple[Annotated[str, Field(pattern=r"\S", max_length=200)], ...] = Field(default=(), max_length=20)
    """Texts that keep a line of the result out of the comparison."""


class CheckState(Record):
    """What a task's check has seen so far."""

    id: int = Field(default_factory=lambda: int(clock.now() * 1000))
    """When the comparing began, in milliseconds. A run that began under another id changes nothing here."""
    fingerprint: str = ""
    """A hash of the last result, or "" until there is a baseline. It outlasts the result's file."""
    taken_at: int = 0
    """When the last result was taken, in milliseconds. It names that file."""
    written_at: float = 0
    """When the file was last written."""
    checked_at: float = 0
    ended: int = 0
    """The last occurrence that ended with no model, and so has no record among the runs."""
    failures: int = 0
    """How many checks in a row have failed."""
    is_told: bool = False
    """Whether the chat knows of these failures."""
    told_of: int = 0
    """The occurrence of which the chat last got a notice."""
    told_at: float = 0
    """When it was last told of a failure."""


def parse(given: dict[str, Any]) -> Check:
    """Returns the check that an argument describes, or raises a `ToolError`."""
    if len(json.dumps(given, ensure_ascii=False)) > MAX_CHARS:
        raise ToolError(f"check: it can have {MAX_CHARS:,} characters at most.")
    try:
        return Check.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        place = shorten(".".join(map(str, problem["loc"])), 80)
        raise ToolError(f"check.{place}: {field_errors.in_words(problem)}. Write it as {EXAMPLE}.") from None


def path_of(task_id: int, taken_at: int | None = None) -> str:
    """Returns the path of a result among the chat's files. With no time, it returns the prefix of all the task's."""
    return f"{FOLDER}{task_id}-" + ("" if taken_at is None else f"{taken_at}.txt")
