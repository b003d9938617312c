from typing import Annotated

from pydantic import Field

from dormouse.sdk import Effect, Role, ToolResult, tool, translatable
from dormouse_agent.loop_tools.context import LoopContext


@tool(
    sentence=translatable("End my turn without a reply"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    everyday=True,
    icon="🤫",
)
def stay_silent(context: LoopContext, reason: Annotated[str, Field(max_length=500)] = "") -> ToolResult:
    """End the turn with no reply. reason: up to 500 characters."""
    return ToolResult(text="You said nothing.", silences=True)
