from dormouse import library
from dormouse.sdk import CallContext, Effect, Role, tool, translatable
from dormouse_tools.skills import switches


@tool(
    sentence=translatable("List my skills"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    grants=switches.GRANTS,
    icon="📖",
    keywords="playbooks procedures",
)
def skill_list(context: CallContext) -> str:
    """List the skills, each with its description."""
    return library.for_prompt(switches.disabled(), with_instructions=False).index or "There are no skills."
