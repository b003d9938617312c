"""Cuts long tool results short. The model sees the start and how to read on; the whole is kept in the bucket."""

from dormouse.identity import Conversation
from dormouse.storage import bucket
from dormouse.tools.wire import ToolError, ToolResult

PAGE_CHARS = 24_000


def keep_and_cut(conversation: Conversation, result_id: str, result: ToolResult, limit: int) -> str:
    """Stores the whole result, and returns its first `limit` characters."""
    kept = ToolResult(text=result.text, outside=result.outside)
    bucket.put(_key(conversation, result_id), kept.model_dump_json().encode(), "application/json")
    return _page(result_id, result.text, 0, limit)


def read_on(conversation: Conversation, result_id: str, offset: int) -> ToolResult:
    """Returns the part of a stored result that begins at `offset`."""
    stored = bucket.get(_key(conversation, result_id))
    if stored is None:
        raise ToolError(f"result_id: no result {result_id} is kept. Results last a week; make the call again.")
    result = ToolResult.model_validate_json(stored)
    if offset >= len(result.text):
        raise ToolError(f"offset: the result has only {len(result.text)} characters.")
    return result.model_copy(update={"text": _page(result_id, result.text, offset, PAGE_CHARS)})


def _key(conversation: Conversation, result_id: str) -> str:
    return f"results/{conversation.key}/{result_id}.json"


def _page(result_id: str, text: str, offset: int, limit: int) -> str:
    end = offset + limit
    if end >= len(text):
        return text[offset:]
    way_on = f'result_read(result_id="{result_id}", offset={end})'
    return f"{text[offset:end]}\n[Cut at character {end} of {len(text)}. For more, call {way_on}.]"
