"""Stores the requests to forget, and the taps that answer them.

A request is in the approvals table, and is the only place that keeps its text. A tap is in the config table, which the
agent cannot write: nothing that the model does can start a removal.
"""

import contextlib
import hashlib
from collections.abc import Sequence
from typing import Literal

from botocore.exceptions import ClientError

from dormouse import clock
from dormouse.forgetting.phrases import Phrases
from dormouse.identity import Caller, Conversation, Record
from dormouse.runtime import aws
from dormouse.storage import config_table
from dormouse.storage.table import ConflictError, Item, Table
from dormouse.text import well_formed

BOX = "forget"
OPEN_SECONDS = 3600
"""How long a preview can be answered."""
KEPT_SECONDS = 14 * 86_400
"""When the table drops a request that nothing has ended."""
MAX_OVERDUE = 5

Choice = Literal["here", "groups", "cancel"]


class ForgetRequest(Record):
    """A person's request that some texts be forgotten. This is a stored format."""

    id: str
    texts: tuple[str, ...]
    conversation: Conversation
    caller: Caller
    marked: bool = False
    """Whether the model made it with outside content in view."""
    message_id: int | None = None
    """The message with the command, if there was one."""


class Tap(Record):
    """The answer to a preview. This is a stored format."""

    choice: Choice | None = None


class EraserWakeUp(Record):
    """The event that tells the eraser to look at a request. It holds no text and no answer."""

    v: Literal[1] = 1
    id: str


def submit(
    origin: str,
    texts: Sequence[str],
    where: Conversation,
    caller: Caller,
    *,
    marked: bool = False,
    message_id: int | None = None,
) -> None:
    """Stores a request, and has its preview sent. Safe to repeat for one `origin`. Raises `UnusableTextError`."""
    Phrases(texts := tuple(map(well_formed, texts)))
    id_ = f"{caller.user_id}:{hashlib.sha256(origin.encode()).hexdigest()[:16]}"
    request = ForgetRequest(
        id=id_, texts=texts, conversation=where.chat, caller=caller, marked=marked, message_id=message_id
    )
    now = int(clock.now())
    item: Item = {**key(id_), "body": request.model_dump_json(), "waiting": now, "expires": now + KEPT_SECONDS}
    with contextlib.suppress(ConflictError):
        Table("approvals").put(item, "attribute_not_exists(#id)")
    wake(id_)


def find_open(id_: str) -> ForgetRequest | None:
    """Returns a request whose preview can still be answered."""
    item = Table("approvals").get(key(id_))
    is_open = item and "body" in item and clock.now() < item.get("open_until", clock.now() + 1)
    return ForgetRequest.model_validate_json(item["body"]) if item and is_open else None


def answer(id_: str, choice: Choice) -> Choice:
    """Stores a tap unless there is one, has it acted on, and returns the choice that counts. Safe to repeat."""
    if (first := choice_for(id_)) is None:
        config_table.write(_tap_id(id_), Tap(choice=choice), lasts=KEPT_SECONDS)
    with contextlib.suppress(ConflictError):
        Table("approvals").update(key(id_), "SET #waiting = :now", "attribute_exists(#body)", now=int(clock.now()))
    wake(id_)
    return first or choice


def choice_for(id_: str) -> Choice | None:
    return config_table.read(Tap, _tap_id(id_)).choice


def overdue() -> list[str]:
    """Returns the ids of the requests that the eraser should have come back to by now."""
    condition, now = "#box = :box AND #waiting <= :now", int(clock.now())
    items = Table("approvals").query(condition, index="waiting", limit=MAX_OVERDUE, box=BOX, now=now)
    return [item["id"] for item in items]


def wake(id_: str) -> None:
    """Starts the eraser. If Lambda has yet to reactivate it, a later sweep does."""
    try:
        aws.start_function("eraser", EraserWakeUp(id=id_).model_dump_json())
    except ClientError as error:
        if not aws.is_not_yet(error):
            raise


def key(id_: str) -> dict[str, str]:
    return {"box": BOX, "id": id_}


def _tap_id(id_: str) -> str:
    return f"forget:{id_}"
