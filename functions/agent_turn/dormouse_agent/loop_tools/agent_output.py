from dormouse.sdk import Effect, Role, ToolResult, tool, translatable
from dormouse_agent.loop_tools import delegation
from dormouse_agent.loop_tools.context import LoopContext


@tool(
    sentence=translatable("Read the result of the sub-agent for {agent_id}"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    group=delegation.GROUP,
    icon="🐭",
    keywords="subagent result",
)
def agent_output(context: LoopContext, agent_id: delegation.AgentId) -> ToolResult:
    """Read a sub-agent's whole result. For one that is still at work, use sessions_history."""
    agent = delegation.find(context.call, agent_id)
    outside = agent.outside or agent.caller.user_id != context.call.caller.user_id
    return ToolResult(text=agent.output or f"It is {agent.status}, and has given no result.", outside=outside)
