from typing import Annotated

from pydantic import Field

from dormouse.sdk import Effect, Role, ToolResult, tool, translatable
from dormouse_agent.adapters.dispatch import truncation
from dormouse_agent.loop_tools.context import LoopContext


@tool(
    sentence=translatable("Read more of a long result"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    result_chars=truncation.PAGE_CHARS + 200,
    icon="📖",
    keywords="truncated continue rest more",
)
def result_read(
    context: LoopContext,
    result_id: Annotated[str, Field(pattern=r"^[\w-]{1,64}$", description="From the note that ended the result.")],
    offset: Annotated[int, Field(ge=0, description="The character at which to go on.")],
) -> ToolResult:
    """Read on in a tool result that was cut short."""
    return truncation.read_on(context.call.conversation, result_id, offset)
