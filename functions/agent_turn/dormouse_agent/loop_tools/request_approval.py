from typing import Annotated

from pydantic import Field

from dormouse.sdk import Effect, Role, tool, translatable
from dormouse_agent.loop_tools.context import LoopContext


@tool(
    sentence=translatable("Go ahead with this: {action}"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    asks="every time",
    icon="🔐",
    keywords="permission confirm consent",
)
def request_approval(
    context: LoopContext,
    action: str,
    reason: str,
    timeout: Annotated[int | None, Field(description="Seconds. A day if not given.")] = None,
    approvers: Annotated[list[int] | None, Field(description="User ids, of those that the owner's rules name.")] = None,
) -> str:
    """Ask the owner for a yes or no before a weighty step. Tools that need approval ask for it by themselves."""
    return "Approved. This gives no tool a permission that it lacks."
