"""The requests that the dashboard sends to the agent function, which alone knows the tools and reads the journal."""

from typing import Any, Literal

from dormouse.identity import Record

KEPT_SECONDS = 7 * 86_400  # As the bucket keeps `results/`.


class DashboardRequest(Record):
    """A request to list the tools, list a conversation's turns, or call a tool."""

    v: Literal[1] = 1
    inquiry: Literal["tools", "turns", "call"]
    conversation: str = ""
    before: int | None = None
    """A step's number. Only the journal's steps below it are read."""
    id: str = ""
    name: str = ""
    arguments: dict[str, Any] | None = None
    start_by: float = 0
    """The time after which the call is given up, and so must not begin."""


def result_key(id_: str) -> str:
    """Returns the bucket key of a call's result."""
    return f"results/api/{id_}.json"
