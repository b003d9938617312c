import re
from datetime import UTC, datetime
from functools import partial
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import Field

from dormouse import clock
from dormouse.formats import time_zones
from dormouse.sdk import CallContext, Effect, Role, ToolResult, tool, translatable
from dormouse.text import well_formed
from dormouse_tools.history import outside_content, statement, views

MAX_SQL_CHARS = 20_000


@tool(
    sentence=translatable("Query the stored messages: {sql}"),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    grants=views.GRANTS,
    layers=views.LAYERS,
    timeout=views.TIMEOUT,
    memory=views.MEMORY,
    icon="🗄️",
    keywords="messages sql database count statistics how many often history log",
)
def database_query(context: CallContext, sql: Annotated[str, Field(max_length=MAX_SQL_CHARS)]) -> ToolResult:
    """Run one SQLite SELECT over past messages, people, reminders and tool calls.

    Returns TSV, 100 rows at most. Times are UTC text, as datetime('now') gives; local(t) is the person's time.
    messages(chat_id, message_id, thread_id, user_id, username, first_name, direction 'in'|'out', timestamp, text,
    reply_to_id, reply_to_text, edited, deleted, reactions JSON {emoji: [user_id]})
    users(chat_id, user_id, username, first_name, join_date, last_message_date, message_count)
    reminders(id, chat_id, user_id, text, trigger_at, cron_expr, status, created_at, auto_seed_key)
    tool_calls(id, chat_id, user_id, tool_name, args_json, result_json, error, duration_ms, created_at)
    """
    view = views.of(context)
    view.db.create_scalar_function("local", partial(_local, time_zones.of(context.caller)), 1)
    result = statement.run(view.db, well_formed(sql))
    return ToolResult(
        text="\n".join([result.text, *view.notes, *_upgrade_notes(context), *_zone_notes(context, sql)]),
        is_error=result.failed,
        outside=outside_content.may_be_in(view.db, result.read, context.caller.user_id),
    )


def _local(zone: ZoneInfo, time: object) -> str | None:
    """Returns a UTC time as the person's. Like SQLite's own functions, it gives NULL for what is no time."""
    try:
        parsed = clock.utc_now() if time == "now" else datetime.fromisoformat(str(time))
        local = parsed.replace(tzinfo=parsed.tzinfo or UTC).astimezone(zone)
    except (ValueError, OverflowError):
        return None
    return local.replace(tzinfo=None).isoformat(" ", "seconds")


def _zone_notes(context: CallContext, sql: str) -> list[str]:
    if "'localtime'" in sql.lower():
        return ["['localtime' is UTC here. For the person's time, use local(timestamp) and local('now').]"]
    if not context.caller.timezone and re.search(r"\blocal\(", sql, re.IGNORECASE):
        return ["[local() gave UTC: the person's time zone is not known.]"]
    return []


def _upgrade_notes(context: CallContext) -> list[str]:
    """Returns a note on each upgraded group that the statement names, since its rows are under two ids."""
    return [
        f"[The group {old} became the supergroup {new}. For all its rows, use chat_id IN ({old}, {new}).]"
        for new, old in context.former_ids.items()
        if context.sees_every_scope or old == context.conversation.scope
    ]
