"""The problems that the sweep has found, stored for the owner's commands. These are stored formats."""

from typing import Literal

from pydantic import Field

from dormouse import clock
from dormouse.identity import Conversation, Record
from dormouse.storage import config_table

DEAD_LETTERS = "dead-letters"
SWEEP_STATE = "watch"
MAX_LETTERS = 200


class DeadLetter(Record):
    """A note that a conversation's work crashed or stalled."""

    conversation: Conversation
    at: int
    cause: Literal["crashed", "stalled"]


class DeadLetters(Record):
    """The document that holds the latest dead letter of each conversation.

    One is enough: a wake-up holds nothing else, and the messages are still in the inbox.
    """

    letters: dict[str, DeadLetter] = Field(default_factory=dict)


class SweepState(Record):
    """What the sweep remembers from one run to the next."""

    swept_at: float = 0
    read_until: float = 0
    """The time up to which the log has been read."""
    seen: dict[str, float] = Field(default_factory=dict)
    """When each kind of error last happened."""


def note(conversation: Conversation, cause: Literal["crashed", "stalled"]) -> None:
    """Stores a dead letter for a conversation, in place of any earlier one."""
    dead_letter = DeadLetter(conversation=conversation, at=int(clock.now()), cause=cause)

    def add(old: DeadLetters) -> DeadLetters:
        others = [(key, each) for key, each in old.letters.items() if key != conversation.key]
        return DeadLetters(letters=dict([*others, (conversation.key, dead_letter)][-MAX_LETTERS:]))

    config_table.change(DeadLetters, DEAD_LETTERS, add)
