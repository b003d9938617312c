"""Defines the tables of a snapshot. The public ones are hamroh's, with a few columns added at their ends."""

from dormouse.search import vocabulary

PUBLIC = {
    "messages": (
        *("chat_id", "message_id", "user_id", "username", "first_name", "direction", "timestamp", "text"),
        *("reply_to_id", "reply_to_text", "edited", "deleted", "raw_update_json", "reactions", "consumed"),
        *("processed", "thread_id", "outside"),
    ),
    "users": ("chat_id", "user_id", "username", "first_name", "join_date", "last_message_date", "message_count"),
    "reminders": (
        *("id", "chat_id", "user_id", "text", "trigger_at", "cron_expr", "status", "created_at", "auto_seed_key"),
        *("scope", "outside"),
    ),
    "tool_calls": (
        *("id", "tool_name", "args_json", "result_json", "error", "duration_ms", "created_at"),
        *("chat_id", "user_id", "call_id", "outside"),
    ),
}
NUMBERS = {
    *("id", "chat_id", "message_id", "user_id", "reply_to_id", "thread_id", "scope", "message_count", "duration_ms"),
    *("edited", "deleted", "consumed", "processed", "outside"),
}
DESCRIPTION = "; ".join(f"{table}({', '.join(columns)})" for table, columns in PUBLIC.items())


def _create(table: str, key: str) -> str:
    columns = ", ".join(f"{name} {'INTEGER' if name in NUMBERS else 'TEXT'}" for name in PUBLIC[table])
    return f"CREATE TABLE {table}({columns}, UNIQUE({key}));"


# Its checksum is in every snapshot, so a change to it, even to a comment, has all of them indexed again.
CREATE = f"""
{_create("messages", "chat_id, message_id")}
{_create("users", "chat_id, user_id")}
{_create("reminders", "scope, id")}
{_create("tool_calls", "chat_id, call_id")}
CREATE INDEX messages_by_time ON messages(timestamp, message_id);
CREATE INDEX outside_messages ON messages(outside) WHERE outside;
CREATE INDEX tool_calls_by_time ON tool_calls(created_at);

-- What can be found: a message, whose `part` is empty, or a part of a file that was read. Ids are in the order of time.
-- `text` is a file's text, or the words that a message's marks touch.
CREATE TABLE passages(id INTEGER PRIMARY KEY, chat_id INTEGER, message_id INTEGER, part TEXT, path TEXT, text TEXT);
CREATE INDEX passages_by_message ON passages(chat_id, message_id, part);
CREATE TABLE unindexed(id INTEGER PRIMARY KEY);
-- By the id of a passage. The words are split already, so the tokenizer only splits at spaces.
CREATE VIRTUAL TABLE search USING fts5(
    words, content='', contentless_delete=1, detail=none, tokenize="ascii tokenchars '@'"
);
{vocabulary.CREATE}
-- Everything that was written to a scope before this millisecond, and after this erasure, is here.
CREATE TABLE progress(scope INTEGER PRIMARY KEY, written INTEGER, erasure TEXT);
CREATE TABLE about(format INTEGER, name TEXT, dropped_until TEXT, indexed_passages INTEGER, indexed_words INTEGER);
"""
