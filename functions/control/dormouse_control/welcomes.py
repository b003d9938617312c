"""Tells people that the owner has let them in."""

from collections.abc import Iterable

from dormouse import i18n
from dormouse.configuration import contacts
from dormouse.configuration.access import Access
from dormouse.i18n import tr
from dormouse.identity import Conversation
from dormouse.telegram.pieces import Piece, keyboard
from dormouse_control import access_requests, first_contact


def note(ids: Iterable[int], before: Access, after: Access, command_id: str) -> None:
    """Records which of these people a command lets in.

    Call it before the change is stored: a command that runs again after a crash finds them served already.
    """
    chats = (Conversation(chat_id=id_) for id_ in ids)
    if let_in := [chat.chat_id for chat in chats if chat.is_private and after.serves(chat) and not before.serves(chat)]:
        access_requests.record_welcomes(let_in, command_id)


def messages(command_id: str) -> tuple[tuple[Conversation, Piece], ...]:
    """Returns a message for each person whom a command let in. Telegram refuses one to someone who never wrote."""
    stored = access_requests.read()
    languages = {each.id: each.language for each in stored.recent}
    return tuple(
        (Conversation(chat_id=id_), _welcome(contacts.language_of(id_) or languages.get(id_)))
        for id_, by in stored.welcomed
        if by == command_id
    )


def _welcome(language: str | None) -> Piece:
    with i18n.language(language):
        text = tr("My owner has let you in, so you can write to me now. /help shows what I can do.")
        return Piece(text=text, buttons=keyboard([first_contact.button()]))
