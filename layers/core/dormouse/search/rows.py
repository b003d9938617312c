"""Turns items of the DynamoDB messages table into rows of a snapshot. Ingesting an item again changes nothing."""

import json
import zlib
from datetime import UTC, datetime
from typing import Any

from apsw import Connection
from pydantic import ValidationError

from dormouse.log import logger
from dormouse.messaging import history
from dormouse.messaging.entry import HistoryMessage
from dormouse.monitoring import audit
from dormouse.search import passages
from dormouse.storage.table import Item

FORWARDED = "[forwarded from "
FINAL_OUTCOMES = ("ok", "error", "denied")


def ingest(db: Connection, item: Item) -> None:
    """Inserts or updates the row for one item: a message, a tool call, a reminder or a file's text.

    An item that cannot be read is left out.
    """
    key = item["key"]
    try:
        if key.startswith(history.MESSAGE):
            _upsert_message(db, HistoryMessage.model_validate(item), _reactions(item))
        elif key.startswith(audit.PREFIX):
            _upsert_call(db, audit.Event.model_validate_json(item.get("body", "")))
        elif key.startswith(history.REMINDER):
            _upsert_reminder(db, item["scope"], history.Reminder.model_validate_json(item.get("body", "")))
        elif key.startswith(history.FILE_TEXT):
            passages.put_file_text(db, history.FileText.model_validate_json(item.get("body", "")))
    except ValidationError:
        logger.warning("An item of the history cannot be read, and is left out", scope=item["scope"], key=key)


def drop_oldest(db: Connection) -> None:
    """Deletes the oldest tenth of the messages and tool calls, to make room."""
    times = "SELECT timestamp FROM messages UNION ALL SELECT created_at FROM tool_calls"
    until = db.execute(f"{times} ORDER BY 1 LIMIT 1 OFFSET (SELECT count(*) / 10 FROM ({times}))").get
    passages.remove_until(db, db.execute("SELECT coalesce(unixepoch(?), -1)", (until,)).get)
    db.execute(
        """
        DELETE FROM messages WHERE timestamp <= :until;
        DELETE FROM tool_calls WHERE created_at <= :until;
        UPDATE about SET dropped_until = max(coalesce(dropped_until, ''), :until) WHERE :until NOT NULL;
        """,
        {"until": until},
    )


def _upsert_message(db: Connection, message: HistoryMessage, reactions: str | None) -> None:
    """Inserts or updates a message, and its entry in the search index."""
    key = (message.chat_id, message.message_id)
    old = db.execute("SELECT rowid, text, deleted FROM messages WHERE chat_id = ? AND message_id = ?", key).fetchone()
    changeable = (message.text, bool(message.edited), bool(message.deleted), reactions)
    is_changed = not old or old[1:] != (message.text, bool(message.deleted))
    if old and is_changed:
        passages.remove_message(db, *key)  # Before the row changes, since its old words are counted off.
    if old:
        db.execute(
            """
            UPDATE messages SET (text, edited, deleted, reactions) = (?, ?, ?, ?), outside = outside OR ?
            WHERE rowid = ?
            """,
            (*changeable, message.marked, old[0]),
        )
    else:
        _insert_message(db, message, changeable)
    if is_changed and not message.deleted:
        passages.add_message(db, *key, message.at, message.plain_words)


def _insert_message(db: Connection, message: HistoryMessage, changeable: tuple[Any, ...]) -> None:
    """Inserts a message, and counts it for its sender in `users`."""
    at, is_incoming = _sql_time(message.at), message.direction == "in"
    sender = (message.chat_id, message.user_id or None, message.username or None, message.name or None)
    if is_incoming:
        db.execute(
            """
            INSERT INTO users VALUES (?1, ?2, ?3, ?4, ?5, ?5, 1) ON CONFLICT DO UPDATE SET
                username = iif(?5 >= last_message_date, ?3, username),
                first_name = iif(?5 >= last_message_date, ?4, first_name),
                join_date = min(join_date, ?5),
                last_message_date = max(last_message_date, ?5),
                message_count = message_count + 1
            """,
            (*sender, at),
        )
    is_outside = message.marked or (is_incoming and message.text.startswith(FORWARDED))
    position = (
        message.message_id,
        message.thread_id or None,
        message.reply_to_id or None,
        message.reply_to_text or None,
    )
    db.execute(
        """
        INSERT INTO messages(
            chat_id, user_id, username, first_name, message_id, thread_id, reply_to_id, reply_to_text,
            text, edited, deleted, reactions, direction, timestamp, outside
        ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
        """,
        (*sender, *position, *changeable, message.direction, at, is_outside),
    )


def _reactions(item: Item) -> str | None:
    """Returns a message's reactions as JSON in hamroh's format: for each emoji, the users who chose it."""
    chosen: dict[str, list[int]] = {}
    for name in sorted(name for name in item if name.startswith(history.REACTION)):
        for emoji in item[name].split():
            chosen.setdefault(emoji, []).append(int(name.removeprefix(history.REACTION)))
    return json.dumps(chosen, ensure_ascii=False) if chosen else None


def _upsert_call(db: Connection, event: audit.Event) -> None:
    """Stores a finished tool call. A call that ran again after a crash is one row, with its last outcome."""
    if event.outcome not in FINAL_OUTCOMES:
        return
    # The id grows with time, as hamroh's does, and is the same in every snapshot.
    id_ = int(event.at * 1000) * 1000 + zlib.crc32(event.call_id.encode()) % 1000
    failure = f"denied: {event.result}" if event.outcome == "denied" else event.result
    result_and_error = (_as_json(event.result), None) if event.outcome == "ok" else (None, failure)
    origin = (event.chat_id, event.user_id, event.call_id, event.outside)
    db.execute(
        """
        INSERT OR REPLACE INTO tool_calls SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?
        WHERE NOT EXISTS (SELECT 1 FROM tool_calls WHERE chat_id = ?8 AND call_id = ?10 AND id > ?1)
        """,
        (id_, event.tool, _as_json(event.arguments), *result_and_error, event.ms, _sql_time(event.at), *origin),
    )
    if event.tool == history.FileText.TOOL and event.outcome == "ok":
        passages.add_recorded_read(db, event.chat_id, event.arguments, event.result, int(event.at))


def _upsert_reminder(db: Connection, scope: int, reminder: history.Reminder) -> None:
    *values, is_outside = (_sql_time(each.timestamp()) if isinstance(each, datetime) else each for _, each in reminder)
    db.execute(
        "INSERT OR REPLACE INTO reminders VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*values, scope, is_outside)
    )


def _as_json(text: str) -> str:
    """Returns `text` if it is valid JSON, and otherwise a JSON string that holds it.

    It may be plain text or JSON that was cut short, and one bad row would fail a whole `json_extract`.
    """
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return json.dumps(text, ensure_ascii=False)
    return text


def _sql_time(seconds: float) -> str:
    """Formats a Unix time as SQLite's `datetime` does, so that the two can be compared."""
    return datetime.fromtimestamp(seconds, UTC).isoformat(" ", "seconds").removesuffix("+00:00")
