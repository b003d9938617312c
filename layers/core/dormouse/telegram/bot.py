"""Calls the Bot API, and turns each of its failures into a retry, a `RefusedError` or an `UnavailableError`."""

import asyncio
from collections.abc import Awaitable, Callable
from datetime import timedelta
from functools import lru_cache, partial
from typing import Any, TypeVar
from warnings import catch_warnings

from botocore.exceptions import BotoCoreError, ClientError
from telegram import (
    Bot,
    InlineKeyboardButton,
    InlineKeyboardMarkup,
    LinkPreviewOptions,
    Message,
    MessageEntity,
    ReplyParameters,
)
from telegram import error as errors
from telegram.request import HTTPXRequest

from dormouse import clock
from dormouse.configuration import preferences
from dormouse.credentials import parameter_store
from dormouse.identity import Conversation
from dormouse.log import logger, scrub
from dormouse.messaging import history
from dormouse.runtime import env_vars
from dormouse.telegram.button_times import ShownButtons
from dormouse.telegram.errors import RefusedError, UnavailableError
from dormouse.telegram.pieces import MAX_UNITS, Keyboard, Piece
from dormouse.telegram.plain_messages import PlainMessage
from dormouse.text import utf16_length

T = TypeVar("T")

LONGEST_WAIT = 10
ATTEMPTS = 3
TIMEOUT = 10
RECORD_SECONDS = 0.5
NO_PREVIEW = LinkPreviewOptions(is_disabled=True)  # A preview would fetch a URL that the model composed.


@lru_cache(maxsize=2)
def _bot(token: str, api_url: str) -> Bot:
    request = HTTPXRequest(connection_pool_size=8, read_timeout=TIMEOUT, pool_timeout=5)
    return Bot(
        token,
        base_url=f"{api_url}/bot",
        base_file_url=f"{api_url}/file/bot",
        request=request,
        get_updates_request=request,  # Unused, and a second one would load the CA bundle again.
    )


def with_token(token: str) -> Bot:
    return _bot(token, env_vars.TELEGRAM_API_URL())


def connect(*, fresh: bool = False) -> Bot:
    token = parameter_store.read(parameter_store.BOT_TOKEN, fresh=fresh)
    if token is None:
        raise UnavailableError("No bot token is stored.")
    return with_token(token)


async def call(
    request: Callable[[Bot], Awaitable[T]], *, patience: float = LONGEST_WAIT, same_buttons: bool = False
) -> T:
    """Makes one request. It is repeated only when Telegram said that it did nothing.

    `patience` is the longest `retry_after` that is sat out here. The buttons of a message that it sends or edits count
    as new, and ignore taps for a moment, unless `same_buttons` says that the edit leaves them as they were.
    Raises `RefusedError` if repeating cannot help, else `UnavailableError`.
    """
    result = await _request(request, patience)
    if isinstance(result, Message) and not same_buttons:
        await _record_buttons(result)
    return result


async def _record_buttons(message: Message) -> None:
    """Stores that a message's buttons appeared now."""
    rows = message.reply_markup.inline_keyboard if message.reply_markup else ()
    if data := [str(button.callback_data) for row in rows for button in row if button.callback_data]:
        at = min(clock.now(), (message.edit_date or message.date).timestamp() + 1)  # Telegram's answer may be late.
        write = partial(ShownButtons(message.chat_id, message.message_id, data).record, at)
        await _try_to_store(write, "The time of a message's buttons may not be stored")


async def _try_to_store(write: Callable[[], None], warning: str) -> None:
    """Stores a fact about a sent message. It never fails, since that would send the message again."""
    try:
        await asyncio.wait_for(asyncio.to_thread(write), RECORD_SECONDS)
    except (BotoCoreError, ClientError, TimeoutError) as error:
        logger.warning(warning, reason=type(error).__name__)


async def _request(request: Callable[[Bot], Awaitable[T]], patience: float) -> T:
    bot = connect()
    for attempt in range(1, ATTEMPTS + 1):
        try:
            return await request(bot)
        except errors.RetryAfter as error:
            wait = _seconds(error)
            if wait > patience or attempt == ATTEMPTS:
                raise UnavailableError(f"Telegram asks us to wait {wait:.0f} s.", retry_in=wait) from None
            await clock.sleep(wait)
        except errors.InvalidToken:
            stale, bot = bot, connect(fresh=True)
            if bot is stale:
                break
        except errors.ChatMigrated as error:
            raise RefusedError("The group has become a supergroup.", moved_to=error.new_chat_id) from None
        except (errors.BadRequest, errors.Forbidden) as error:
            raise RefusedError(scrub(error.message)) from None
        except errors.TelegramError as error:
            raise UnavailableError(f"Telegram did not answer: {scrub(error.message)}", maybe_done=True) from None
    raise UnavailableError("Telegram does not accept the bot token.")


def _seconds(error: errors.RetryAfter) -> float:
    with catch_warnings(action="ignore"):  # The library announces that this will become a timedelta.
        wait = error.retry_after
    return wait.total_seconds() if isinstance(wait, timedelta) else wait


def entities_of(piece: Piece) -> list[MessageEntity]:
    return [MessageEntity(**entity.model_dump()) for entity in piece.entities]


def keyboard_of(piece: Piece) -> InlineKeyboardMarkup | None:
    rows = [[InlineKeyboardButton(**button.model_dump()) for button in row] for row in piece.buttons]
    return InlineKeyboardMarkup(rows) if rows else None


def address(to: Conversation, reply_to: int | None = None) -> dict[str, Any]:
    """Returns the parameters with which every send method names its chat, its topic and what it replies to."""
    reply = ReplyParameters(reply_to, allow_sending_without_reply=True) if reply_to else None
    destination = {"chat_id": to.chat_id, "message_thread_id": to.thread_id, "reply_parameters": reply}
    return destination | ({"disable_notification": True} if to.is_quiet else {})


async def deliver(
    to: Conversation,
    request: Callable[[Bot, dict[str, Any]], Awaitable[Message]],
    *,
    reply_to: int | None = None,
    record: str | None = None,
    patience: float = LONGEST_WAIT,
) -> Message:
    """Makes any send request, given its `address`. It follows a group that moved, and leaves a topic that is shut.

    With `record`, the chat's history gets that text. The caller then needs `grants.TELEGRAM`.
    """
    try:
        message = await call(lambda bot: request(bot, address(to, reply_to)), patience=patience)
    except RefusedError as error:
        if error.moved_to and error.moved_to != to.chat_id:
            moved = Conversation(chat_id=error.moved_to, former_id=to.scope)
            return await deliver(moved, request, record=record, patience=patience)
        if to.thread_id and error.mentions("topic_closed", "topic_deleted", "thread not found"):
            return await deliver(to.model_copy(update={"thread_id": None}), request, record=record, patience=patience)
        raise
    if record is not None:
        try:
            await asyncio.to_thread(history.record_sent, to, message.message_id, record, reply_to)
        except (BotoCoreError, ClientError):
            logger.exception("A sent message is missing from the history")  # Raising would send it again.
    return message


async def send(
    to: Conversation, piece: Piece, *, reply_to: int | None = None, record: bool = False, patience: float = LONGEST_WAIT
) -> int:
    """Sends one piece, in the best form that Telegram accepts. Returns the message's id."""

    async def attempt(form: Piece) -> Message:
        request = partial(_send_rich if form.html else _send_plain, form)
        text = form.bare_text if record else None
        return await deliver(to, request, reply_to=reply_to, record=text, patience=patience)

    message = await _in_best_form(await _apply_rich_preference(to.chat_id, piece), attempt)
    if piece.marked is False and not record:
        plain = PlainMessage(message.chat_id, message.message_id, message.text)
        await _try_to_store(plain.record, "A reply to a plain message may mark its conversation")
    return message.message_id


async def edit(chat_id: int, message_id: int, piece: Piece) -> None:
    """Replaces a message with this piece. Its old buttons go, whatever they were."""

    async def attempt(form: Piece) -> None:
        # The library does not know `rich_message`, and insists on a text.
        rich = {"rich_message": {"html": form.html}, "text": None, "entities": None} if form.html else None
        try:
            await call(
                lambda bot: bot.edit_message_text(
                    chat_id=chat_id, message_id=message_id, api_kwargs=rich, **_plain_content(form)
                )
            )
        except RefusedError as error:
            if not error.mentions("not modified"):
                raise

    await _in_best_form(await _apply_rich_preference(chat_id, piece), attempt)


async def edit_buttons(chat_id: int, message_id: int, buttons: Keyboard) -> None:
    """Replaces a message's buttons, or removes them."""
    markup = keyboard_of(Piece(text="", buttons=buttons))
    await call(lambda bot: bot.edit_message_reply_markup(chat_id, message_id, reply_markup=markup))


async def _apply_rich_preference(chat_id: int, piece: Piece) -> Piece:
    """Returns the piece without its rich form, if rich messages are off there. Every app can show the plain form."""
    try:
        if not piece.html or await asyncio.to_thread(preferences.allows_rich_messages, chat_id):
            return piece
    except (BotoCoreError, ClientError):
        logger.exception("The setting for rich messages could not be read")
    return piece.model_copy(update={"html": None})


async def _in_best_form(piece: Piece, attempt: Callable[[Piece], Awaitable[T]]) -> T:
    """Tries a piece as a rich message, then with entities, then as bare text.

    Only a refusal leads to the next form, since only then is it sure that nothing arrived.
    """
    try:
        return await attempt(piece)
    except RefusedError as error:
        if piece.html:
            logger.warning("Telegram refused a rich message", reason=str(error))
            return await _in_best_form(piece.model_copy(update={"html": None}), attempt)
        if piece.entities and error.mentions("entit", "url"):
            return await attempt(_unformatted(piece))
        raise


def _plain_content(piece: Piece) -> dict[str, Any]:
    return {
        "text": piece.text,
        "entities": entities_of(piece),
        "reply_markup": keyboard_of(piece),
        "link_preview_options": NO_PREVIEW,
    }


async def _send_plain(piece: Piece, bot: Bot, destination: dict[str, Any]) -> Message:
    return await bot.send_message(**_plain_content(piece), **destination)


async def _send_rich(piece: Piece, bot: Bot, destination: dict[str, Any]) -> Message:
    content = {"rich_message": {"html": piece.html}, "reply_markup": keyboard_of(piece)}
    try:
        message: Message = await bot.do_api_request("sendRichMessage", content | destination, return_type=Message)
    except (errors.InvalidToken, errors.EndPointNotFound) as error:
        # The library raises the same for a 404 as for a 401; only the cause tells them apart.
        if "not found" in str(error.__cause__).lower():
            raise RefusedError("This Bot API server has no rich messages.") from None
        raise
    return message


def _unformatted(piece: Piece) -> Piece:
    """Returns the piece without entities.

    Only entities hold a link's address and say what is struck out, so both move into the text if there is room.
    """
    text = "\n".join([piece.bare_text, *dict.fromkeys(entity.url for entity in piece.entities if entity.url)])
    return piece.model_copy(update={"entities": (), "text": text if utf16_length(text) <= MAX_UNITS else piece.text})
