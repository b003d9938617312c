"""Changes the messages in Telegram that repeat a text, as far as Telegram allows."""

from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

from dormouse import i18n
from dormouse.forgetting.requests import ForgetRequest
from dormouse.i18n import tr
from dormouse.runtime import event_loop
from dormouse.telegram import bot
from dormouse.telegram.errors import RefusedError, UnavailableError
from dormouse.telegram.pieces import Piece
from dormouse_eraser.progress import Progress


def replace_preview(request: ForgetRequest, progress: Progress, text: str) -> None:
    """Takes the text, the samples and the buttons out of Telegram's copy of the chat, and leaves `text`, translated."""
    if progress.message_id:
        with i18n.language(request.caller.language):
            if_possible(bot.edit(request.conversation.chat_id, progress.message_id, Piece(text=tr(text))))


def delete_command(request: ForgetRequest) -> None:
    """Deletes the /forget message, if there was one."""
    if message_id := request.message_id:
        if_possible(bot.call(lambda api: api.delete_message(request.conversation.chat_id, message_id)))


def if_possible(call: Coroutine[Any, Any, object]) -> None:
    with suppress(RefusedError, UnavailableError):
        event_loop.run(call)
