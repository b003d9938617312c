"""What the dashboard asks of the agent function, which alone knows the tools and reads the journal."""

from typing import Any, Literal

from dormouse.identity import Record

KEPT_SECONDS = 7 * 86_400  # As the bucket keeps `results/`.


class DashboardRequest(Record):
    v: Literal[1] = 1
    inquiry: Literal["tools", "turns", "call"]
    conversation: str = ""
    before: int | None = None
    """Only the journal's steps below this number."""
    id: str = ""
    name: str = ""
    arguments: dict[str, Any] | None = None
    start_by: float = 0
    """After this the call is given up, so it must not begin."""


def result_key(id_: str) -> str:
    return f"results/api/{id_}.json"
