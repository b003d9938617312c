"""Orders the reminders that are due at once, and groups those that are to share a message."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from dormouse.identity import Conversation, Role
from dormouse.reminders.record import Reminder
from dormouse.text import utf16_length

MAX_SINGLE = 10
"""If a chat is due more plain reminders than this, they come as lists. Telegram allows about a message a second."""
MAX_IN_A_LIST = 25
LIST_UNITS = 4000
LINE_UNITS = 100
"""The room for what is added to a reminder's text, such as when it was due."""


def of(reminders: Sequence[Reminder]) -> list[list[Reminder]]:
    """Returns the batches in the order to carry them out: the chats take turns, and the owner's go first."""
    by_chat: defaultdict[Conversation, list[Reminder]] = defaultdict(list)
    for reminder in sorted(reminders, key=lambda each: (each.creator.role is not Role.OWNER, each.due, each.id)):
        by_chat[reminder.conversation].append(reminder)
    rounds = zip_longest(*map(_of_chat, by_chat.values()))
    return [batch for batch in chain.from_iterable(rounds) if batch]


def _of_chat(reminders: list[Reminder]) -> Iterator[list[Reminder]]:
    plain = list(filter(_can_share_a_message, reminders))
    if len(plain) <= MAX_SINGLE:
        yield from ([each] for each in reminders)
        return
    yield from ([each] for each in reminders if not _can_share_a_message(each))
    batch: list[Reminder] = []
    room = LIST_UNITS
    for reminder in plain:
        size = utf16_length(reminder.text) + LINE_UNITS
        if batch and (size > room or len(batch) == MAX_IN_A_LIST):
            yield batch
            batch, room = [], LIST_UNITS
        batch.append(reminder)
        room -= size
    yield batch


def _can_share_a_message(reminder: Reminder) -> bool:
    return reminder.mode == "message" and not reminder.meetings and not reminder.sender
