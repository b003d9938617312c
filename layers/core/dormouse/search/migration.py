"""Carries the rows of an earlier release's snapshot into a new one, whose index is then built in batches."""

import json

from apsw import Connection

from dormouse.messaging.history import FileText
from dormouse.search import passages, schema


def copy(old: Connection, new: Connection) -> None:
    """Fills a blank snapshot with the public tables of `old`, and with how far that has read."""
    with new:
        for table in (*schema.PUBLIC, "progress"):
            shared = [name for name in _columns(new, table) if name in _columns(old, table)]
            insert = f"INSERT INTO {table}({', '.join(shared)}) VALUES ({', '.join('?' * len(shared))})"
            new.executemany(insert, old.execute(f"SELECT {', '.join(shared)} FROM {table}"))
        new.execute("UPDATE about SET dropped_until = ?", (old.execute("SELECT dropped_until FROM about").get,))
        if _columns(old, "passages"):
            new.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)", old.execute("SELECT * FROM passages"))
            new.execute("INSERT INTO unindexed SELECT id FROM passages")
        else:
            _add_passages(old, new)


def _add_passages(old: Connection, new: Connection) -> None:
    for message in old.execute("SELECT chat_id, message_id, unixepoch(timestamp) FROM messages WHERE NOT deleted"):
        passages.add_message(new, *message)
    reads = "SELECT chat_id, args_json, result_json, unixepoch(created_at) FROM tool_calls WHERE tool_name = ?"
    for chat_id, arguments, result, at in old.execute(f"{reads} AND result_json NOT NULL", (FileText.TOOL,)):
        passages.add_recorded_read(new, chat_id, arguments, json.loads(result) if result[:1] == '"' else result, at)


def _columns(db: Connection, table: str) -> list[str]:
    return [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", (table,))]
