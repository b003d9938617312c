from typing import Annotated

from pydantic import Field

from dormouse.agents import tree
from dormouse.messaging import inbox
from dormouse.messaging.entry import MessageContent
from dormouse.sdk import Effect, Role, ToolError, ToolResult, tool, translatable
from dormouse_agent.loop_tools import delegation
from dormouse_agent.loop_tools.context import LoopContext

MAX_SENT = 20


@tool(
    sentence=translatable("Send a message to the agent {agent_id}: {message}"),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    harmless="The message marks the agent that reads it, so its calls ask as these do.",
    group=delegation.GROUP,
    icon="🐭",
    keywords="steer message tell subagent",
)
def agent_send(
    context: LoopContext, agent_id: delegation.AgentId, message: Annotated[str, Field(min_length=1, max_length=10_000)]
) -> ToolResult:
    """Send a message to a sub-agent, which reads it at its next step, or to "parent". One that has finished goes on."""
    call, own_id = context.call, tree.id_of(context.call.conversation)
    if call.conversation.job and not own_id:
        raise ToolError("A task cannot set sub-agents to work.")
    if agent_id == own_id or (agent_id == "parent" and not own_id):
        raise ToolError("agent_id: that is you.")
    agent = delegation.find(call, own_id if agent_id == "parent" and own_id else agent_id)
    delegation.require_control(call, agent)
    if own_id and tree.count_sent(call.conversation, own_id) > MAX_SENT:
        raise ToolError(f"A sub-agent can send {MAX_SENT} messages. Put the rest in your result.")
    to = agent.parent if agent_id == "parent" else agent.conversation
    if agent.status == "stopped" or (to == agent.conversation and not tree.set_status(agent, "running")):
        raise ToolError("It was stopped, which is final.")
    least = agent.caller if call.caller.role.covers(agent.caller.role) else call.caller
    note = tree.entry(
        f"note:{call.call_id}", "note", to, least, MessageContent(author=own_id or "parent", text=message)
    )
    inbox.post(delegation.with_trust(context, note))
    is_revived = agent_id != "parent" and agent.parent.key == call.conversation.key
    return ToolResult(
        text="Sent.", children={agent.id: context.state.subagents.running.get(agent.id, True)} if is_revived else {}
    )
