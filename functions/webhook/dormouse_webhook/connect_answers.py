"""Keeps from the model, and from storage, what a person types while connecting an account.

That is the address that they were asked for, and a password or an iCal link that belongs in the form.
"""

import re

from dormouse.accounts import connect_words
from dormouse.accounts.connect_words import ConnectWords
from dormouse.configuration import connecting
from dormouse.credentials.redaction import MARK, redact
from dormouse.messaging.entry import MessageContent
from dormouse.telegram.menu import Command
from dormouse_webhook import typed_passwords
from dormouse_webhook.update_context import UpdateContext
from dormouse_webhook.updates import Message

MAX_WITHHELD = 20


def without_secrets(command: Command) -> str | None:
    """Returns the text of a /connect for an account, with only the words that it takes. None for any other command."""
    words = connect_words.parse(command.argument) if command.name == "connect" else None
    return f"/connect {words}" if words else None


def note_command(context: UpdateContext, command: Command, content: MessageContent) -> None:
    """Notes a /connect from which words were taken out, so that no reply to it quotes them."""
    if command.name == "connect" and MARK in content.text and context.conversation.is_private:
        _withhold(context, content.message_id or 0)


def take(context: UpdateContext, message: Message) -> bool:
    """Returns whether a message was an answer or a secret, and has been dealt with. Any other ends the question."""
    if not context.conversation.is_private:
        return False
    progress = context.connecting
    if message.message_id in progress.withheld:
        return True
    if progress.is_active(context.at) and _pass_on(context, message, progress.open_question(context.at)):
        return True
    if progress.asked_at:
        connecting.update(context.caller.user_id, asked_at=0)
    return False


def take_edit(context: UpdateContext, message: Message) -> bool:
    """Returns whether an edit is of a withheld message. A corrected address counts as the answer."""
    if not context.conversation.is_private or message.message_id not in context.connecting.withheld:
        return False
    if connect_words.address_in(message.text or ""):
        _pass_on(context, message, context.connecting.kind)
    return True


def without_withheld_quote(context: UpdateContext, content: MessageContent) -> MessageContent:
    is_withheld = content.about is not None and content.about.message_id in context.connecting.withheld
    return content.model_copy(update={"about": None}) if is_withheld and context.conversation.is_private else content


def _pass_on(context: UpdateContext, message: Message, question: str | None) -> bool:
    text = (message.text or "").strip()
    if answer := None if message.forward_origin else _answer_in(connect_words.without_name(text), question):
        argument = str(answer)
    elif typed_passwords.is_in(text):
        argument = MARK
    elif len(text.split()) == 1 and re.match(connect_words.ICAL_LINK, text):
        argument = str(ConnectWords("calendar", connect_words.LINK, has_more=True))
    else:
        return False
    said = MessageContent(message_id=message.message_id, text=redact(f"/connect {argument}"))
    context.send_command(Command("connect", argument, None), said)
    _withhold(context, message.message_id)
    return True


def _answer_in(text: str, question: str | None) -> ConnectWords | None:
    """Returns the address or URL that a message is, with any servers after it, or None if it says something else."""
    words = connect_words.parse(f"{question} {text}") if question else None
    if words is None or not any(sign in text.partition(" ")[0] for sign in "@/") or not words.target:
        return None
    return None if words.has_more and len(text.split()) > 2 else words


def _withhold(context: UpdateContext, message_id: int) -> None:
    withheld = tuple(dict.fromkeys((*context.connecting.withheld, message_id)))[-MAX_WITHHELD:]
    connecting.update(context.caller.user_id, withheld=withheld)
