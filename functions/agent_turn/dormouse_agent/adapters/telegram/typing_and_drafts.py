"""Shows that the bot is writing."""

import random
import time

from dormouse.identity import Conversation
from dormouse.telegram import bot, markdown
from dormouse.telegram.errors import RefusedError, UnavailableError
from dormouse_agent.adapters.telegram.flood_wait import FloodWait
from dormouse_agent.adapters.telegram.periodic_task import PeriodicTask

TICK_SECONDS = 0.2
DRAFT_SECONDS = 1.0  # Drafts count as typing actions, of which Telegram allows about 40 in 30 s.
TYPING_SECONDS = 4.5
DRAFT_LIFE_SECONDS = 20
MAX_RENDER_SHARE = 0.05
"""The share of the time that may go to rendering drafts. Each is rendered whole, so a long reply gets fewer."""


class TypingAndDrafts:
    """Shows "typing", or the reply as a draft while it streams. Nothing here may fail or slow a turn."""

    def __init__(self, conversation: Conversation) -> None:
        self._to = conversation
        self._draft_id = random.randrange(1, 2**31)
        self._can_draft = conversation.is_private
        self._text = self._shown = ""
        self._refresh_at = 0.0
        self._draft_seconds = DRAFT_SECONDS
        self._wait = FloodWait()
        self._periodic = PeriodicTask(self._tick, TICK_SECONDS)

    def show(self, draft: str) -> None:
        self._text = draft
        self._periodic.start()

    async def hide(self) -> None:
        await self._periodic.stop()
        self._shown, self._refresh_at = "", 0

    async def _tick(self) -> float:
        text = self._text.strip() if self._can_draft else ""
        if self._wait.seconds_left or (text == self._shown and time.monotonic() < self._refresh_at):
            return TICK_SECONDS
        self._shown, self._refresh_at = text, time.monotonic() + (DRAFT_LIFE_SECONDS if text else TYPING_SECONDS)
        try:
            with self._wait.recording():
                await (self._draft(text) if text else self._type())
        except RefusedError:
            self._can_draft = False
        except UnavailableError as error:
            if error.retry_in:
                self._refresh_at = 0  # Nothing was shown, so it is due as soon as the wait is over.
            return DRAFT_SECONDS
        return self._draft_seconds if text else TICK_SECONDS

    async def _draft(self, text: str) -> None:
        began = time.thread_time()
        piece = markdown.render(text)[-1]
        pause = (time.thread_time() - began) / MAX_RENDER_SHARE
        self._draft_seconds = min(max(DRAFT_SECONDS, pause), DRAFT_LIFE_SECONDS)
        await bot.call(
            lambda api: api.send_message_draft(
                self._to.chat_id,
                self._draft_id,
                piece.text,
                message_thread_id=self._to.thread_id,
                entities=bot.entities_of(piece),
                api_kwargs={"can_stop": True},
            ),
            patience=0,
        )

    async def _type(self) -> None:
        await bot.call(
            lambda api: api.send_chat_action(self._to.chat_id, "typing", message_thread_id=self._to.thread_id),
            patience=0,
        )
