from dormouse import memory
from dormouse.policy import links
from dormouse.sdk import CallContext, Effect, Role, ToolResult, grants, tool, translatable
from dormouse_tools.memory import calls


@tool(
    sentence=translatable("Read the memory file {path}"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    grants=grants.table("memory", "GetItem"),
    result_chars=memory.MAX_BYTES,
    everyday=True,
    icon="🧠",
)
def memory_read(context: CallContext, path: str) -> ToolResult:
    """Read a memory file."""
    location = memory.locate_for_call(context, path)
    file = memory.read(location)
    if file is None:
        text = f"path: there is no {calls.address(context, location)}."
        return ToolResult(text=text, is_error=True, seen=calls.seen(location, None))
    return ToolResult(
        text=file.content or "(The file is empty.)",
        outside=(outside := calls.is_outside(context, file)),
        links=() if outside else tuple(links.find(file.content)),
        seen=calls.seen(location, file.version),
    )
