from typing import Annotated

from pydantic import Field

from dormouse.sdk import Effect, Role, tool, translatable
from dormouse_agent.loop_tools.context import LoopContext


@tool(
    sentence=translatable("Note a thought: {thought}"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    icon="💭",
    keywords="scratchpad reason reflect",
)
def think(context: LoopContext, thought: Annotated[str, Field(min_length=1, max_length=20_000)]) -> str:
    """Write down a thought between steps. It changes nothing, and is not sent."""
    return "Noted."
