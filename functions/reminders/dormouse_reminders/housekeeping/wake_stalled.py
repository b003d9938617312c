"""Wakes the conversations and command queues whose inbox holds an entry that has waited too long."""

from dormouse import clock
from dormouse.configuration.access import ACCESS, Access
from dormouse.log import logger
from dormouse.messaging import delays, inbox
from dormouse.messaging.entry import CommandWakeUp, InboxEntry
from dormouse.monitoring import problems
from dormouse.runtime import aws
from dormouse.storage import config_table
from dormouse.storage.table import ConflictError, Table

MAX_NUDGES = 3
"""After this many sweeps, an entry is reported as stalled. It is still woken by every later one."""
MAX_ENTRIES = 100


def run() -> None:
    if not (stalled := inbox.stalled(MAX_ENTRIES)):
        return
    is_paused = bool(config_table.read(Access, ACCESS).paused_at)
    delayed, woken = {each.conversation.key for each in delays.listed()}, set()
    for each in stalled:
        lane = each["lane"]
        is_held = lane in delayed or (is_paused and not lane.startswith("commands:"))
        try:
            # The new time sends it to the back of the index, so that a long backlog hides no other entry.
            item = Table("inbox").update(
                {"lane": lane, "id": each["id"]},
                "SET #since = :now ADD #nudges :more",
                "attribute_exists(#waiting)",
                now=int(clock.now()),
                more=0 if is_held else 1,
            )
        except ConflictError:
            continue
        if not is_held and lane not in woken:
            woken.add(lane)
            _wake(lane, InboxEntry.model_validate_json(item["body"]), item["nudges"])


def _wake(lane: str, entry: InboxEntry, nudges: int) -> None:
    if lane != entry.conversation.key:
        aws.start_function("control", CommandWakeUp(chat_id=entry.conversation.chat_id).model_dump_json())
        return
    inbox.wake(entry.conversation)
    if nudges == MAX_NUDGES and entry.wakes:
        problems.note(entry.conversation, "stalled")
        logger.error("A message has waited for a quarter of an hour", conversation=lane)
