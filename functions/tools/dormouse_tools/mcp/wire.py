"""Requests to an MCP server, their errors, and the messages to and from the stdio function."""

from typing import Any, Literal

from pydantic import Field

from dormouse.i18n import tr
from dormouse.identity import Record

MAX_ANSWER_BYTES = 5_000_000  # Within what a Lambda function can return.

Json = dict[str, Any]


def too_large() -> str:
    return tr("its answer is over {limit} MB.", limit=MAX_ANSWER_BYTES // 10**6)


class ServerRequest(Record):
    """One request to a server, with the seconds that it may take."""

    kind: Literal["tools", "call", "resources", "read"]
    subject: str | None = None
    """A tool's name, a resource's URI, or a cursor."""
    arguments: Json = Field(default_factory=dict)
    seconds: int


class ServerError(Exception):
    """A request to a server failed. The message is a sentence about "it", the server, and may quote it."""

    def __init__(self, reason: str, *, is_unsure: bool = False) -> None:
        super().__init__(reason)
        self.is_unsure = is_unsure
        """Whether the request may have reached the server."""


class UnsetVariableError(ServerError):
    """A `${VAR}` in the server's settings has no value that may be used."""


class SignedOutError(ServerError):
    """The server needs the owner to sign in. `challenge` holds the parameters of its refusal."""

    def __init__(self, server: str, challenge: dict[str, str] | None) -> None:
        super().__init__(tr("the owner must sign in, with /connect {name}.", name=server))
        self.challenge = challenge


class StdioRequest(Record):
    """The event of the stdio function: how to start the server, and the request. It is told nothing else."""

    command: str
    args: tuple[str, ...] = Field(repr=False)
    env: dict[str, str] = Field(repr=False)
    start_seconds: int
    start_by: float
    """The time after which the function refuses the request, since its caller could not wait for the answer."""
    question: ServerRequest
    """The request to send to the server."""
    language: str | None = None
    """The language in which to say why it failed."""


class StdioResponse(Record):
    """What the stdio function returns. It is untrusted: the server could have written it itself."""

    answer: Json = Field(default_factory=dict)
    failure: str | None = None
    is_unsure: bool = False
    said: str = ""
    """The end of the server's standard error."""
