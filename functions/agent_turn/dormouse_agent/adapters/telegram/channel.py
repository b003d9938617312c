"""Sends replies to Telegram."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from dormouse.identity import Conversation
from dormouse.log import logger
from dormouse.telegram import bot
from dormouse.telegram.errors import RefusedError, UnavailableError
from dormouse.telegram.pieces import Piece
from dormouse.tools.wire import Todo
from dormouse_agent.adapters.telegram.progress_message import ProgressMessage
from dormouse_agent.adapters.telegram.typing_and_drafts import TypingAndDrafts
from dormouse_agent.turn.open_calls import ToolCall
from dormouse_agent.turn.ports import PartialResponse


class TelegramChannel:
    """A conversation's Telegram chat: sends each piece of a reply, and shows that the bot is at work."""

    def __init__(
        self, conversation: Conversation, verbose: int, may_wait: Callable[[], bool], *, is_retry: bool
    ) -> None:
        """`may_wait` says whether a rate limit may be sat out, which takes a slot. `is_retry` follows an outage."""
        self._may_wait, self._is_retry = may_wait, is_retry
        self._conversation = conversation
        self._typing = TypingAndDrafts(conversation)
        self._progress = ProgressMessage(conversation, verbose)

    def show_busy(self, since: float) -> None:
        if not self._conversation.job:
            self._typing.show("")
            self._progress.start(since)

    def show_partial(self, partial: PartialResponse) -> None:
        if not self._conversation.job:
            self._typing.show(partial.text)
            self._progress.set_partial(partial)

    def show_call(self, icon: str, call: ToolCall) -> None:
        self._progress.add_call(icon, call)

    def show_output(self, output: str) -> None:
        self._progress.output = output

    def show_checklist(self, checklist: Sequence[Todo]) -> None:
        self._progress.checklist = checklist

    async def require_up(self) -> None:
        await bot.call(lambda api: api.get_me())

    async def send(self, piece: Piece, reply_to: int | None, to: Conversation | None = None) -> int | None:
        await asyncio.gather(self._typing.hide(), self._progress.pause())
        try:
            message_id = await self._send(piece, reply_to, to)
        except RefusedError as error:
            logger.warning("Telegram refused a reply", reason=str(error))
            return None
        return message_id

    async def _send(self, piece: Piece, reply_to: int | None, to: Conversation | None) -> int:
        patience = bot.LONGEST_WAIT if self._may_wait() else 0
        send = partial(bot.send, to or self._conversation, reply_to=reply_to, record=to is None, patience=patience)
        try:
            return await send(piece)
        except UnavailableError as error:
            if not (self._is_retry and piece.html and error.maybe_done):
                raise
            return await send(piece.model_copy(update={"html": None}))  # It may be the rich form alone that fails.

    async def clear_progress(self, *, after_crash: bool = False) -> None:
        await asyncio.gather(self._typing.hide(), self._progress.remove(left_behind=after_crash))

    @property
    def removal_due_in(self) -> float | None:
        return self._progress.removal_due_in
