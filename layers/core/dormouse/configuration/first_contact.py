"""Stores how far a person's first contact has come, and which question a typed message may answer."""

from typing import Literal

from dormouse.identity import Record
from dormouse.storage import config_table

ANSWER_SECONDS = 600

Question = Literal["name", "zone"]
QUESTIONS: tuple[Question, ...] = ("name", "zone")


class FirstContact(Record):
    """The progress of one person's first contact. This is a stored format."""

    asked: tuple[Question, ...] = ()
    answered: tuple[Question, ...] = ()
    """The questions that they have answered or skipped."""
    awaits: Question | None = None
    """The question that their next message may answer. Any other message ends that."""
    asked_at: int = 0
    answer_id: int | None = None
    """The message that was last taken for an answer, which Telegram may deliver again."""

    @property
    def next_question(self) -> Question | None:
        return next((each for each in QUESTIONS if each not in self.answered), None)

    def open_question(self, at: int) -> Question | None:
        return self.awaits if at <= self.asked_at + ANSWER_SECONDS else None


def document_id(user_id: int) -> str:
    """Returns the id of a person's `FirstContact` document."""
    return f"first-contact:{user_id}"


def read(user_id: int) -> FirstContact:
    return config_table.read(FirstContact, document_id(user_id))


def update(user_id: int, **fields: object) -> FirstContact:
    return config_table.change(FirstContact, document_id(user_id), lambda old: old.model_copy(update=fields))
