"""One question to a server, and what can come of it. Between our functions too."""

from typing import Any, Literal

from pydantic import Field

from dormouse.identity import Record

MAX_ANSWER_BYTES = 5_000_000  # What a function can return.
TOO_LARGE = f"its answer is over {MAX_ANSWER_BYTES // 10**6} MB."

Json = dict[str, Any]


class ServerRequest(Record):
    kind: Literal["tools", "call", "resources", "read"]
    subject: str | None = None
    """A tool's name, a resource's URI, or a cursor."""
    arguments: Json = Field(default_factory=dict)
    seconds: int


class ServerError(Exception):
    """The message is a sentence about "it", the server, and may quote it."""

    def __init__(self, reason: str, *, is_unsure: bool = False) -> None:
        super().__init__(reason)
        self.is_unsure = is_unsure
        """The question may have reached it."""


class UnsetError(ServerError):
    pass


class SignedOutError(ServerError):
    def __init__(self, server: str, challenge: dict[str, str] | None) -> None:
        super().__init__(f"the owner must sign in, with /connect {server}.")
        self.challenge = challenge


class StdioRequest(Record):
    """All that the stdio function is told."""

    command: str
    args: tuple[str, ...] = Field(repr=False)
    env: dict[str, str] = Field(repr=False)
    start_seconds: int
    start_by: float
    question: ServerRequest


class StdioResponse(Record):
    """The server could have written this itself."""

    answer: Json = Field(default_factory=dict)
    failure: str | None = None
    is_unsure: bool = False
    said: str = ""
    """The end of its standard error."""
