"""Receives the press of a button, and passes it to the control function or the agent unless it was a slip."""

from botocore.exceptions import BotoCoreError, ClientError

from dormouse import i18n
from dormouse.i18n import tr, translatable
from dormouse.messaging import history
from dormouse.messaging.entry import MessageContent
from dormouse.telegram.menu import TICKS, Command, parse_command
from dormouse.telegram.pieces import CLOSE, SPENT, Button
from dormouse_webhook import message_content
from dormouse_webhook.interactions import quote_own_message
from dormouse_webhook.slips import Tap
from dormouse_webhook.update_context import UpdateContext
from dormouse_webhook.updates import CallbackQuery, InlineKeyboardButton, Message

GONE = translatable("That button no longer works.")
NOT_YOURS = translatable("This is not for you to press.")
TOO_SOON = translatable("That button had only just appeared. Tap it again if you meant it.")
DONE_ALREADY = translatable("That is done already.")


def on_callback_query(update_id: int, query: CallbackQuery, arrived_at: float) -> str:
    """Passes on a button press, and returns the text to show the person.

    A client can send any data, so only that of a real button counts.
    """
    message, language = query.message, query.user.language_code
    buttons = message.buttons if message and query.data else []
    button = next((each for each in buttons if each.callback_data == query.data), None)
    if message is None or button is None:
        return _toast(GONE, language)
    tap = Tap(update_id, message, arrived_at)
    try:
        context = UpdateContext(update_id, query.user, message.chat, message.topic, None)
        if not context.is_served:
            return _toast(NOT_YOURS, context.caller.language)
        tap.recall_first_arrival()
    except (BotoCoreError, ClientError):
        if tap.may_be_too_soon:  # Delivered again, it would pass for a later tap.
            return _toast(TOO_SOON, language)
        raise
    # Each tick edits its list, whose other items stay in their places. Only the box that was just ticked is new.
    if not (query.data or "").startswith(TICKS[0]) and tap.is_too_soon():
        return _toast(TOO_SOON, context.caller.language)
    if query.data == SPENT:
        return _toast(DONE_ALREADY, context.caller.language)
    if tap.claim(query.user.id, query.data or ""):
        _pass_on(context, message, button)
    return ""


def _pass_on(context: UpdateContext, message: Message, button: InlineKeyboardButton) -> None:
    data = button.callback_data or ""
    if command := Command(CLOSE, "", None) if data == CLOSE else parse_command(data):
        rows = message.reply_markup.inline_keyboard if message.reply_markup else ()
        buttons = tuple(tuple(Button.model_validate(each.model_dump()) for each in row) for row in rows)
        context.send_command(command, MessageContent(message_id=message.message_id, text=data), buttons=buttons)
    else:
        about = context.with_original_text(message, message_content.brief(message, context.bot, None))
        content = MessageContent(text=button.text, about=quote_own_message(message.message_id, about.summary))
        stored = history.find(context.conversation, message.message_id)  # The label is the model's, not the person's.
        context.send_to_agent("press", content, outside=bool(stored and stored.marked))


def _toast(text: str, language: str | None) -> str:
    with i18n.language(language):
        return tr(text)
