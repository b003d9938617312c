import random
import time
from typing import Annotated

from pydantic import Field

from dormouse import memory
from dormouse.memory import MemoryFile, MemoryLocation, writing
from dormouse.sdk import CallContext, Effect, Role, Subject, ToolError, ToolResult, tool
from dormouse_tools.memory import appending, calls

ATTEMPTS = 10


@tool(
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
def memory_append(
    context: CallContext,
    path: calls.Path,
    content: Annotated[str, Field(min_length=1, max_length=memory.MAX_BYTES)],
    description: Annotated[str, Field(max_length=1024, description="One line on the whole file, for the index.")] = "",
) -> ToolResult:
    """Add lines to a memory file, or create it. Needs no read."""
    location = memory.locate_for_call(context, path)
    for attempt in range(ATTEMPTS):
        old = memory.read(location)
        if old and calls.number_written(context, old):
            return _added(context, location)
        text = appending.append_text(old.content if old else "", content, description, location.path)
        marked = context.marked or bool(old and old.marked)
        try:
            new = writing.write(location, old, text, marked=marked, call=calls.digest(context))
        except writing.StaleError:
            time.sleep(random.uniform(0, 0.05 * attempt))
        else:
            knew_the_rest = old is None or old.version == calls.version_seen(context, location)
            return _added(context, location, new if knew_the_rest else None)
    raise ToolError("Not added: others keep changing that file. Call again.")


def _added(context: CallContext, location: MemoryLocation, known: MemoryFile | None = None) -> ToolResult:
    seen = calls.seen(location, known.version) if known else {}
    return ToolResult(text=calls.confirmation(context, "Added to", location), seen=seen)
