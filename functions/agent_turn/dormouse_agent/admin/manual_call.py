"""Runs one tool call for the owner with no model, as `dormouse tool` does."""

import uuid
from typing import Any, Literal

from dormouse import clock
from dormouse.configuration import owner
from dormouse.configuration.access import ACCESS, Access
from dormouse.identity import Conversation, Record
from dormouse.runtime import aws
from dormouse.storage import config_table
from dormouse.tools.wire import CallContext, ToolResult
from dormouse_agent.adapters.cost_meter import CostMeter
from dormouse_agent.adapters.dispatch.dispatcher import Dispatcher
from dormouse_agent.adapters.stores.turn_config import StoredTurnConfig
from dormouse_agent.policy.decision import PolicyContext
from dormouse_agent.stages.run_tools import START_SECONDS
from dormouse_agent.turn.open_calls import ToolCall
from dormouse_agent.turn.tool_outcomes import InactiveResult

SECONDS = 290  # Of the function's 300.


class ManualCall(Record):
    """The event that asks for such a call."""

    v: Literal[1] = 1
    tool: str
    arguments: dict[str, Any]


async def run(request: ManualCall) -> ToolResult:
    """Runs the call as the owner.

    Whoever may invoke this function controls the AWS account, and so counts as the owner.
    """
    owner_id = config_table.read(Access, ACCESS).owner_id
    if owner_id is None:
        return ToolResult.error("The bot has no owner yet. Open the claim link first.")
    ref = uuid.uuid4().hex
    context = CallContext(
        call_id=f"hand:{ref}",
        conversation=Conversation(chat_id=owner_id),
        caller=owner.as_caller(owner_id),
        by_hand=True,
    )
    call = ToolCall(ref, ref, request.tool, request.arguments)
    config = StoredTurnConfig(context.conversation)
    await config.reload()
    dispatcher = Dispatcher(config, CostMeter(context.conversation, config))
    [decision] = await dispatcher.decide([(call, context)], PolicyContext())
    spec = dispatcher.spec(call.name)
    spare = SECONDS - START_SECONDS - (spec.timeout if spec else 0)
    last_try_at = clock.now() + min(spare, aws.REACTIVATION_SECONDS)
    while True:
        result = await dispatcher.run(call, context, decision, clock.now() + START_SECONDS)
        if not isinstance(result, InactiveResult) or clock.now() > last_try_at:
            return result
