"""Calls the Messages API. Each call is one attempt: retries are journal steps, so they survive a crash."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from typing import Any

import anthropic
import httpx2
from botocore.eventstream import ParserError

from dormouse.credentials import parameter_store
from dormouse.i18n import tr
from dormouse.llm import bedrock_errors, claude
from dormouse.log import logger
from dormouse.text import well_formed
from dormouse_agent.adapters.model import request as requests
from dormouse_agent.turn.ports import Fault, ModelError, ModelResponse, PartialResponse
from dormouse_agent.turn.steps import Message, Stretch

NO_CREDIT_WORDS = ("credit balance", "usage limit", "spend limit")
TOO_LONG_WORDS = ("prompt is too long", "input is too long", "context size", "context length", "context window")
FAULT_BY_STATUS = {
    400: Fault.REJECTED,
    401: Fault.BAD_KEY,
    402: Fault.NO_CREDIT,
    403: Fault.BAD_KEY,
    404: Fault.NO_MODEL,
    413: Fault.TOO_LONG,
    422: Fault.REJECTED,
}
BUSY_TYPES = ("overloaded_error", "throttlingException", "serviceUnavailableException")
"""The types of an error inside a stream, whose status is 200, that mean an outage."""
FAULT_BY_REFUSAL = {
    "access": Fault.NO_ACCESS,
    "model": Fault.NO_MODEL,
    "daily quota": Fault.OUTAGE,
    "rate": Fault.OUTAGE,
}
DAILY_QUOTA_SECONDS = 3600  # Longer than a turn waits, so a fallback answers or the person is told at once.


def connect(provider: str, *, fresh: bool = False) -> anthropic.AsyncAnthropic:
    if (client := claude.connect(provider, fresh=fresh)) is None:
        raise ModelError(Fault.NO_KEY)
    return client


class Claude:
    """The model, as one provider serves it. Every failure becomes a `ModelError`."""

    def __init__(self, provider: str | None = None) -> None:
        self._provider = provider or claude.usual_provider()

    async def answer(
        self, stretch: Stretch, messages: list[Message], watch: Callable[[PartialResponse], None], seconds: float
    ) -> ModelResponse:
        request = self._request(stretch, messages)
        return await self._send(lambda client: _stream(client, request, watch, seconds))

    async def renew(self, stretch: Stretch, messages: list[Message], seconds: float) -> ModelResponse:
        """Makes the same request as `answer` for no output, which only reads or fills the cache."""
        # AWS documents no `max_tokens` below 1.
        request = self._request(stretch, messages) | {"max_tokens": 1 if self._provider == claude.BEDROCK else 0}
        return await self._send(lambda client: _create(client, request, seconds))

    def _request(self, stretch: Stretch, messages: list[Message]) -> dict[str, Any]:
        stretch = stretch.model_copy(update={"model": claude.model_id(stretch.model, self._provider)})
        build = requests.for_bedrock if self._provider == claude.BEDROCK else requests.for_anthropic
        return build(stretch, messages)

    async def _send(self, call: Callable[[anthropic.AsyncAnthropic], Awaitable[ModelResponse]]) -> ModelResponse:
        client = await asyncio.to_thread(connect, self._provider)
        try:
            return await call(client)
        except ModelError as error:
            logger.warning("A model call failed", fault=error.fault.name, detail=str(error)[:500])
            if self._provider == claude.BEDROCK and (refusal := bedrock_errors.find(str(error))):
                wait = DAILY_QUOTA_SECONDS if refusal.kind == "daily quota" else error.retry_after
                raise ModelError(FAULT_BY_REFUSAL[refusal.kind], str(error), wait, tr(refusal.advice)) from None
            if error.fault is not Fault.BAD_KEY:
                raise
            if self._provider != claude.ANTHROPIC:
                raise ModelError(Fault.NO_ACCESS, str(error)) from None
            if (rotated := await asyncio.to_thread(connect, self._provider, fresh=True)) is client:
                raise await _with_host(error, client) from None
        try:
            return await call(rotated)
        except ModelError as error:
            raise await _with_host(error, rotated) from None


async def _with_host(error: ModelError, client: anthropic.AsyncAnthropic) -> ModelError:
    """Returns the error with the server's host, if one other than Anthropic's wants a key or refuses ours."""
    if error.fault is not Fault.BAD_KEY or str(client.base_url).rstrip("/") == claude.ANTHROPIC_URL:
        return error
    has_key = await asyncio.to_thread(parameter_store.read, parameter_store.ANTHROPIC_KEY)
    return ModelError(Fault.BAD_KEY if has_key else Fault.NO_KEY, str(error), host=client.base_url.host)


async def _create(client: anthropic.AsyncAnthropic, request: dict[str, Any], seconds: float) -> ModelResponse:
    try:
        async with asyncio.timeout(seconds):
            message = await client.messages.create(**request)
    except anthropic.APIStatusError as error:
        raise _from_status(error, has_begun=False) from None
    except (anthropic.AnthropicError, httpx2.HTTPError, TimeoutError) as error:
        raise ModelError(Fault.OUTAGE, type(error).__name__) from None
    usage = message.usage.to_dict(mode="json")
    logger.info("Cache renewal", model=request["model"], usage=usage)
    return ModelResponse([], message.stop_reason, usage, message.model)


async def _stream(
    client: anthropic.AsyncAnthropic, request: dict[str, Any], watch: Callable[[PartialResponse], None], seconds: float
) -> ModelResponse:
    text, thought, has_begun, has_call = "", "", False, False
    opening, length, calling = None, 0, ""
    try:
        async with asyncio.timeout(seconds), client.messages.stream(**request) as stream:
            async for event in stream:
                has_begun |= event.type == "content_block_start"
                if event.type == "text":
                    text += event.text
                elif event.type == "thinking":
                    thought = event.snapshot
                has_call |= event.type == "input_json"
                if event.type == "message_start":
                    opening = event.message.usage.to_dict(mode="json")
                elif event.type == "content_block_delta":
                    length += sum(len(getattr(event.delta, name, "")) for name in ("text", "thinking", "partial_json"))
                elif event.type == "content_block_start" and event.content_block.type == "tool_use":
                    calling = event.content_block.name
                watch(PartialResponse(text, thought, has_call or bool(text), opening, length, calling))
            message = await stream.get_final_message()
    except anthropic.APIStatusError as error:
        raise _from_status(error, has_begun) from None
    except (anthropic.AnthropicError, httpx2.HTTPError, TimeoutError) as error:
        raise ModelError(Fault.CUT_OFF if has_begun else Fault.OUTAGE, type(error).__name__) from None
    except (AssertionError, RuntimeError, ValueError, IndexError, ParserError) as error:
        # What the SDK raises for a stream that is empty, out of order, not JSON or fails its checksum.
        raise ModelError(Fault.CUT_OFF, type(error).__name__) from None
    written = json.dumps([block.to_dict(mode="python") for block in message.content], ensure_ascii=False)
    usage = message.usage.to_dict(mode="json")
    logger.info("Model call", model=request["model"], stop_reason=message.stop_reason, usage=usage)
    return ModelResponse(json.loads(well_formed(written)), message.stop_reason, usage, message.model)


def _from_status(error: anthropic.APIStatusError, has_begun: bool) -> ModelError:
    detail, kind = claude.error_message(error), str(error.type)
    is_cut = has_begun and kind not in BUSY_TYPES
    status = 400 if kind == "validationException" and not has_begun else error.status_code
    fault = FAULT_BY_STATUS.get(status, Fault.CUT_OFF if is_cut else Fault.OUTAGE)
    if any(words in detail.lower() for words in NO_CREDIT_WORDS):
        fault = Fault.NO_CREDIT
    elif fault is Fault.REJECTED and any(words in detail.lower() for words in TOO_LONG_WORDS):
        fault = Fault.TOO_LONG
    wait = error.response.headers.get("retry-after", "")
    return ModelError(fault, detail, retry_after=int(wait) if wait.isdecimal() else 0)
