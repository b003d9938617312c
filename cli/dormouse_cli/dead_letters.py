"""Finds and retries the conversations whose work is held up: by crashes, a stalled queue, an outage or a cap."""

from dataclasses import dataclass

from dormouse.identity import Conversation
from dormouse.messaging import delays, inbox
from dormouse.messaging.delays import Delay
from dormouse.messaging.entry import InboxEntry
from dormouse.messaging.inbox import Inbox
from dormouse.monitoring import last_step, queue_depth
from dormouse.monitoring.problems import DEAD_LETTERS, DeadLetters
from dormouse.reminders.changes import ScheduleRequest
from dormouse.runtime import env_vars
from dormouse.storage import config_table
from dormouse_cli.connection import Connection


@dataclass(frozen=True)
class HeldUp:
    """A conversation whose work is held up, with the messages that wait in it."""

    conversation: Conversation
    at: int
    cause: str
    """`crashed` or `stalled` for a dead letter, and otherwise `delayed`."""
    reason: str
    waiting: list[InboxEntry]
    delay: Delay | None = None


def outstanding(connection: Connection) -> list[HeldUp]:
    """Returns every delay, and each dead letter whose conversation is still stuck."""
    if queue_depth.depth(env_vars.DEAD_LETTER_QUEUE()).waiting:
        connection.invoke("reminders", ScheduleRequest(kind="collect").model_dump())
    found = {}
    for key, letter in config_table.read(DeadLetters, DEAD_LETTERS).letters.items():
        last = last_step.of(key)
        waiting = [entry for entry in _waiting(key) if entry.received <= letter.at + 1]
        if waiting or ("busy_since" in last and last["at"] <= letter.at):
            found[key] = HeldUp(letter.conversation, letter.at, letter.cause, "", waiting)
    for delay in delays.listed():
        key, cause = delay.conversation.key, "crashed" if delay.cause == "crash" else "delayed"
        found[key] = HeldUp(delay.conversation, delay.since, cause, delay.reason, _waiting(key), delay)
    return list(found.values())


def retry(held: HeldUp) -> None:
    inbox.wake(held.conversation, after=held.delay.cause if held.delay else None)


def _waiting(key: str) -> list[InboxEntry]:
    return [entry for entry in Inbox(key).waiting() if entry.wakes]
