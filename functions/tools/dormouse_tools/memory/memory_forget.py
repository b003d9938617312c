from dormouse import memory
from dormouse.i18n import tr
from dormouse.memory import store, writing
from dormouse.sdk import CallContext, Effect, Role, ToolResult, grants, tool, translatable
from dormouse.telegram.pieces import Piece, keyboard
from dormouse_tools.memory import calls


@tool(
    sentence=translatable("Delete the memory file {path} for good"),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    asks="always",
    grants=grants.table("memory", "GetItem", "Query", "PutItem", "DeleteItem"),
    layers=("text",),
    icon="🧠",
    keywords="remove erase wipe notes",
)
def memory_forget(context: CallContext, path: calls.Path) -> ToolResult:
    """Delete a memory file for good, with its earlier versions."""
    location = memory.locate_for_call(context, path)
    shown = calls.address(context, location)
    was_there = writing.forget(location, marked=context.marked)
    if context.marked and store.read_deleted(location):
        text = f"Deleted {shown}. Its last trusted version is kept for the person, who has been shown this."
        return ToolResult(text=text, receipt=_receipt(shown, location.scope), seen=calls.seen(location, None))
    if was_there:
        text = f"Forgot {shown} and its earlier versions."
    else:
        text = f"Nothing is kept at {shown}: it is forgotten already, or the path is wrong."
    return ToolResult(text=text, seen=calls.seen(location, None))


def _receipt(path: str, scope: int) -> Piece:
    text = tr(
        "🧠 I deleted {path}. Since this conversation holds text from outside, I kept the last version that was "
        "written without any. I cannot read it. In /memory you can restore it, or delete it for good.",
        path=path,
    )
    return Piece(text=text, buttons=keyboard([{tr("All files"): f"/memory chat {scope}"}]))
