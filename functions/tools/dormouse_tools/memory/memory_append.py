import random
import time
from typing import Annotated

from pydantic import Field

from dormouse import memory
from dormouse.memory import MemoryFile, appending, known_versions, writing
from dormouse.sdk import CallContext, Effect, Role, Subject, ToolError, ToolResult, tool, translatable
from dormouse_tools.memory import calls

ATTEMPTS = 10


@tool(
    sentence=translatable("Add to the memory file {path}: {content}"),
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
    description: Annotated[str, Field(max_length=1024, description="One line on the whole file")] = "",
) -> ToolResult:
    """Add lines to a memory file, or create it. Needs no read.

    In private, keep the person's name, language, people and preferences in memories/profile.md.
    """
    location = memory.locate_for_call(context, path)
    for attempt in range(ATTEMPTS):
        old = memory.read(location)
        if old and calls.number_written(context, old):
            return calls.confirmation(context, "Added to", old, {})
        text = appending.append_text(old.content if old else "", content, description, location.path)
        marked = context.marked or bool(old and old.marked)
        try:
            new = writing.write(location, old, text, marked=marked, call=calls.digest(context))
        except writing.StaleError:
            time.sleep(random.uniform(0, 0.05 * attempt))
        else:
            return calls.confirmation(context, "Added to", new, _known(context, old, new))
    raise ToolError("Not added: others keep changing that file. Call again.")


def _known(context: CallContext, old: MemoryFile | None, new: MemoryFile) -> dict[str, str]:
    """Returns the `seen` of an append. It counts as a read only if the model knew the rest of the file."""
    if old is None or old.version == calls.version_seen(context, new.place):
        return calls.seen(new.place, new.version)
    return known_versions.appended(new.place, old.version, new.version)
