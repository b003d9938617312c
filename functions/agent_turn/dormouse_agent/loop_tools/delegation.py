"""Shared code of the sub-agent tools: finding a sub-agent, and checking who may control it."""

from typing import Annotated

from pydantic import Field

from dormouse.agents import tree
from dormouse.agents.tree import Agent
from dormouse.messaging.entry import InboxEntry
from dormouse.sdk import CallContext, Role, ToolError
from dormouse_agent.adapters.stores.subagents import known_links
from dormouse_agent.loop_tools.context import LoopContext

GROUP = "subagents"

AgentId = Annotated[str, Field(min_length=1, max_length=40)]


def find(call: CallContext, id_: str) -> Agent:
    if (agent := tree.find(call.conversation, id_)) is None:
        raise ToolError("agent_id: this chat has no such sub-agent. agent_status lists them.")
    return agent


def require_control(call: CallContext, agent: Agent) -> None:
    if call.caller.role is not Role.OWNER and call.caller.user_id != agent.caller.user_id:
        raise ToolError(f"That sub-agent works for {agent.caller.name}.")


def with_trust(context: LoopContext, entry: InboxEntry) -> InboxEntry:
    """Returns the entry with this conversation's outside-content mark, and the links and sites that it trusts."""
    known = {
        "links": known_links(entry.said.text, context.state.trust.links),
        "sites": tuple(context.state.trust.sites),
    }
    return entry.model_copy(update={"outside": context.call.marked, **known})
