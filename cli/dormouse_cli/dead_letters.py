"""The conversations that the agent gave up on, and has not come back to."""

from dormouse import config, inbox, queues, settings
from dormouse.entry import Entry
from dormouse.inbox import Inbox
from dormouse.reminders.changes import Order
from dormouse.table import Table
from dormouse.troubles import DEAD_LETTERS, DeadLetters, Letter
from dormouse_cli.connection import Connection


def outstanding(connection: Connection) -> list[tuple[Letter, list[Entry]]]:
    """Each with the messages that wait."""
    if queues.depth(settings.DEAD_LETTER_QUEUE()).waiting:
        connection.invoke("reminders", Order(kind="sweep").model_dump())
    found = []
    for key, letter in config.read(DeadLetters, DEAD_LETTERS).letters.items():
        last = next(Table("journal").query("#conversation = :key", backwards=True, limit=1, key=key), {})
        waiting = [entry for entry in Inbox(key).waiting() if entry.wakes and entry.received <= letter.at + 1]
        if waiting or ("busy_since" in last and last["at"] <= letter.at):
            found.append((letter, waiting))
    return found


def retry(letter: Letter) -> None:
    inbox.wake(letter.conversation)
