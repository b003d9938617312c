"""The registry of the stand-in's methods. Each is a function whose parameters are the ones that it accepts."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

METHODS: dict[str, Callable[..., Any]] = {}


@dataclass(frozen=True)
class Upload:
    """A file that was sent with a request."""

    name: str
    content_type: str
    data: bytes


def method(function: F) -> F:
    """Registers a Bot API method: `send_message` serves `sendMessage`. Telegram ignores case in a method's name."""
    METHODS[function.__name__.replace("_", "")] = function
    return function
