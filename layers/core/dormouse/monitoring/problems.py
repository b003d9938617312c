"""What the sweep has found wrong, kept for the owner's commands. These are stored formats."""

from typing import Literal

from pydantic import Field

from dormouse import clock
from dormouse.identity import Conversation, Record
from dormouse.storage import config_table

DEAD_LETTERS = "dead-letters"
WATCH = "watch"
MAX_LETTERS = 200


class DeadLetter(Record):
    conversation: Conversation
    at: int
    cause: Literal["crashed", "stalled"]


class DeadLetters(Record):
    """One for each conversation: a wake-up holds nothing else, and the messages are still in the inbox."""

    letters: dict[str, DeadLetter] = Field(default_factory=dict)


class SweepState(Record):
    swept_at: float = 0
    read_until: float = 0
    """Of the log."""
    seen: dict[str, float] = Field(default_factory=dict)
    """When each kind of error last happened."""


def note(conversation: Conversation, cause: Literal["crashed", "stalled"]) -> None:
    letter = DeadLetter(conversation=conversation, at=int(clock.now()), cause=cause)

    def add(old: DeadLetters) -> DeadLetters:
        others = [(key, each) for key, each in old.letters.items() if key != conversation.key]
        return DeadLetters(letters=dict([*others, (conversation.key, letter)][-MAX_LETTERS:]))

    config_table.change(DeadLetters, DEAD_LETTERS, add)
