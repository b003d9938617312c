"""Sends messages to a chat. Most invocations send nothing, so the Telegram library is imported late."""

from dormouse.identity import Conversation
from dormouse.log import logger
from dormouse.runtime import event_loop
from dormouse.telegram.errors import RefusedError
from dormouse.telegram.pieces import Piece


def send(to: Conversation, piece: Piece, *, record: bool = True) -> None:
    from dormouse.telegram import bot

    event_loop.run(bot.send(to, piece, record=record))


def send_notice(conversation: Conversation, text: str) -> None:
    """Sends a notice about the bot itself, which stays out of the chat's history. A refusal is only logged."""
    try:
        send(conversation, Piece(text=text), record=False)
    except RefusedError as error:
        logger.warning("Telegram refused a notice", reason=str(error))
