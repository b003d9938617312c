"""Stores whether one person has agreed to hear from another through the bot."""

import contextlib
from typing import Literal

from dormouse import clock
from dormouse.storage.table import ConflictError, Table, Value

ASKED_SECONDS = 7 * 86_400
"""How long a question stands. After that, the next message asks again."""

Answer = Literal["asked", "yes", "no"]


def of(recipient: int, sender: int) -> Answer | None:
    item = Table("household").get(_key(recipient, sender))
    if item is None or ("expires" in item and item["expires"] <= clock.now()):
        return None
    answer: Answer = item["answer"]
    return answer


def note_asked(recipient: int, sender: int) -> None:
    """Records that the question was sent, unless it has been answered meanwhile."""
    item: dict[str, Value] = {"answer": "asked", "expires": int(clock.now()) + ASKED_SECONDS}
    with contextlib.suppress(ConflictError):
        condition = "attribute_not_exists(#answer) OR #answer = :asked"
        Table("household").put(_key(recipient, sender) | item, condition, asked="asked")


def record(recipient: int, sender: int, answer: Literal["yes", "no"]) -> None:
    Table("household").put(_key(recipient, sender) | {"answer": answer})


def _key(recipient: int, sender: int) -> dict[str, Value]:
    return {"box": f"consent:{recipient}", "id": str(sender)}
