from dormouse.sdk import CallContext, Effect, Role, tool
from dormouse.search import snapshots
from dormouse_tools.history import views

SECONDS = 100


@tool(
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    internal=True,
    grants=views.GRANTS,
    layers=views.LAYERS,
    timeout=240,
    memory=views.MEMORY,
)
def dormouse_index_history(context: CallContext) -> str:
    """Bring the saved snapshot of this chat's history up to date. The agent starts it, and does not wait."""
    here = context.conversation
    views.update(snapshots.restore(str(here.scope), None), here.chat_ids, SECONDS, SECONDS)
    return "Saved."
