import re
from typing import Annotated

from pydantic import Field

from dormouse.sdk import Effect, Role, ToolResult, tool, translatable
from dormouse.tools.spec import ToolSpec
from dormouse_agent import catalogue
from dormouse_agent.loop_tools import account_tools, delegation
from dormouse_agent.loop_tools.context import LoopContext
from dormouse_agent.loop_tools.tool_matching import matching

GROUPED = re.compile(r"([\w-]+)\{([\w, -]+)\}")
WILDCARD = re.compile(r"\b([a-z]+_)\*")
IS_OFF = "{} fits, but its group, {}, is off. The owner can turn it on with /tools."
NOTHING_FITS = (
    "No tool fits that, so do not search again in other words. If one that the system prompt names would do, load it "
    "by its name. Otherwise use the tools that you have, or say that you cannot do it."
)


@tool(
    sentence=translatable("Look for a tool: {query}"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    everyday=True,
    icon="🧰",
)
def tool_search(
    context: LoopContext,
    query: Annotated[str, Field(min_length=1, max_length=500, description="Tool names, or English words for the job")],
) -> ToolResult:
    """Load more tools."""
    specs = [spec for spec in context.callable_tools if spec.name != "tool_search"]
    with_off = [*specs, *_switched_off(context)]
    found = _named(specs, query) or _named(with_off, query) or matching(with_off, query)
    hits = [spec for spec in found if spec.name in context.catalogue]
    others = f" These are on, and can be loaded by name: {', '.join(spec.name for spec in hits)}." if hits else ""
    if missing := _unconnected(context, with_off, hits, query):
        return ToolResult(text=account_tools.how_to_connect(missing, context) + others)
    if found and found[0].name not in context.catalogue:
        return ToolResult(text=IS_OFF.format(found[0].name, found[0].group) + others)
    if not hits:
        return ToolResult(text=NOTHING_FITS)
    hits += account_tools.companions(hits, specs)
    lines = "\n".join(f"{spec.name}: {spec.summary}" for spec in hits)
    return ToolResult(text=f"Ready to call:\n{lines}", found_tools=tuple(spec.name for spec in hits))


def _unconnected(context: LoopContext, specs: list[ToolSpec], hits: list[ToolSpec], query: str) -> ToolSpec | None:
    """Returns the tool that fits best if it lacks an account, unless one that the owner has added fits too."""
    if not context.unconnected or _named(specs, query) or any(map(account_tools.is_added, hits)):
        return None
    every = [*specs, *context.unconnected]
    found = _named(every, query) or matching(every, query)
    return found[0] if found and found[0] in context.unconnected else None


def _switched_off(context: LoopContext) -> list[ToolSpec]:
    """Returns the tools of the groups that are off, so that a lesser match is not passed off as one of them."""
    if context.state.job and context.state.job.offered is not None:  # It may only not have been given them.
        return []
    known = {None, delegation.GROUP, *(spec.group for spec in context.catalogue.values())}
    return [spec for spec in catalogue.load().values() if spec.group not in known]


def _named(specs: list[ToolSpec], query: str) -> list[ToolSpec]:
    """Returns the tools that the query names, also as in `browser_*`.

    A name that is also a word, such as "image", counts only among other names.
    """
    words = set(re.findall(r"[\w-]+", GROUPED.sub(_written_out, query)))
    beginnings = tuple(WILDCARD.findall(query))
    hits = [spec for spec in specs if spec.name in words or spec.name.startswith(beginnings)]
    return hits if any("_" in spec.name for spec in hits) or 1 < len(hits) == len(words) else []


def _written_out(grouped: re.Match[str]) -> str:
    """Returns the whole names of `pdf_{fields,fill}`, which is how the system prompt lists them."""
    return " ".join(grouped[1] + ending.strip() for ending in grouped[2].split(","))
