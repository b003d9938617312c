"""Finds and retries the conversations that the agent gave up on, and has not come back to."""

from dormouse.messaging import inbox
from dormouse.messaging.entry import InboxEntry
from dormouse.messaging.inbox import Inbox
from dormouse.monitoring import queue_depth
from dormouse.monitoring.problems import DEAD_LETTERS, DeadLetter, DeadLetters
from dormouse.reminders.changes import ScheduleRequest
from dormouse.runtime import env_vars
from dormouse.storage import config_table
from dormouse.storage.table import Table
from dormouse_cli.connection import Connection


def outstanding(connection: Connection) -> list[tuple[DeadLetter, list[InboxEntry]]]:
    """Returns each dead letter whose conversation is still stuck, with the messages that wait in it."""
    if queue_depth.depth(env_vars.DEAD_LETTER_QUEUE()).waiting:
        connection.invoke("reminders", ScheduleRequest(kind="sweep").model_dump())
    found = []
    for key, letter in config_table.read(DeadLetters, DEAD_LETTERS).letters.items():
        last = next(Table("journal").query("#conversation = :key", backwards=True, limit=1, key=key), {})
        waiting = [entry for entry in Inbox(key).waiting() if entry.wakes and entry.received <= letter.at + 1]
        if waiting or ("busy_since" in last and last["at"] <= letter.at):
            found.append((letter, waiting))
    return found


def retry(letter: DeadLetter) -> None:
    inbox.wake(letter.conversation)
