"""Starts a tool's function while the model is still writing the call. A rarely used one is nearly always cold."""

import asyncio
import contextlib
import json
from collections.abc import Callable
from dataclasses import dataclass

from botocore.exceptions import BotoCoreError, ClientError

from dormouse import clock
from dormouse.runtime import aws
from dormouse.runtime.event_loop import cancel
from dormouse.tools.spec import ToolSpec
from dormouse_agent.adapters.dispatch.lambda_invoker import LONGEST_CALL_SECONDS
from dormouse_agent.adapters.stores.turn_config import StoredTurnConfig
from dormouse_agent.turn.ports import Model, ModelResponse, PartialResponse
from dormouse_agent.turn.steps import Message, Stretch

GRACE_SECONDS = 0.1  # A call that is written within this would gain nothing.
WARM_SECONDS = 240
PATIENCE_SECONDS = 5
MOST_AT_ONCE = 2  # Each takes one of the account's concurrent executions.

Environment = tuple[str, str | None]
"""A function, and its tenant."""

_used_at: dict[Environment, float] = {}


class Warmer:
    """Pings the functions that a conversation is about to call."""

    def __init__(self, config: StoredTurnConfig, scope: int) -> None:
        self._scope = scope
        self._config = config
        self._pings: dict[str, asyncio.Task[None]] = {}

    def warm(self, name: str) -> None:
        """Pings a tool's function unless it was used lately.

        One that runs programs is left alone: its start is their unpacking, which only a real call does.
        """
        spec = self._config.prompt.catalogue.get(name)
        if not spec or not spec.function or spec.runs_programs or _is_warm(self._environment(spec)):
            return
        if sum(not ping.done() for ping in self._pings.values()) < MOST_AT_ONCE:
            _used_at[self._environment(spec)] = clock.now()
            self._pings[spec.function] = asyncio.create_task(asyncio.to_thread(_ping, *self._environment(spec)))

    async def before_call(self, spec: ToolSpec) -> None:
        """Waits for a ping that is under way. A call that did not would start a second cold environment."""
        _used_at[self._environment(spec)] = clock.now()
        if ping := self._pings.get(spec.function or ""):
            await asyncio.wait([ping], timeout=PATIENCE_SECONDS)

    def _environment(self, spec: ToolSpec) -> Environment:
        return spec.function or "", str(self._scope) if spec.isolated else None

    async def close(self) -> None:
        if self._pings:
            await asyncio.wait(self._pings.values(), timeout=PATIENCE_SECONDS)
            await cancel(*self._pings.values())


@dataclass
class WarmingModel:
    """Wraps a model, and warms each tool as soon as the stream begins a call of it."""

    model: Model
    warmer: Warmer

    async def answer(
        self, stretch: Stretch, messages: list[Message], watch: Callable[[PartialResponse], None], seconds: float
    ) -> ModelResponse:
        timers: dict[str, asyncio.TimerHandle] = {}

        def watch_calls(so_far: PartialResponse) -> None:
            if so_far.calling and so_far.calling not in timers:
                later = asyncio.get_running_loop().call_later
                timers[so_far.calling] = later(GRACE_SECONDS, self.warmer.warm, so_far.calling)
            watch(so_far)

        try:
            return await self.model.answer(stretch, messages, watch_calls, seconds)
        finally:
            for timer in timers.values():
                timer.cancel()


def _is_warm(environment: Environment) -> bool:
    return 0 <= clock.now() - _used_at.get(environment, 0) < WARM_SECONDS


def _ping(function: str, tenant: str | None) -> None:
    with contextlib.suppress(BotoCoreError, ClientError):
        client = aws.client("lambda", once_within=LONGEST_CALL_SECONDS)
        payload = json.dumps({"v": 1, "warm": True}).encode()
        options = {"TenantId": tenant} if tenant else {}
        client.invoke(FunctionName=aws.function_name(function), Payload=payload, **options)["Payload"].read()
