"""Handing an authentic update to what knows its kind."""

from dormouse.log import logger
from dormouse_webhook import interactions, messages
from dormouse_webhook.updates import Update


def accept(update: Update) -> dict[str, str] | None:
    """Returns a Bot API call, which Telegram makes for us if it is the body of our answer."""
    id_ = update.update_id
    if press := update.callback_query:
        return {
            "method": "answerCallbackQuery",
            "callback_query_id": press.id,
            "text": interactions.on_press(id_, press),
        }
    if update.message:
        messages.on_message(id_, update.message)
    elif update.edited_message:
        messages.on_edit(id_, update.edited_message)
    elif update.message_reaction:
        interactions.on_reaction(id_, update.message_reaction)
    elif update.poll_answer:
        interactions.on_vote(id_, update.poll_answer)
    elif update.poll:
        interactions.on_tally(id_, update.poll)
    elif update.stopped_message_generation:
        interactions.on_stopped_draft(id_, update.stopped_message_generation)
    elif update.my_chat_member:
        interactions.on_membership(id_, update.my_chat_member)
    else:
        logger.info("Ignored an update of a kind that we do not use", update_id=id_)
    return None
