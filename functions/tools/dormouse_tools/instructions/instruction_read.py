from typing import Annotated

from pydantic import Field

from dormouse.library import documents, instructions
from dormouse.sdk import CallContext, Effect, Role, ToolError, ToolResult, grants, tool, translatable


@tool(
    sentence=translatable("Read my standing instructions"),
    effect=Effect.READ_ONLY,
    role=Role.OWNER,
    grants=grants.table("library", "GetItem"),
    # A rewrite after a cut read would lose the rest.
    result_chars=instructions.MAX_BYTES + 200,
    icon="📜",
    keywords="rules system prompt persona project.md backup undo restore",
)
def instruction_read(
    context: CallContext,
    version: Annotated[int | None, Field(ge=1, description="An earlier version, to go back to it.")] = None,
) -> ToolResult:
    """Read the owner's standing instructions."""
    item = documents.current(instructions.KEY)
    current = documents.version_of(item)
    kept = documents.describe_kept_versions(current, documents.last_trusted(item))
    if version is not None and version != current:
        if not (earlier := documents.at_version(instructions.KEY, item, version)):
            raise ToolError(f"version: there is no version {version}; {kept}.")
        return ToolResult(text=f"[Version {version}. The current one is {current}.]\n{instructions.text_of(earlier)}")
    text = f"[Version {current}; {kept}.]\n{instructions.text_of(item)}"
    return ToolResult(
        text=text if item else "There are no instructions yet.", seen=documents.seen(instructions.KEY, current)
    )
