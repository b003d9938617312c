from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, Effect, Role, ToolResult, tool
from dormouse.text import well_formed
from dormouse_tools.history import outside_content, statement, views

MAX_SQL_CHARS = 20_000


@tool(
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    grants=views.GRANTS,
    layers=views.LAYERS,
    timeout=views.TIMEOUT,
    memory=views.MEMORY,
    icon="🗄️",
    keywords="sql database count statistics how many often history log",
)
def database_query(context: CallContext, sql: Annotated[str, Field(max_length=MAX_SQL_CHARS)]) -> ToolResult:
    """Run one SQLite SELECT over past messages, people, reminders and tool calls.

    Returns TSV, 100 rows at most. Times are UTC text, as datetime('now') gives.
    messages(chat_id, message_id, thread_id, user_id, username, first_name, direction 'in'|'out', timestamp, text,
    reply_to_id, reply_to_text, edited, deleted, reactions JSON {emoji: [user_id]})
    users(chat_id, user_id, username, first_name, join_date, last_message_date, message_count)
    reminders(id, chat_id, user_id, text, trigger_at, cron_expr, status, created_at, auto_seed_key)
    tool_calls(id, chat_id, user_id, tool_name, args_json, result_json, error, duration_ms, created_at)
    """
    view = views.of(context)
    result = statement.run(view.db, well_formed(sql))
    return ToolResult(
        text="\n".join([result.text, *view.notes, *_upgrade_notes(context)]),
        is_error=result.failed,
        outside=outside_content.may_be_in(view.db, result.read, context.caller.user_id),
    )


def _upgrade_notes(context: CallContext) -> list[str]:
    """Returns a note on each upgraded group that the statement names, since its rows are under two ids."""
    return [
        f"[The group {old} became the supergroup {new}. For all its rows, use chat_id IN ({old}, {new}).]"
        for new, old in context.former_ids.items()
        if context.sees_every_scope or old == context.conversation.scope
    ]
