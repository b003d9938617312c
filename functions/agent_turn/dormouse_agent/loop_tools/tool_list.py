from dormouse.sdk import Effect, Role, tool, translatable
from dormouse_agent.loop_tools.context import LoopContext


@tool(
    sentence=translatable("List my tools"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    icon="🧰",
    keywords="abilities capabilities available",
)
def tool_list(context: LoopContext) -> str:
    """List every tool that this person may use, with a line on each."""
    return "\n".join(f"{spec.name}: {spec.summary}" for spec in context.callable_tools)
