from typing import Annotated

from pydantic import Field

from dormouse import library
from dormouse.library import skill_search
from dormouse.sdk import CallContext, Effect, Role, tool, translatable
from dormouse_tools.skills import switches

MAX_FOUND = 15


@tool(
    sentence=translatable("List my skills"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    grants=switches.GRANTS,
    layers=("text",),
    icon="📖",
    keywords="playbooks procedures",
)
def skill_list(context: CallContext, query: Annotated[str, Field(max_length=200, description="Words")] = "") -> str:
    """List the skills, each with its description, or search them."""
    skills = library.for_prompt(switches.disabled(), with_instructions=False).skills
    if query.strip():
        hits = skill_search.best(skills, query, MAX_FOUND)
        return "\n".join(each.line for each in hits) or "No skill has such words. Try others, or no query."
    return "\n".join(each.line for each in skills) or "There are no skills."
