from typing import Annotated

from pydantic import Field

from dormouse.library import StaleError, documents, instructions
from dormouse.sdk import CallContext, Effect, Role, ToolError, ToolResult, grants, tool, translatable
from dormouse.text import well_formed

MAX_ATTEMPTS = 8
ADDED = "Added. It applies from the next turn."


@tool(
    sentence=translatable("Add to my standing instructions: {content}"),
    effect=Effect.REPEATABLE,
    role=Role.OWNER,
    grants=grants.table("library", "GetItem", "PutItem"),
    icon="📜",
    keywords="always never from now on behaviour system prompt persona project.md",
)
def instruction_append(
    context: CallContext,
    content: Annotated[str, Field(pattern=r"\S", description="Markdown that makes sense without this conversation.")],
) -> ToolResult:
    """Add a rule to the owner's standing instructions, which apply in every chat. Facts belong in memory."""
    addition = documents.plain(well_formed(content)).strip("\n").rstrip()
    for _ in range(MAX_ATTEMPTS):
        old = documents.current(instructions.KEY)
        text, version = instructions.text_of(old).rstrip(), documents.version_of(old)
        if documents.has_applied(old, context.call_id):
            return ToolResult(text=ADDED)
        if f"\n{text}".endswith(f"\n{addition}"):
            return ToolResult(text="The instructions already end with this.")
        data = (f"{text}\n\n{addition}\n" if text else f"{addition}\n").encode()
        instructions.check(data, "The instructions with this content")
        try:
            new = instructions.replace(old, data, context.call_id, marked=context.marked)
        except StaleError:
            continue
        knows_all = not text or documents.has_seen(context, instructions.KEY, version)
        return ToolResult(text=ADDED, seen=documents.seen(instructions.KEY, new) if knows_all else {})
    raise ToolError("Not added: the instructions kept changing. Try again.")
