"""Sends replies to Telegram."""

import asyncio
from collections.abc import Sequence

from dormouse.identity import Conversation
from dormouse.log import logger
from dormouse.telegram import bot
from dormouse.telegram.errors import RefusedError
from dormouse.telegram.pieces import Piece
from dormouse.tools.wire import Todo
from dormouse_agent.adapters.telegram.progress_message import ProgressMessage
from dormouse_agent.adapters.telegram.typing_and_drafts import TypingAndDrafts
from dormouse_agent.turn.open_calls import ToolCall
from dormouse_agent.turn.ports import PartialResponse


class TelegramChannel:
    """A conversation's Telegram chat: sends each piece of a reply, and shows that the bot is at work."""

    def __init__(self, conversation: Conversation, verbose: int) -> None:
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
            message_id = await bot.send(to or self._conversation, piece, reply_to=reply_to, record=to is None)
        except RefusedError as error:
            logger.warning("Telegram refused a reply", reason=str(error))
            return None
        return message_id

    async def clear_progress(self, *, after_crash: bool = False) -> None:
        await asyncio.gather(self._typing.hide(), self._progress.remove(left_behind=after_crash))

    @property
    def removal_due_in(self) -> float | None:
        return self._progress.removal_due_in
