"""Refuses a task's `model` or `check` when it is set, and before anyone is asked to approve it.

The agent does this, since the reminder tools' functions know neither the tools nor the prices.
"""

import asyncio
from collections.abc import Mapping
from typing import Any

from dormouse.identity import Role
from dormouse.llm import choices
from dormouse.messaging.entry import Job
from dormouse.money.prices import UNKNOWN
from dormouse.reminders import checks, store
from dormouse.reminders.record import run_name
from dormouse.text import shorten
from dormouse.tools.wire import CallContext, ToolError
from dormouse_agent.adapters.stores.turn_config import StoredTurnConfig
from dormouse_agent.checks import authority
from dormouse_agent.policy.decision import PolicyConfig, decide
from dormouse_agent.turn.open_calls import ToolCall

TOOLS = ("reminder_set", "reminder_update")


async def refusal(call: ToolCall, context: CallContext, config: StoredTurnConfig, policy: PolicyConfig) -> str | None:
    """Returns what is wrong with the model or check that a call gives a task, or None."""
    if call.name not in TOOLS:
        return None
    model, check = call.arguments.get("model"), call.arguments.get("check")
    if isinstance(model, str) and (reason := _of_model(model, context, config)):
        return f"model: {reason}"
    if not (check and isinstance(check, dict)):
        return None
    try:
        parsed = checks.parse(check)
    except ToolError as error:
        return str(error)
    if reason := authority.why_unfit(parsed, config.tools.get(parsed.tool)):  # Its time limit needs the main thread.
        return f"check: {reason}"
    return await asyncio.to_thread(_of_check, parsed, call.arguments, context, config, policy)


def _of_model(name: str, context: CallContext, config: StoredTurnConfig) -> str | None:
    if (choice := choices.parse(name)) is None:
        return None
    model, chats = choices.model_id(choice), config.prompt.model
    rate, usual = config.prices.rate(model), config.prices.rate(chats) or UNKNOWN
    if choice == choices.SMALL or model == chats:
        return None
    if rate is None:
        known = ", ".join((choices.SMALL, *choices.SHORT_NAMES))
        return f"{shorten(name, 100)} is not known. Give {known}, or an id that has a price, as in prices.json."
    if context.caller.role is not Role.OWNER and (rate.input > usual.input or rate.output > usual.output):
        return f"only the owner may choose {model}, which costs more than this chat's model."
    return None


def _of_check(
    check: checks.Check, given: Mapping[str, Any], context: CallContext, config: StoredTurnConfig, policy: PolicyConfig
) -> str | None:
    spec = config.tools.get(check.tool)
    id_ = given.get("reminder_id")
    old = store.find(id_) if type(id_) is int and 0 < id_ < 2**53 else None
    if old and not old.may_be_changed_by(context.caller):
        return None  # The tool refuses it.
    job = Job(
        origin="reminder",
        name="",
        budget=0,
        tools=_names(given.get("tools"), old.tools if old else ()),
        hosts=_names(given.get("hosts"), old.hosts if old else ()),
    )
    where, caller = (old.conversation, old.creator) if old else (context.conversation, context.caller)
    in_run = CallContext(
        call_id=context.call_id,
        conversation=where.model_copy(update={"job": run_name(0)}),
        caller=caller,
        marked=context.marked or bool(old and old.marked),
    )
    decision = decide(spec, check.arguments, in_run, authority.policy_context(check, "", job, caller), policy)
    reason = authority.why_refused(decision)
    return f"check: {reason}" if reason else None


def _names(given: object, otherwise: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(str, given)) if isinstance(given, list) else otherwise
