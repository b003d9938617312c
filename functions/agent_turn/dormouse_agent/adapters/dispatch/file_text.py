"""Keeps the text that was read from an attachment, so that a search of the history finds it."""

import asyncio

from botocore.exceptions import BotoCoreError, ClientError

from dormouse import clock
from dormouse.credentials.redaction import redact
from dormouse.log import logger
from dormouse.messaging import history
from dormouse.messaging.history import FileText
from dormouse.tools.wire import CallContext, ToolResult
from dormouse_agent.turn.open_calls import ToolCall

KEPT_CHARS = 60_000
"""More than one read gives, and within an item's 400 kB in any script."""


async def keep(call: ToolCall, context: CallContext, result: ToolResult) -> None:
    """Stores the result of a call, if that read an attachment. A failure is only logged, as for the audit record."""
    if call.name != FileText.TOOL or result.is_error:
        return
    here, text = context.conversation, redact(result.text[:KEPT_CHARS])
    if read := FileText.of_read(here.chat_id, call.arguments, text, int(clock.now())):
        try:
            await asyncio.to_thread(history.record_file_text, here.scope, read)
        except (BotoCoreError, ClientError):
            logger.exception("A file's text was not kept for search")
