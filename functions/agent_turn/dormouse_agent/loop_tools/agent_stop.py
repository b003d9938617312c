from dormouse.agents import tree
from dormouse.sdk import Effect, Role, ToolError, ToolResult, tool, translatable
from dormouse_agent.loop_tools import delegation
from dormouse_agent.loop_tools.context import LoopContext


@tool(
    sentence=translatable("Stop the sub-agent for {agent_id}"),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    group=delegation.GROUP,
    icon="🐭",
    keywords="subagent cancel kill",
)
def agent_stop(context: LoopContext, agent_id: delegation.AgentId) -> ToolResult:
    """Stop a sub-agent that you started, and all that it started."""
    agent = delegation.find(call := context.call, agent_id)
    delegation.require_control(call, agent)
    if agent.parent.key != call.conversation.key:
        raise ToolError("agent_id: only the agent that started it can stop it.")
    stopped = tree.stop([agent, *tree.below(agent.conversation, tree.listed(call.conversation))])
    return ToolResult(text=f"Stopped {stopped}." if stopped else f"It is {agent.status}.", children={agent.id: None})
