from typing import Annotated

from pydantic import Field

from dormouse.library import documents, instructions
from dormouse.sdk import CallContext, Effect, Role, ToolError, ToolResult, grants, tool, translatable
from dormouse.text import well_formed

SAVED = "Saved. The new instructions apply from the next turn."


@tool(
    sentence=translatable("Replace all my standing instructions"),
    effect=Effect.REPEATABLE,
    role=Role.OWNER,
    grants=grants.table("library", "GetItem", "PutItem"),
    icon="📜",
    keywords="edit change remove rule system prompt persona project.md undo restore",
)
def instruction_rewrite(
    context: CallContext, content: Annotated[str, Field(description="The whole text, as Markdown. Empty clears it.")]
) -> ToolResult:
    """Replace the owner's standing instructions. Call instruction_read first. The old version is kept."""
    old = documents.current(instructions.KEY)
    version = documents.version_of(old)
    if documents.has_applied(old, context.call_id):
        return ToolResult(text=SAVED)
    data = documents.without_heading(well_formed(content)).encode()
    instructions.check(data, "content")
    if instructions.text_of(old).strip() and not documents.has_seen(context, instructions.KEY, version):
        raise ToolError("You have not read the current instructions. Call instruction_read, then write again.")
    new = instructions.replace(old, data, context.call_id, marked=context.marked)
    return ToolResult(text=SAVED, seen=documents.seen(instructions.KEY, new))
