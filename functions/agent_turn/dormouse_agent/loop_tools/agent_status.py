from dormouse import i18n
from dormouse.agents import tree
from dormouse.sdk import Effect, Role, ToolResult, tool, translatable
from dormouse_agent.loop_tools import delegation
from dormouse_agent.loop_tools.context import LoopContext

SHOWN = 30


@tool(
    sentence=translatable("Look at this chat's sub-agents"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    group=delegation.GROUP,
    icon="🐭",
    keywords="subagents swarm progress cost",
)
def agent_status(context: LoopContext) -> ToolResult:
    """Show this chat's latest sub-agents as a tree, with their state and cost."""
    call = context.call
    shown = list(tree.below(call.conversation.chat, tree.listed(call.conversation)))[-SHOWN:]
    outside = any(each.marked or each.caller.user_id != call.caller.user_id for each in shown)
    with i18n.language(i18n.ENGLISH):
        return ToolResult(text=tree.describe(shown) if shown else "There are no sub-agents.", outside=outside)
