from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from dormouse import clock, memory
from dormouse.formats import search_terms
from dormouse.policy import links
from dormouse.sdk import CallContext, Effect, Role, ToolError, ToolResult, grants, tool, translatable
from dormouse.search import memory_ranking
from dormouse_tools.memory import calls

LINES_PER_FILE = 5
READING_SECONDS = 15


@tool(
    sentence=translatable("Search my memory for {query}"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    grants=grants.table("memory", "Query"),
    layers=("text",),
    timeout=40,
    memory=1769,  # One whole core.
    everyday=True,
    icon="🧠",
)
def memory_search(
    context: CallContext,
    query: Annotated[str, Field(max_length=500)],
    max_results: Annotated[int, Field(ge=1, le=200)] = 50,
) -> ToolResult:
    """Search memory by keywords."""
    if not (words := search_terms.query_words(query) or search_terms.words(query)):
        raise ToolError("query: give at least one word or number.")
    unsearched = calls.visible_scopes(context)
    ranked = memory_ranking.rank(_files(unsearched), words)
    parts, left, outside = [], max_results, False
    for file in ranked.files:
        if left <= 0:
            break
        # One file must not crowd out the others, unless there are few of them.
        share = max(min(LINES_PER_FILE, max_results // 3), max_results // len(ranked.files), 1)
        lines = ranked.best_lines(file, min(share, left))
        heading = f"{calls.address(context, file.place)} {file.description and f'({file.description})'}".rstrip()
        parts.append("\n".join([heading, *(f"{number}: {text}" for number, text in lines)]))
        left -= len(lines) or 1
        outside |= calls.is_outside(context, file)
    if more := len(ranked.files) - len(parts):
        parts.append(f"{more:,} more file(s) match less well.")
    parts = parts or ["No memory file holds any of those words."]
    if unsearched:
        parts.append(f"There was no time to search {len(unsearched):,} other chat(s).")
    text = "\n\n".join(parts)
    return ToolResult(text=text, outside=outside, links=() if outside else tuple(links.find(text)))


def _files(unsearched: list[int]) -> Iterator[memory.MemoryFile]:
    """Yields the files of each scope while there is time, and takes that scope off the list."""
    stop_at = clock.now() + READING_SECONDS
    while unsearched and clock.now() < stop_at:
        yield from memory.files(unsearched.pop(0))
