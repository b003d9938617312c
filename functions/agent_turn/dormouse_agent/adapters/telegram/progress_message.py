"""Shows what a slow turn is doing."""

import asyncio
import contextlib
import json
import re
from collections import deque
from collections.abc import Collection, Sequence
from operator import methodcaller
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from dormouse import clock
from dormouse.credentials.redaction import redact
from dormouse.i18n import times, tr
from dormouse.identity import Conversation
from dormouse.messaging.inbox import Inbox
from dormouse.telegram import bot
from dormouse.telegram.errors import RefusedError, UnavailableError
from dormouse.telegram.pieces import Button, Piece
from dormouse.text import shorten, well_formed
from dormouse.tools.wire import Todo
from dormouse_agent.adapters.telegram.flood_wait import FloodWait
from dormouse_agent.adapters.telegram.periodic_task import PeriodicTask
from dormouse_agent.turn.open_calls import ToolCall
from dormouse_agent.turn.ports import PartialResponse

APPEARS_AFTER_SECONDS = 2
PRIVATE_SECONDS, GROUP_SECONDS = 2, 6  # A group takes 20 messages a minute, and edits count.
SHOWN_CALLS = 6
SNIPPET_CHARS = 160
CHECKLIST_CHARS = 80
OUTPUT_LINES = 6
HARMLESS = (RefusedError, UnavailableError, BotoCoreError, ClientError)


class ProgressMessage:
    """One silent message that is edited as the turn goes on, and deleted when the answer comes."""

    def __init__(self, conversation: Conversation, level: int) -> None:
        self._to, self._level = conversation, level
        self._periodic = PeriodicTask(self._tick, APPEARS_AFTER_SECONDS)
        self._calls: deque[str] = deque(maxlen=SHOWN_CALLS)
        self.checklist: Sequence[Todo] = ()
        self.output = ""
        """The latest output of a running command."""
        self._partial = PartialResponse()
        self._thought = ""
        self._since = 0.0
        self._message_id: int | None = None
        self._to_delete: set[int] = set()
        self._write_wait, self._delete_wait = FloodWait(), FloodWait()

    def start(self, since: float) -> None:
        self._since, self._partial = since, PartialResponse()
        if self._level:
            self._periodic.start()

    def set_partial(self, partial: PartialResponse) -> None:
        self._partial, self._thought = partial, partial.thought or self._thought

    def add_call(self, icon: str, call: ToolCall) -> None:
        if call.name.startswith("todo_"):
            return  # The checklist itself is shown, and this line would pass for one of its items.
        inputs = redact(json.dumps(call.arguments, ensure_ascii=False)) if self._level > 1 else ""
        self._calls.append(f"{icon} {shorten(call.name, 64)} {shorten(inputs, SNIPPET_CHARS)}".rstrip())

    async def pause(self) -> None:
        await self._periodic.stop()

    async def remove(self, *, left_behind: bool = False) -> None:
        """Deletes the message, and with `left_behind` also that of a runner that crashed."""
        await self._periodic.stop()
        self._calls.clear()
        self._thought, self.checklist = "", ()
        if self._message_id:
            self._to_delete.add(self._message_id)
            self._message_id = None
        if self._to_delete or left_behind:
            known = set(self._to_delete)
            await self._delete()
            await self._note(0, known)
            if self._to_delete:  # Should this runner end before the wait does, a later one deletes it.
                await self._note(max(self._to_delete))

    @property
    def removal_due_in(self) -> float | None:
        """The seconds until a rate limit allows deleting a leftover progress message. None if there is none."""
        return self._delete_wait.seconds_left if self._to_delete else None

    async def _tick(self) -> float:
        pause = PRIVATE_SECONDS if self._to.is_private else GROUP_SECONDS
        if self._to.is_private and self._partial.text:
            return pause  # The draft shows more, and a new message would wipe it.
        if self._write_wait.seconds_left:
            return pause
        piece = Piece(text=well_formed(self._text()), buttons=((Button(text=tr("Stop"), callback_data="/stop"),),))
        with contextlib.suppress(*HARMLESS), self._write_wait.recording():
            if message_id := self._message_id:
                how: dict[str, Any] = {"reply_markup": bot.keyboard_of(piece), "link_preview_options": bot.NO_PREVIEW}
                await bot.call(
                    lambda api: api.edit_message_text(piece.text, self._to.chat_id, message_id, **how),
                    patience=0,
                    same_buttons=True,
                )
            else:
                self._message_id = await bot.send(self._to.model_copy(update={"is_quiet": True}), piece, patience=0)
                await self._note(self._message_id)
        return pause

    def _text(self) -> str:
        sentences = re.split(r"(?<=[.!?])\s+|\n+", redact(self._thought[-2000:]).strip())
        thought = [f"💭 {shorten(sentences[-1], SNIPPET_CHARS)}"] if sentences[-1] else []
        checklist = [shorten(redact(todo.line), CHECKLIST_CHARS) for todo in self.checklist]
        printed = [line for line in redact(self.output).splitlines() if line.strip()][-OUTPUT_LINES:]
        calls = [*self._calls, *(f"│ {shorten(line, SNIPPET_CHARS)}" for line in printed)]
        heading = tr("⏳ Working · {time}", time=times.duration(clock.now() - self._since))
        return "\n".join([heading, *checklist, *calls, *thought])

    async def _note(self, message_id: int, known: Collection[int] = ()) -> None:
        """Stores the message's id where the next runner finds it, and deletes what the last one left."""
        with contextlib.suppress(*HARMLESS):
            earlier = await asyncio.to_thread(Inbox.of(self._to).swap_note, "progress", message_id)
            if earlier not in (0, message_id, *known):
                self._to_delete.add(earlier)
                await self._delete()

    async def _delete(self) -> None:
        """Deletes what is due, without waiting. A message is kept for another try if Telegram is busy or down."""
        while self._to_delete and not self._delete_wait.seconds_left:
            message_id = min(self._to_delete)
            with contextlib.suppress(*HARMLESS):
                try:
                    with self._delete_wait.recording():
                        await bot.call(methodcaller("delete_message", self._to.chat_id, message_id), patience=0)
                except UnavailableError:
                    return
            self._to_delete.discard(message_id)
