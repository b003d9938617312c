"""Stores when a paused conversation is to be woken, to renew its prompt cache or to compact once that has expired.

A check is one item in a lane of the inbox table. Losing one costs only what the renewal would have saved.
"""

import contextlib
import math
from typing import NamedTuple

from dormouse import clock
from dormouse.identity import Conversation
from dormouse.storage.table import ConflictError, Table

LANE = "cache-checks"
KEPT_SECONDS = 86_400


class CacheCheck(NamedTuple):
    """A conversation, and the time from which the sweep is to wake it."""

    due: int
    conversation: Conversation


def plan(conversation: Conversation, at: float) -> None:
    """Stores a conversation's next check, in place of any earlier one."""
    due, whose = math.ceil(at), conversation.model_dump_json()
    Table("inbox").put({**_key(conversation), "due": due, "conversation": whose, "expires": due + KEPT_SECONDS})


def listed_due() -> list[CacheCheck]:
    """Returns the checks whose time has come, the earliest first."""
    items = Table("inbox").query("#lane = :lane", lane=LANE)
    due = sorted((item for item in items if item.get("due", math.inf) <= clock.now()), key=lambda item: item["due"])
    return [CacheCheck(item["due"], Conversation.model_validate_json(item["conversation"])) for item in due]


def mark_done(check: CacheCheck) -> None:
    """Ends a check, unless the conversation has planned another meanwhile."""
    with contextlib.suppress(ConflictError):
        Table("inbox").update(_key(check.conversation), "REMOVE #due", "#due = :due", due=check.due)


def _key(conversation: Conversation) -> dict[str, str]:
    return {"lane": LANE, "id": conversation.key}
