import math
import re
from collections import Counter
from typing import Annotated

from pydantic import Field

from dormouse.sdk import Effect, Role, ToolResult, tool
from dormouse.tools.spec import ToolSpec
from dormouse_agent.loop_tools.context import LoopContext

MAX_HITS = 5
FILLERS = "the and for you your are have has what which this that with from can please"


@tool(effect=Effect.READ_ONLY, role=Role.MEMBER, everyday=True, icon="🧰")
def tool_search(
    context: LoopContext,
    query: Annotated[str, Field(min_length=1, max_length=500, description="Tool names, or words for the job.")],
) -> ToolResult:
    """Load more tools, so that you can call them."""
    specs = [spec for spec in context.callable_tools if spec.name != "tool_search"]
    hits = _named(specs, query) or _ranked(specs, query)[:MAX_HITS]
    if not hits:
        return ToolResult(text="No tool matches. These exist: " + ", ".join(spec.name for spec in specs))
    lines = "\n".join(f"{spec.name}: {spec.summary}" for spec in hits)
    return ToolResult(text=f"Ready to call:\n{lines}", found_tools=tuple(spec.name for spec in hits))


def _named(specs: list[ToolSpec], query: str) -> list[ToolSpec]:
    """Returns the tools that the query names.

    A name that is also a word, such as "image", counts only among other names.
    """
    words = set(re.findall(r"[\w-]+", query))
    hits = [spec for spec in specs if spec.name in words]
    return hits if any("_" in spec.name for spec in hits) or 1 < len(hits) == len(words) else []


def _stems(text: str) -> set[str]:
    return {re.sub(r"(?<=...)(ing|ed|es|e|s)$", "", word) for word in re.findall(r"[^\W_]{3,}", text.lower())}


def _ranked(specs: list[ToolSpec], query: str) -> list[ToolSpec]:
    """Returns the matching tools, best first. A rare word counts for more, and double in a name or keyword."""
    titles = {spec.name: _stems(f"{spec.name} {spec.keywords}") for spec in specs}
    words = {spec.name: titles[spec.name] | _stems(spec.description) for spec in specs}
    holders = Counter(word for held in words.values() for word in held)
    wanted = _stems(query) - _stems(FILLERS)
    scores = {
        name: sum(
            math.log(1 + len(specs) / holders[word]) * (2 if word in titles[name] else 1) for word in wanted & held
        )
        for name, held in words.items()
    }
    return sorted((spec for spec in specs if scores[spec.name]), key=lambda spec: -scores[spec.name])
