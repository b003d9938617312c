"""Stores how far a person has come in connecting an account, which decides what their next message may be."""

from dormouse import clock
from dormouse.accounts.kinds import AccountKind
from dormouse.identity import Record
from dormouse.storage import config_table

PREFIX = "connecting:"
ANSWER_SECONDS = 600
FORM_MINUTES = 30
"""Long enough to turn on two-step verification, which an app password may need."""


class Connecting(Record):
    """One person's progress. This is a stored format, and holds nothing that they typed."""

    kind: AccountKind = "mail"
    asked_at: int = 0
    """When they were asked for the account's address, or 0 once they have sent that or any other message."""
    form_at: int = 0
    """When they last asked for a form, or 0 once that has failed or led to an account."""
    withheld: tuple[int, ...] = ()
    """The latest messages that were kept from the model. Telegram may deliver one again, or quote it."""
    answered: str = ""
    """The last command that the accounts function has answered, which Lambda may deliver again."""
    knows_risk: bool = False
    """Whether they were told, as a member, what the owner could reach."""

    def open_question(self, at: int) -> str | None:
        return self.kind if at <= self.asked_at + ANSWER_SECONDS else None

    def is_active(self, at: int) -> bool:
        """Returns whether a question or a form may be open, so that a password could be typed by mistake."""
        return bool(self.open_question(at)) or at <= self.form_at + FORM_MINUTES * 60


def document_id(user_id: int) -> str:
    return f"{PREFIX}{user_id}"


def read(user_id: int) -> Connecting:
    return config_table.read(Connecting, document_id(user_id))


def update(user_id: int, **fields: object) -> None:
    config_table.change(Connecting, document_id(user_id), lambda old: old.model_copy(update=fields))


def note_question(user_id: int, kind: AccountKind) -> None:
    update(user_id, kind=kind, asked_at=int(clock.now()))


def note_form(user_id: int, kind: AccountKind) -> None:
    update(user_id, kind=kind, asked_at=0, form_at=int(clock.now()))


def finish(user_id: int) -> None:
    update(user_id, asked_at=0, form_at=0)
