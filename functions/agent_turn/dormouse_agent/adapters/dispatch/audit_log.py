"""Writes tool calls to the audit record."""

import asyncio
import json

from botocore.exceptions import BotoCoreError, ClientError

from dormouse import clock
from dormouse.log import logger
from dormouse.monitoring import audit
from dormouse.tools.wire import CallContext
from dormouse_agent.turn.open_calls import ToolCall


async def record(
    call: ToolCall,
    context: CallContext,
    outcome: audit.Outcome,
    result: str,
    *,
    began: float = 0,
    outside: bool = False,
) -> None:
    """Records one call and its outcome. A failure is only logged, since the result must still reach the journal."""
    event = audit.Event(
        call_id=context.call_id,
        at=began or clock.now(),
        chat_id=context.conversation.chat_id,
        user_id=context.caller.user_id,
        name=context.caller.name,
        tool=call.name,
        arguments=audit.redact_and_shorten(json.dumps(call.arguments, ensure_ascii=False)),
        outcome=outcome,
        result=audit.redact_and_shorten(result),
        ms=round((clock.now() - began) * 1000) if began else 0,
        outside=outside or context.marked,
    )
    logger.info("Tool call", tool=event.tool, outcome=outcome, ms=event.ms, call_id=event.call_id)
    try:
        await asyncio.to_thread(audit.record, context.conversation.scope, event)
    except (BotoCoreError, ClientError):
        logger.exception("A call is missing from the audit record")
