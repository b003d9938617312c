"""Reads the chats of Hermes Agent, from its database or from its older logs."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from typing import Any

from dormouse_cli.moving.found import OWNER, Message
from dormouse_cli.moving.reading import databases, values
from dormouse_cli.moving.reading.reader import DAMAGED, Reader
from dormouse_cli.moving.reading.source import name_of

PARTS = "\0json:"
OWN_SOURCES = ("", "cli", "tui", "local", "desktop", "web", "acp")
MACHINE_SOURCES = ("cron", "subagent", "delegate", "tool", "webhook", "batch")
MACHINE_TURN = re.compile(
    r"\[(?:CONTEXT (?:COMPACTION|SUMMARY)|SYSTEM:|IMPORTANT:|System(?: note)?:|SILENT\]|cron:)|HEARTBEAT_OK\Z|System:"
)


def read(reader: Reader) -> None:
    source, sessions = reader.source, dict[str, dict[str, Any]]()
    seen: set[Message] = set()
    index = values.mapping(reader.data("History", source.in_home("sessions/sessions.json")))
    origins = {values.text(entry, "session_id"): values.mapping(entry, "origin") for entry in index.values()}
    if source.exists(path := source.in_home("state.db")):
        with reader.trying("History", path), databases.opened(source, path) as database:
            sessions = {
                values.text(row, "id"): row for row in database.rows("sessions", "id source user_id chat_id thread_id")
            }
            rows = database.rows("messages", "session_id role content timestamp active", "session_id id timestamp")
            for id_, own in groupby(rows, lambda row: values.text(row, "session_id")):
                known = {name: each for name, each in sessions.get(id_, {}).items() if each is not None}
                _read_session(reader, origins.get(id_, {}) | known, own, seen)
    for path in source.children(source.in_home("sessions")):
        if (id_ := name_of(path).removesuffix(".jsonl")) in sessions:
            source.reasons[path] = "The database has the same session."
        elif path.endswith(".jsonl"):
            origin = origins.get(id_, {})
            _read_session(
                reader, origin | {"source": origin.get("platform")}, map(values.mapping, reader.records(path)), seen
            )


def _read_session(reader: Reader, session: dict[str, Any], rows: Iterable[dict[str, Any]], seen: set[Message]) -> None:
    """Adds a session's messages. A compaction makes rows inactive and writes some of them again, which count once."""
    skipped, inactive, saw_outside = reader.found.skipped_messages, Counter[tuple[bool, str]](), False
    chat_id, thread_id, user_id = _place(session)
    is_unplaced = chat_id == OWNER and values.text(session, "source") in ("", "telegram")
    for row in filter(None, rows):
        role, text, at = (
            values.text(row, "role"),
            _text(reader, row.get("content")),
            values.moment(row.get("timestamp")),
        )
        is_reply = role == "assistant"
        saw_outside = role == "tool" or (saw_outside and role != "user")
        is_outside = is_reply and (saw_outside or user_id is None)
        message = Message(chat_id, at or 0, text, is_reply, user_id, "", thread_id, is_outside, is_unplaced)
        if values.text(session, "source") in MACHINE_SOURCES or MACHINE_TURN.match(text):
            skipped["messages of jobs, sub-agents and the system"] += 1
        elif role not in ("user", "assistant") or not text:
            skipped["tool calls and their results"] += 1
        elif at is None:
            skipped[DAMAGED] += 1
        elif (key := replace(message, is_outside=False)) in seen or (
            row.get("active") == 1 and inactive[is_reply, text] > 0
        ):
            inactive[is_reply, text] -= row.get("active") == 1
            skipped["copies that a compaction made"] += 1
        else:
            inactive[is_reply, text] += row.get("active") == 0
            seen.add(key)
            reader.add_message(message)


def _place(session: dict[str, Any]) -> tuple[int, int, int | None]:
    """Returns a session's chat, topic and person. One on another service is kept in the owner's, as another's words."""
    if (platform := values.text(session, "source")) != "telegram":
        return OWNER, 0, OWNER if platform in OWN_SOURCES else None
    user = values.telegram_chat(session.get("user_id"))
    chat_id = (values.telegram_chat(session.get("chat_id")) or user or (OWNER,))[0]
    thread_id = int(values.number(session, "thread_id") or 0) if chat_id < 0 else 0
    return chat_id, thread_id, user[0] if user else chat_id if chat_id >= 0 else None


def _text(reader: Reader, content: Any) -> str:
    if isinstance(content, bytes):
        content = content.decode(errors="replace")
    if isinstance(content, str) and content.startswith(PARTS):
        content = reader.record(content.removeprefix(PARTS))
    return values.message_text([content] if isinstance(content, dict) else content)
