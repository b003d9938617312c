"""Routes an authenticated update to the handler for its kind."""

from dormouse.log import logger
from dormouse_webhook import edits, interactions, messages, presses
from dormouse_webhook.updates import Update


def route_update(update: Update, arrived_at: float) -> dict[str, str] | None:
    """Handles an update, and returns a Bot API call or None.

    Telegram makes that call for us if it is the body of our response.
    """
    id_ = update.update_id
    if query := update.callback_query:
        return {
            "method": "answerCallbackQuery",
            "callback_query_id": query.id,
            "text": presses.on_callback_query(id_, query, arrived_at),
        }
    if update.message:
        messages.on_message(id_, update.message)
    elif update.edited_message:
        edits.on_edited_message(id_, update.edited_message)
    elif update.message_reaction:
        interactions.on_reaction(id_, update.message_reaction)
    elif update.poll_answer:
        interactions.on_poll_answer(id_, update.poll_answer)
    elif update.poll:
        interactions.on_poll(id_, update.poll)
        edits.on_poll(id_, update.poll)
    elif update.stopped_message_generation:
        interactions.on_stopped_draft(id_, update.stopped_message_generation)
    elif update.my_chat_member:
        interactions.on_my_chat_member(id_, update.my_chat_member)
    else:
        logger.info("Ignored an update of a kind that we do not use", update_id=id_)
    return None
