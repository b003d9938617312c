from dormouse import memory
from dormouse.memory import writing
from dormouse.sdk import CallContext, Effect, Role, ToolResult, grants, tool
from dormouse_tools.memory import calls


@tool(
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    asks="always",
    grants=grants.table("memory", "GetItem", "Query", "DeleteItem"),
    layers=("text",),
    icon="🧠",
    keywords="remove erase wipe notes",
)
def memory_forget(context: CallContext, path: calls.Path) -> ToolResult:
    """Delete a memory file for good, with its earlier versions."""
    location = memory.locate_for_call(context, path)
    shown = calls.address(context, location)
    if writing.forget(location):
        text = f"Forgot {shown} and its earlier versions."
    else:
        text = f"Nothing is kept at {shown}: it is forgotten already, or the path is wrong."
    return ToolResult(text=text, seen=calls.seen(location, None))
