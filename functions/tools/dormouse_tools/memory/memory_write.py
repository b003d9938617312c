from dataclasses import replace
from typing import Annotated

from pydantic import Field

from dormouse import memory
from dormouse.memory import writing
from dormouse.sdk import CallContext, Effect, Role, Subject, ToolError, ToolResult, tool, translatable
from dormouse_tools.memory import calls

Content = Annotated[str, Field(min_length=1, description="Markdown, after front matter: name, description")]


@tool(
    sentence=translatable("Write the memory file {path}"),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    carries_data_out=True,
    harmless=calls.UNDOABLE,
    subjects=(Subject(kind="memory", argument="path"),),
    grants=calls.WRITE_GRANTS,
    layers=("text",),
    everyday=True,
    icon="🧠",
)
def memory_write(context: CallContext, path: str, content: Content) -> ToolResult:
    """Create a memory file, or replace one that you have read."""
    location = memory.locate_for_call(context, path)
    shown, old = calls.address(context, location), memory.read(location)
    stale = ToolError(f"Not saved: you have not read the current version of {shown}. Read it, then write again.")
    if old and (number := calls.number_written(context, old)):
        return _saved(context, replace(old, number=number))
    if not context.by_hand:
        if old is None and calls.version_seen(context, location):
            text = f"Not saved: {shown} was deleted after you read it. Write it again only if that is still wanted."
            return ToolResult(text=text, is_error=True, seen=calls.seen(location, None))
        if old and old.version != calls.version_seen(context, location):
            raise stale
    # The mark stays when the model overwrites a marked file, since it made the new text from that file.
    marked = context.marked or bool(old and old.marked and not context.by_hand)
    try:
        return _saved(context, writing.write(location, old, content, marked=marked, call=calls.digest(context)))
    except writing.StaleError:
        raise stale from None


def _saved(context: CallContext, file: memory.MemorySummary) -> ToolResult:
    return calls.confirmation(context, "Saved", file, calls.seen(file.place, file.version))
