"""Decides whether a result may hold outside content: others' words, or what the bot wrote with those in view."""

from collections.abc import Set

from apsw import Connection

MESSAGE_IS_OUTSIDE = "(outside OR (direction = 'in' AND user_id IS NOT :caller))"
"""An SQL condition that is true for a row of `messages` that holds outside content."""

OTHER_PEOPLE = "SELECT 1 FROM users WHERE user_id IS NOT :caller"
OTHERS_MESSAGES = f"{OTHER_PEOPLE} UNION ALL SELECT 1 FROM messages WHERE outside"
# A quotation from another chat, or of a message that is not kept, may be anyone's.
OTHERS_QUOTED = f"""{OTHERS_MESSAGES} UNION ALL SELECT 1 FROM messages AS reply WHERE reply_to_text NOT NULL
    AND NOT EXISTS (SELECT 1 FROM messages WHERE chat_id = reply.chat_id AND message_id = reply.reply_to_id)"""
OTHERS_CALLS = "SELECT 1 FROM tool_calls WHERE outside OR user_id IS NOT :caller"
OTHERS_REMINDERS = "SELECT 1 FROM reminders WHERE outside OR user_id IS NOT :caller"

QUERY_BY_COLUMN = {
    ("messages", "text"): OTHERS_MESSAGES,
    ("messages", "reply_to_text"): OTHERS_QUOTED,
    **{(table, name): OTHER_PEOPLE for table in ("messages", "users") for name in ("username", "first_name")},
    **{("tool_calls", name): OTHERS_CALLS for name in ("tool_name", "args_json", "result_json", "error")},
    ("reminders", "text"): OTHERS_REMINDERS,
}
"""Maps each column of free text to a query that finds a row if someone else wrote in that column."""


def may_be_in(db: Connection, columns: Set[tuple[str, str]], caller: int) -> bool:
    """Returns whether any of the (table, column) pairs that a query read holds outside content.

    Which rows the query drew on cannot be known, so any row of such a column counts.
    """
    queries = {QUERY_BY_COLUMN[column] for column in columns if column in QUERY_BY_COLUMN}
    return any(db.execute(f"SELECT EXISTS ({query})", {"caller": caller}).get for query in sorted(queries, key=len))
