"""Keeps the text that was read from an attachment, so that a search of the history finds it."""

import asyncio

from botocore.exceptions import BotoCoreError, ClientError

from dormouse import clock
from dormouse.credentials.redaction import redact
from dormouse.log import logger
from dormouse.messaging import history
from dormouse.messaging.history import FileText
from dormouse.storage import chat_files
from dormouse.tools.wire import CallContext, ToolResult
from dormouse_agent.turn.open_calls import ToolCall

KEPT_CHARS = 60_000
"""More than one read gives, and within an item's 400 kB in any script."""


async def keep(call: ToolCall, context: CallContext, result: ToolResult) -> None:
    """Stores the result of a call, if that read an attachment. A failure is only logged, as for the audit record."""
    if call.name != FileText.TOOL or result.is_error:
        return
    scope, chat_id, arguments = context.conversation.scope, context.conversation.chat_id, call.arguments
    whole = chat_files.WHOLE_KEY.fullmatch(str(arguments.get("path", "")).strip())
    if whole and context.sees_every_scope:  # The text belongs to the file's chat, and is forgotten or pruned with it.
        scope = chat_id = int(whole[1])
        arguments = {**arguments, "path": whole[2]}
    if read := FileText.of_read(chat_id, arguments, redact(result.text[:KEPT_CHARS]), int(clock.now())):
        try:
            await asyncio.to_thread(history.record_file_text, scope, read)
        except (BotoCoreError, ClientError):
            logger.exception("A file's text was not kept for search")
