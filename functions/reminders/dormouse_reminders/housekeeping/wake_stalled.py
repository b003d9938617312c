"""Wakes the conversations and command queues whose inbox holds an entry that has waited too long."""

from dormouse import clock
from dormouse.configuration.access import ACCESS, Access
from dormouse.log import logger
from dormouse.messaging import inbox
from dormouse.messaging.entry import CommandWakeUp, InboxEntry
from dormouse.monitoring import problems
from dormouse.runtime import aws
from dormouse.storage import config_table
from dormouse.storage.table import ConflictError, Table

MAX_NUDGES = 3
"""How many sweeps send a wake-up for one entry. After that, it waits for the person's next message."""
MAX_ENTRIES = 100


def run() -> None:
    table, now, woken = Table("inbox"), int(clock.now()), set()
    stalled = inbox.stalled(MAX_ENTRIES)
    if not stalled or config_table.read(Access, ACCESS).paused_at:
        return
    for each in stalled:
        key = {"lane": each["lane"], "id": each["id"]}
        try:
            item = table.update(key, "SET #since = :now ADD #nudges :one", "attribute_exists(#waiting)", now=now, one=1)
        except ConflictError:
            continue
        if item["lane"] not in woken:
            woken.add(item["lane"])
            conversation = InboxEntry.model_validate_json(item["body"]).conversation
            if item["lane"] == conversation.key:
                inbox.wake(conversation)
            else:
                aws.start_function("control", CommandWakeUp(chat_id=conversation.chat_id).model_dump_json())
        if item["nudges"] >= MAX_NUDGES:
            table.update(key, "REMOVE #watch")
            if (entry := InboxEntry.model_validate_json(item["body"])).wakes and item["lane"] == entry.conversation.key:
                problems.note(entry.conversation, "stalled")
                logger.error("A message has waited for a quarter of an hour", conversation=item["lane"])
