"""Takes an MCP call's nested arguments apart, so that a mail's recipients and subject are found at any depth."""

from collections.abc import Iterator, Mapping
from typing import Any

from dormouse.approvals import argument_names

WRAPPERS = ("message", "email", "mail", "draft", "event", "params", "input", "request", "requestBody", "data")
"""The names of objects that only hold a call's real arguments."""
MAX_DEPTH = 3
MAX_FIELDS = 20


def flattened(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the arguments with each field of an object as one of its own, such as `start.dateTime`.

    If two would get the same name, they stay as they are, so that none hides another.
    """
    fields = list(_fields(arguments, "", 0))
    return dict(fields) if len(dict(fields)) == len(fields) else dict(arguments)


def _fields(values: Mapping[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if argument_names.is_audience(prefix + name) and isinstance(value, list):
            yield prefix + name, [_person(each) for each in value]
        elif argument_names.is_audience(prefix + name):
            yield prefix + name, _person(value)
        elif isinstance(value, dict) and 0 < len(value) <= MAX_FIELDS and depth < MAX_DEPTH:
            is_wrapper = not prefix and name in WRAPPERS
            yield from _fields(value, "" if is_wrapper else f"{prefix}{name}.", depth + 1)
        else:
            yield prefix + name, value


def _person(value: Any, depth: int = 0) -> Any:
    """Returns an object such as `{"email": …, "name": …}` as its texts. Any other value stays as it is."""
    if not isinstance(value, dict) or not value or depth == MAX_DEPTH:
        return value
    parts = [_person(each, depth + 1) for each in value.values()]
    return " ".join(parts) if all(isinstance(each, str) for each in parts) else value
