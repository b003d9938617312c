from datetime import UTC, datetime
from typing import Annotated

from pydantic import Field

from dormouse.formats import time_zones
from dormouse.sdk import CallContext, Effect, Role, ToolError, ToolResult, tool, translatable
from dormouse_tools.history import outside_content, tsv, views

MAX_ID = 2**63 - 1
HEADER = ("chat_id", "message_id", "timestamp", "direction", "user_id", "first_name", "text")


@tool(
    sentence=translatable("Read the latest messages of {chat_id}"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    grants=views.GRANTS,
    layers=views.LAYERS,
    timeout=views.TIMEOUT,
    memory=views.MEMORY,
    icon="🗄️",
    keywords="last earlier previous history conversation said catch up",
)
def database_get_recent_messages(
    context: CallContext,
    limit: Annotated[int, Field(gt=0, description="100 at most")] = 20,
    chat_id: Annotated[int | None, Field(ge=-MAX_ID, le=MAX_ID, description="Default: every chat you may see")] = None,
    before_message_id: Annotated[int | None, Field(gt=-MAX_ID, le=MAX_ID, description="Pages back in one chat")] = None,
) -> ToolResult:
    """Get the latest messages, yours too, oldest first, as TSV."""
    here = context.conversation
    chat = chat_id or here.chat_id
    ids = context.ids_of(chat)
    if not context.sees_every_scope and ids[0] != here.scope:
        raise ToolError("chat_id: only this chat's history can be read from here. Leave it out.")
    context.require_open(chat, "chat_id")
    if chat_id is None and before_message_id is None:
        clauses = "ORDER BY timestamp DESC, message_id DESC"
    elif len(ids) == 1:
        clauses = "WHERE chat_id = :chat AND message_id < :before ORDER BY message_id DESC"
    else:  # A supergroup numbers its messages anew, and they follow all those under its old id.
        clauses = """WHERE chat_id IN (:old, :new) AND (chat_id = :new, message_id) < (:chat = :new, :before)
            ORDER BY chat_id = :new DESC, message_id DESC"""
    values = {"old": ids[0], "new": ids[-1], "caller": context.caller.user_id}
    values |= {"chat": chat, "before": before_message_id} if before_message_id else {"chat": ids[-1], "before": MAX_ID}
    view = views.of(context)
    rows = view.db.execute(
        f"""SELECT {", ".join(HEADER[:-1])}, iif(deleted, '[deleted]', text), {outside_content.MESSAGE_IS_OUTSIDE}
        FROM messages {clauses} LIMIT {min(limit, tsv.MAX_ROWS)}""",
        values,
    ).fetchall()
    zone = time_zones.of(context.caller)
    lines = [
        tsv.line((*row[:2], str(datetime.fromisoformat(str(row[2])).replace(tzinfo=UTC).astimezone(zone)), *row[3:-1]))
        for row in reversed(rows)
    ] or ["[No rows.]"]
    return ToolResult(text="\n".join([tsv.line(HEADER), *lines, *view.notes]), outside=any(row[-1] for row in rows))
