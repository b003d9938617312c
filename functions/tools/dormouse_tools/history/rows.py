"""Items of the messages table as rows of a copy. Taking in an item again changes nothing."""

import json
import zlib
from datetime import UTC, datetime
from typing import Any

from apsw import Connection
from pydantic import ValidationError

from dormouse.formats import search_terms
from dormouse.log import logger
from dormouse.messaging import history
from dormouse.messaging.entry import HistoryMessage
from dormouse.monitoring import audit
from dormouse.storage.table import Item

FORWARDED = "[forwarded from "
ENDINGS = ("ok", "error", "denied")


def take_in(db: Connection, item: Item) -> None:
    key = item["key"]
    try:
        if key.startswith(history.MESSAGE):
            _message(db, HistoryMessage.model_validate(item), _reactions(item))
        elif key.startswith(audit.PREFIX):
            _call(db, audit.Event.model_validate_json(item.get("body", "")))
        elif key.startswith(history.REMINDER):
            _reminder(db, item["scope"], history.Reminder.model_validate_json(item.get("body", "")))
    except ValidationError:
        logger.warning("An item of the history cannot be read, and is left out", scope=item["scope"], key=key)


def drop_oldest(db: Connection) -> None:
    """Make room: a tenth of the messages and calls go."""
    times = "SELECT timestamp FROM messages UNION ALL SELECT created_at FROM tool_calls"
    until = db.execute(f"{times} ORDER BY 1 LIMIT 1 OFFSET (SELECT count(*) / 10 FROM ({times}))").get
    db.execute(
        """
        DELETE FROM search WHERE rowid IN (SELECT rowid FROM messages WHERE timestamp <= :until);
        DELETE FROM messages WHERE timestamp <= :until;
        DELETE FROM tool_calls WHERE created_at <= :until;
        UPDATE about SET dropped_until = max(coalesce(dropped_until, ''), :until) WHERE :until NOT NULL;
        """,
        {"until": until},
    )


def _message(db: Connection, line: HistoryMessage, reactions: str | None) -> None:
    key = (line.chat_id, line.message_id)
    old = db.execute("SELECT rowid, text, deleted FROM messages WHERE chat_id = ? AND message_id = ?", key).fetchone()
    changeable = (line.text, bool(line.edited), bool(line.deleted), reactions)
    if old:
        row = old[0]
        db.execute(
            "UPDATE messages SET (text, edited, deleted, reactions) = (?, ?, ?, ?) WHERE rowid = ?", (*changeable, row)
        )
        if old[1:] == (line.text, bool(line.deleted)):
            return
        db.execute("DELETE FROM search WHERE rowid = ?", (row,))
    else:
        row = _new_message(db, line, changeable)
    if not line.deleted:
        db.execute("INSERT INTO search(rowid, terms) VALUES (?, ?)", (row, " ".join(search_terms.terms(line.text))))


def _new_message(db: Connection, line: HistoryMessage, changeable: tuple[Any, ...]) -> int:
    at, is_incoming = _time(line.at), line.direction == "in"
    who = (line.chat_id, line.user_id or None, line.username or None, line.name or None)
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
            (*who, at),
        )
    place = (line.message_id, line.thread_id or None, line.reply_to_id or None, line.reply_to_text or None)
    db.execute(
        """
        INSERT INTO messages(
            chat_id, user_id, username, first_name, message_id, thread_id, reply_to_id, reply_to_text,
            text, edited, deleted, reactions, direction, timestamp, outside
        ) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
        """,
        (*who, *place, *changeable, line.direction, at, is_incoming and line.text.startswith(FORWARDED)),
    )
    return db.last_insert_rowid()


def _reactions(item: Item) -> str | None:
    """As hamroh has them: for each emoji, who chose it."""
    chosen: dict[str, list[int]] = {}
    for name in sorted(name for name in item if name.startswith(history.REACTION)):
        for emoji in item[name].split():
            chosen.setdefault(emoji, []).append(int(name.removeprefix(history.REACTION)))
    return json.dumps(chosen, ensure_ascii=False) if chosen else None


def _call(db: Connection, event: audit.Event) -> None:
    """A call that ran again after a crash is one row, with its last outcome."""
    if event.outcome not in ENDINGS:
        return
    # It grows with time, as hamroh's does, and is the same in every copy.
    id_ = int(event.at * 1000) * 1000 + zlib.crc32(event.call_id.encode()) % 1000
    failure = f"denied: {event.result}" if event.outcome == "denied" else event.result
    ending = (_as_json(event.result), None) if event.outcome == "ok" else (None, failure)
    origin = (event.chat_id, event.user_id, event.call_id, event.outside)
    db.execute(
        """
        INSERT OR REPLACE INTO tool_calls SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?
        WHERE NOT EXISTS (SELECT 1 FROM tool_calls WHERE chat_id = ?8 AND call_id = ?10 AND id > ?1)
        """,
        (id_, event.tool, _as_json(event.arguments), *ending, event.ms, _time(event.at), *origin),
    )


def _reminder(db: Connection, scope: int, reminder: history.Reminder) -> None:
    values = [_time(value.timestamp()) if isinstance(value, datetime) else value for _, value in reminder]
    db.execute("INSERT OR REPLACE INTO reminders VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*values, scope))


def _as_json(text: str) -> str:
    """Plain text, or JSON that was cut short, becomes a JSON string. One bad row would fail a whole `json_extract`."""
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return json.dumps(text, ensure_ascii=False)
    return text


def _time(seconds: float) -> str:
    """As SQLite's `datetime` writes it, so that the two compare."""
    return datetime.fromtimestamp(seconds, UTC).isoformat(" ", "seconds").removesuffix("+00:00")
