from typing import Annotated

from pydantic import Field

from dormouse.library import bundles, documents, skill_format, skills
from dormouse.library.skills import Skill
from dormouse.sdk import CallContext, Effect, Role, ToolError, ToolResult, grants, tool, translatable
from dormouse.text import well_formed
from dormouse_tools.skills import switches


@tool(
    sentence=translatable("Save the skill {name}, for every chat"),
    effect=Effect.REPEATABLE,
    role=Role.OWNER,
    grants=switches.GRANTS + grants.table("library", "GetItem", "PutItem"),
    layers=("text",),
    icon="📖",
    keywords="learn playbook procedure routine teach save edit undo restore",
)
def skill_write(
    context: CallContext,
    name: Annotated[str, Field(description="Such as weekly-review")],
    content: Annotated[
        str,
        Field(
            description="The whole SKILL.md: YAML front matter with `name` and `description` (what it does and when"
            " to use it), then the steps. For a skill that only a schedule may run, add"
            " `metadata: {invocation: schedule}`."
        ),
    ],
) -> ToolResult:
    """Create or replace a skill: a procedure to follow again, in any chat. To replace one, read it first."""
    skill_format.check_name(name, "name")
    source = documents.without_heading(well_formed(content)).encode()
    listing = skill_format.describe(name, source, "content")
    if name in switches.disabled():
        raise ToolError(
            f"name: {name} is turned off by skills_disabled in plugins.json, or /skills. Choose another name."
        )
    key, saved = skills.key(name), f"Saved {name}."
    if listing.invoked:
        saved += " It runs only from a schedule."
    saved = " ".join([saved, *skill_format.warnings(source)])
    old = documents.current(key)
    if documents.has_applied(old, context.call_id):
        return ToolResult(text=saved)
    owned = skills.stored(old)
    before = owned or skills.as_shipped(name)
    if before and not documents.has_seen(context, key, documents.version_of(old)):
        read = f'skill_read(name="{name}", version={before.version})'
        raise ToolError(f"{name} exists and you have not read its current version. Call {read}, then write again.")
    if not owned:
        skills.make_sure_of_room(name)
    bundle = owned.bundle if owned else bundles.put(name, before.other_files() if before else {})
    new = Skill(listing, 0, source, before.paths if before else (), bundle)
    version = skills.replace(old, new, context.call_id, marked=context.marked)
    return ToolResult(text=saved, seen=documents.seen(key, version))
