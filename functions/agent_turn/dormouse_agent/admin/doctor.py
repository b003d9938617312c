"""Tries the models for `dormouse doctor`, with the agent's own key, role, prompt and spending caps."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

from dormouse.configuration import models_in_use
from dormouse.configuration.access import ACCESS, Access
from dormouse.identity import Caller, Conversation, Role
from dormouse.llm import claude
from dormouse.money.ledger import CapReachedError
from dormouse.money.prices import Usage
from dormouse.runtime import env_vars
from dormouse.storage import config_table
from dormouse_agent.adapters.cost_meter import CostMeter
from dormouse_agent.adapters.model.cache_renewer import MeteredRenewer
from dormouse_agent.adapters.model.claude import Claude
from dormouse_agent.adapters.model.metered import EXPECTED_OUTPUT
from dormouse_agent.adapters.stores.turn_config import StoredTurnConfig
from dormouse_agent.prompt import FEATURES
from dormouse_agent.turn.context_size import fixed_size
from dormouse_agent.turn.markup import text_block
from dormouse_agent.turn.ports import Fault, ModelError, ModelResponse
from dormouse_agent.turn.steps import Block, Message, Stretch

SECONDS = 45
SEARCH = 'This is a test. Call tool_search once with the query "poll". After its result, answer only: OK'

Finding = dict[str, Any]


@dataclass
class _MeteredClient:
    """Makes the checks' model calls, and charges them to the owner."""

    cost_meter: CostMeter
    caller: Caller

    async def ask(self, stretch: Stretch, messages: list[Message], provider: str | None = None) -> ModelResponse:
        estimate = Usage(model=stretch.model, cache_write=fixed_size(stretch).tokens, output=EXPECTED_OUTPUT)
        try:
            async with self.cost_meter.charge(
                self.caller, "doctor", self.cost_meter.cost(estimate), stretch.model
            ) as charge:
                try:
                    response = await Claude(provider).answer(stretch, messages, lambda _: None, SECONDS)
                except ModelError as error:
                    charge.uses = None if error.fault is Fault.CUT_OFF else ()
                    raise
                charge.uses = [use] if (use := Usage.of(stretch.model, response.usage, response.model)).prompt else None
        except CapReachedError as error:
            raise ModelError(Fault.CAPPED, f"the {error.cap.name} is spent") from None
        return response


async def run(depth: str) -> list[Finding]:
    """Runs one set of checks: "live", "search", or else whether each model answers."""
    owner = Caller(user_id=config_table.read(Access, ACCESS).owner_id or 0, name="Owner", role=Role.OWNER)
    config = StoredTurnConfig(here := Conversation(chat_id=owner.user_id))
    await config.reload()
    client = _MeteredClient(CostMeter(here, config), owner)
    check = {"live": _assumptions, "search": _search}.get(depth, _models)
    return [finding async for finding in check(client, config)]


async def _models(client: _MeteredClient, config: StoredTurnConfig) -> AsyncIterator[Finding]:
    models: list[tuple[str, str | None]] = [(model, None) for model in models_in_use.listed()]
    if fallback := env_vars.FALLBACK_MODEL.optional():
        models.append((fallback, env_vars.FALLBACK_PROVIDER.optional()))
    for model, provider in dict.fromkeys(models):
        try:
            response = await _greet(client, model, [], provider)
        except ModelError as error:
            yield _failed(model, error)
        else:
            has_price = config.prices.rate(model, response.model) is not None
            yield {"subject": model, "fault": None if has_price else "NO_PRICE", "detail": ""}


async def _search(client: _MeteredClient, config: StoredTurnConfig) -> AsyncIterator[Finding]:
    """Checks that Anthropic's search is on, by offering it without asking for a search.

    An organization that has turned it off gets a 400.
    """
    subject = "Anthropic's search is on"
    try:
        await _greet(client, env_vars.CHEAP_MODEL(), [claude.SEARCH_TOOL])
    except ModelError as error:
        yield _failed(subject, error)
    else:
        yield _held(subject, True)


async def _greet(client: _MeteredClient, model: str, tools: list[Block], provider: str | None = None) -> ModelResponse:
    stretch = Stretch(fingerprint="", model=model, features=(), system=[text_block("Answer only: OK")], tools=tools)
    return await client.ask(stretch, [_user(text_block("Are you there?"))], provider)


async def _assumptions(client: _MeteredClient, config: StoredTurnConfig) -> AsyncIterator[Finding]:
    """Checks what the loop relies on against the real API, in two calls and a renewal of the cache."""
    prompt, messages = config.prompt, [_user(text_block(SEARCH))]
    tools = prompt.tools(FEATURES)
    stretch = Stretch(
        fingerprint="",
        model=prompt.model,
        effort=prompt.effort,
        features=FEATURES,
        system=prompt.system(FEATURES),
        tools=tools,
    )
    subject = "Our prompt, every tool's schema, thinking, effort and cache markers are accepted"
    try:
        first = await client.ask(stretch, messages)
        yield _held(subject, True)
        calls = [block for block in first.content if block["type"] == "tool_use"]
        yield _held("A streamed tool call arrives whole", first.stop_reason == "tool_use" and bool(calls))
        if not calls:
            return
        found = [{"type": "tool_reference", "tool_name": tool["name"]} for tool in tools if "defer_loading" in tool]
        results = [{"type": "tool_result", "tool_use_id": call["id"], "content": found[:1] or "None"} for call in calls]
        said = [block for block in first.content if block["type"] != "text" or block["text"].strip()]
        subject = "Stored thinking and a deferred tool are taken back"
        messages += [Message(role="assistant", content=said), _user(*results)]
        second = await client.ask(stretch, messages)
        yield _held(subject, True)
        cached = Usage.of(prompt.model, second.usage)
        yield _held("The second call reads the cache", bool(cached.cache_read))
        yield _held("The cache is kept for an hour", bool(cached.cache_write_1h))
        subject = "A request for no output renews the cache"
        usage = await MeteredRenewer(client.cost_meter).renew(stretch, messages, client.caller, cached.prompt, SECONDS)
        yield _held(subject, Usage.of(prompt.model, usage).cache_read >= cached.cache_read + cached.cache_write > 0)
    except ModelError as error:
        yield _failed(subject, error)


def _user(*content: Block) -> Message:
    return Message(role="user", content=list(content))


def _held(subject: str, holds: bool) -> Finding:
    return {"subject": subject, "fault": None if holds else "UNEXPECTED", "detail": ""}


def _failed(subject: str, error: ModelError) -> Finding:
    return {"subject": subject, "fault": error.fault.name, "detail": str(error)[:300], "advice": error.advice}
