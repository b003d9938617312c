"""Sends a conversation's events to the hooks function."""

import asyncio
import json
from typing import Any

from dormouse import clock
from dormouse.configuration import hooks
from dormouse.credentials.redaction import redact
from dormouse.identity import Conversation
from dormouse.log import logger, scrub
from dormouse.runtime import aws
from dormouse.storage import bucket
from dormouse.text import shorten, well_formed
from dormouse_agent.adapters.stores.turn_config import StoredTurnConfig

GATHER_SECONDS = 10
"""How long events are collected. An invocation for each would take the executions that the turn's tools need."""
MAX_BATCH_BYTES = 400_000
MAX_TEXT = 4000
MAX_ARGUMENTS = 20_000
SEND_SECONDS = 3
CLOSE_SECONDS = 1
URL_SECONDS = 900
WITHHELD: dict[str, Any] = {"reply": "", "text": "", "arguments": {}, "output": "", "message": ""}
"""What stands in a payload for the words of a chat that is closed to the owner."""


class HookEmitter:
    """Collects events and sends them to the owner's hooks in batches. It never makes the turn wait."""

    def __init__(self, conversation: Conversation, config: StoredTurnConfig) -> None:
        self._conversation = conversation
        self._config = config
        self._events: list[dict[str, Any]] = []
        self._bytes = 0
        self._hooks = config.hooks
        self._timer: asyncio.TimerHandle | None = None
        self._sending: list[asyncio.Future[None]] = []

    def emit(self, event: hooks.Event, **payload: Any) -> None:
        """Queues an event, if a hook wants it."""
        if event not in self._config.hooks.by_event:
            return
        try:
            self._queue(event, payload)
        except Exception:
            logger.exception("An event was kept from its hooks")

    def _queue(self, event: hooks.Event, payload: dict[str, Any]) -> None:
        if self._bytes > MAX_BATCH_BYTES or self._hooks != self._config.hooks:
            self.flush()
        self._hooks = self._config.hooks
        if self._config.is_closed:
            payload = {name: WITHHELD.get(name, value) for name, value in payload.items()}
        record = {
            "v": 1,
            "event": event,
            "timestamp": clock.utc_now().isoformat(timespec="milliseconds"),
            "conversation": self._conversation.key,
            "chat_id": self._conversation.chat_id,
            "payload": {name: _bounded(_redacted(value)) for name, value in payload.items()},
        }
        self._events.append(record)
        self._bytes += len(json.dumps(record))
        self._timer = self._timer or asyncio.get_running_loop().call_later(GATHER_SECONDS, self.flush)

    def flush(self) -> None:
        if self._timer:
            self._timer.cancel()
        events, self._events, self._bytes, self._timer = self._events, [], 0, None
        if events:
            self._sending.append(asyncio.get_running_loop().run_in_executor(None, self._send, self._hooks, events))

    async def close(self) -> None:
        """Sends what is queued, and waits a moment for it. The function is frozen once it returns."""
        self.flush()
        if self._sending:
            await asyncio.wait(self._sending, timeout=CLOSE_SECONDS)

    def _send(self, wanted: hooks.Hooks, events: list[dict[str, Any]]) -> None:
        try:
            url = bucket.download_url(hooks.key_of(wanted.files), URL_SECONDS) if wanted.files else None
            aws.invoke_when_active(
                aws.client("lambda", once_within=SEND_SECONDS),
                aws.START_WAIT_SECONDS,
                FunctionName=aws.function_name(hooks.HOOKS),
                InvocationType="Event",
                TenantId=str(self._conversation.scope),
                Payload=hooks.EventBatch(hooks=wanted, files_url=url, events=tuple(events)).model_dump_json().encode(),
            )
        except Exception as error:
            logger.warning("Hooks may have missed events", events=len(events), cause=type(error).__name__)


def _redacted(value: Any) -> Any:
    match value:
        case str():
            return shorten(redact(scrub(well_formed(value[: 2 * MAX_TEXT]))), MAX_TEXT)
        case dict():
            return {_redacted(name): _redacted(each) for name, each in value.items()}
        case list():
            return [_redacted(each) for each in value]
    return value


def _bounded(value: Any) -> Any:
    return None if isinstance(value, dict | list) and len(json.dumps(value)) > MAX_ARGUMENTS else value
