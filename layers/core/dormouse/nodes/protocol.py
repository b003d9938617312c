"""The messages between a node and the stack. Nodes are upgraded apart from it, so add fields only with defaults."""

from typing import Annotated, Literal

from pydantic import Field

from dormouse.identity import Record

MAX_FILE_BYTES = 20 * 2**20
MAX_SECONDS = 120

Action = Literal["run", "list_files", "read_file", "write_file", "screenshot", "camera", "location"]


class NodeCommand(Record):
    """An action for a node to carry out, with its arguments and time limit."""

    action: str
    """An `Action`, or one of a later release, which a node refuses as it does any that it does not offer."""
    command: str = ""
    path: str = ""
    content: str = ""
    seconds: int


class NodeResult(Record):
    """The result of a command, as the node uploads it."""

    v: Literal[1] = 1
    text: str = ""
    is_error: bool = False
    data: str | None = None
    """A file or a picture, as base64."""


class PairingResponse(Record):
    """The name and token that a node gets when it pairs."""

    v: Literal[1] = 1
    name: str
    token: str


class CheckIn(Record):
    """A node's request for work, which says what actions it offers and whether it is going offline."""

    v: Literal[1] = 1
    offers: tuple[Annotated[str, Field(pattern=r"^[a-z_]{1,30}$")], ...] = Field(default=(), max_length=30)
    is_leaving: bool = False


class NodeJob(Record):
    """A command as a node is given it, with its deadline and the URL to upload the result to."""

    order: NodeCommand
    begin_within: float
    """The seconds within which it must begin, counted from when the node began to check in.

    No two clocks need to agree.
    """
    answer_url: str


class QueuePoll(Record):
    """A signed long poll of the node's queue, which the node may send again and again for `lasts` seconds."""

    url: str
    headers: dict[str, str]
    body: str
    lasts: int


class CheckInResponse(Record):
    """The response to a check-in: the node's jobs, and the queue poll with which to wait for more."""

    v: Literal[1] = 1
    jobs: tuple[NodeJob, ...] = ()
    bell: QueuePoll | None = None
