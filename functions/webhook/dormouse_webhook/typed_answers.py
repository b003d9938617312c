"""Passes what a person types in answer to a question of the first contact to the control function."""

from dormouse.configuration import first_contact
from dormouse.configuration.first_contact import Question
from dormouse.messaging.entry import MessageContent
from dormouse.telegram.menu import Command
from dormouse_webhook.update_context import UpdateContext


def take(context: UpdateContext, content: MessageContent) -> bool:
    """Returns whether a message was an answer, and has been passed on. After any other, no answer is awaited."""
    if not context.conversation.is_private:
        return False
    if context.first_contact.answer_id == content.message_id:
        return True
    if (question := context.first_contact.open_question(context.at)) is None:
        return False
    if argument := _as_argument(question, content, context.caller.name):
        said = MessageContent(message_id=content.message_id, text=f"/start {argument}")
        context.send_command(Command("start", argument, None), said)
        return True
    first_contact.update(context.caller.user_id, awaits=None)
    return False


def _as_argument(question: Question, content: MessageContent, known_as: str) -> str | None:
    """Returns the argument of /start that gives this answer, or None if the message is no answer."""
    from dormouse.formats import short_answers  # Imported late, since few messages need the index of places.

    if content.summary != content.text:  # It is a forward, or holds more than words.
        return None
    if short_answers.is_skip(text := content.text):
        return f"skip {question}"
    answer = short_answers.name_in(text, known_as) if question == "name" else short_answers.place_in(text)
    return f"{question} {answer}" if answer else None
