from dormouse.agents.profiles import PROFILES, Profiles
from dormouse.sdk import Effect, Role, tool, translatable
from dormouse.storage import config_table
from dormouse_agent.loop_tools import delegation
from dormouse_agent.loop_tools.context import LoopContext


@tool(
    sentence=translatable("List the agents that I can start"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    group=delegation.GROUP,
    icon="🐭",
    keywords="subagent kinds profiles",
)
def agents_list(context: LoopContext) -> str:
    """List the named agents that agent_spawn can start."""
    return "\n".join(
        f"- {name}: {each.description}" for name, each in config_table.read(Profiles, PROFILES).all.items()
    )
