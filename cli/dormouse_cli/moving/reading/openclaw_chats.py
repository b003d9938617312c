"""Reads OpenClaw's transcripts, and puts each message in the chat that it was written in.

One session can hold several people's private chats, so a message's own envelope counts before its session's key.
"""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

import zstandard

from dormouse_cli.moving.found import OWNER, Message
from dormouse_cli.moving.reading import databases, values
from dormouse_cli.moving.reading.reader import DAMAGED, MAX_RECORD_BYTES, Reader
from dormouse_cli.moving.reading.source import joined, name_of

LOG = re.compile(r"(.+?)(?:-topic-[0-9]+)?\.jsonl(?:\.reset\..*)?")
MACHINE_SESSION = re.compile(r"(^|:)(cron|subagent|hook|heartbeat|acp)(:|$)")
TELEGRAM_SESSION = re.compile(r"telegram:(?:[\w-]+:)*?(-?[1-9][0-9]{0,15})(?::(?:topic|thread):([0-9]{1,10}))?$")
PEER_SESSION = re.compile(r"^agent:[^:]+:(dm|direct):")
OWN_SESSION = re.compile(r"(agent:[^:]+:)?[^:]*(:thread:.*)?")
CHANNELS = "Telegram|WhatsApp|Discord|Slack|Signal|iMessage|Feishu|Matrix|WebChat"
ENVELOPE = re.compile(rf"\[({CHANNELS})\b([^\]\n]*)\] ?")
METADATA = re.compile(r"[^\n]{0,80}\(untrusted[^)\n]*\):\n```json\n(.*?)\n```\s*", re.DOTALL)
SYSTEM_LINES = re.compile(r"(?:(?:System(?: \(untrusted\))?: \[|Note: The previous agent run)[^\n]*(?:\n+|\Z))+")
MEDIA = re.compile(r"\[media attached[^\n]*\n(?:To send an image back[^\n]*\n)?")
CURRENT = "[Current message - respond to this]\n"
TAGS = re.compile(
    r"\A\[[A-Z][a-z]{2} [0-9-]{10} [^\]\n]*\] |\n?\[(?:message_id|from): [^\]\n]*\]|\[\[reply_to[^\]]*\]\] ?|</?final>"
)
MACHINE_TURN = re.compile(
    r"\[cron:|System:|\[System Message\]|Read HEARTBEAT\.md|A new session was started"
    r"|Pre-compaction memory flush|GatewayRestart|A scheduled reminder has been triggered"
    r"|.{0,400}\breply (?:with )?HEARTBEAT_OK",
    re.DOTALL,
)
SILENCE = re.compile(r"\W*(HEARTBEAT_OK|NO_REPLY|ANNOUNCE_SKIP)\b|.*\b(HEARTBEAT_OK|NO_REPLY)\W*\Z", re.DOTALL)
MACHINE = "prompts of jobs, heartbeats and the system, and their silent answers"


@dataclass(frozen=True)
class Place:
    """The chat of a turn, and who began it."""

    chat_id: int = OWNER
    thread_id: int = 0
    user_id: int | None = OWNER
    name: str = ""
    is_guess: bool = False


def read(reader: Reader, agent: str) -> None:
    source, done = reader.source, set[str]()
    for other in source.children(source.in_home("agents")):
        if name_of(other) != agent:
            source.reasons[other] = "These are another agent's chats, which may be someone else's."
    if source.exists(path := source.in_home(f"agents/{agent}/agent/openclaw-agent.sqlite")):
        with reader.trying("History", path), databases.opened(source, path) as database:
            keys = {
                row.get("session_id"): values.text(row, "session_key")
                for row in database.rows("session_windows", "session_id session_key")
            }
            rows = database.rows("transcript_events", "session_id event_json event_zstd", "session_id seq")
            for id_, own in groupby(rows, lambda row: row.get("session_id")):
                done.add(str(id_))
                _read_session(reader, keys.get(id_, ""), (_event(reader, row) for row in own))
    for folder in map(source.in_home, (f"agents/{agent}/sessions", "sessions")):
        index = values.mapping(reader.data("History", joined(folder, "sessions.json")))
        by_id = {values.text(entry, "sessionId"): key for key, entry in index.items()}
        for path in source.children(folder):
            if (log := LOG.fullmatch(name_of(path))) and log[1] in done:
                source.reasons[path] = "The database has the same session."
            elif log:
                _read_session(reader, by_id.get(log[1], ""), reader.records(path))
            elif ".deleted" in name_of(path):
                source.reasons[path] = "That session was deleted."


def _event(reader: Reader, row: dict[str, Any]) -> Any:
    if row.get("event_json") is not None or not isinstance(packed := row.get("event_zstd"), bytes):
        return reader.record(row.get("event_json"))
    try:
        with zstandard.ZstdDecompressor().stream_reader(packed) as stream:
            return reader.record(stream.read(MAX_RECORD_BYTES))
    except zstandard.ZstdError:
        reader.found.skipped_messages[DAMAGED] += 1
        return None


def _read_session(reader: Reader, key: str, events: Iterable[Any]) -> None:
    skipped, usual = reader.found.skipped_messages, _place_of(key)
    place, saw_outside, is_machine = usual, False, False
    for role, text, at in _messages(reader, events):
        if MACHINE_SESSION.search(key):
            skipped["messages of jobs' and sub-agents' own sessions"] += 1
        elif role not in ("user", "assistant") or not text:
            saw_outside = True
            skipped["tool calls and their results"] += 1
        else:
            if role == "user":
                place, text = _unwrapped(text, usual)
                is_machine = place is usual and bool(MACHINE_TURN.match(TAGS.sub("", text).strip()))
                saw_outside = False
            text = TAGS.sub("", text).strip()
            if not text or (is_machine if role == "user" else SILENCE.match(text)):
                skipped[MACHINE] += 1
                continue
            is_reply = role == "assistant"
            is_outside = is_reply and (saw_outside or place.user_id is None)
            reader.add_message(
                Message(
                    place.chat_id,
                    at,
                    text,
                    is_reply,
                    place.user_id,
                    place.name,
                    place.thread_id,
                    is_outside,
                    place.is_guess and place.chat_id == OWNER,
                )
            )


def _messages(reader: Reader, events: Iterable[Any]) -> Iterator[tuple[str, str, float]]:
    last = None
    for event in events:
        last = (
            values.moment(values.at(event, "timestamp"))
            or values.moment(values.at(event, "message", "timestamp"))
            or last
        )
        if values.text(event, "type") != "message":
            continue
        if last is None:
            reader.found.skipped_messages[DAMAGED] += 1
        else:
            yield (
                values.text(event, "message", "role"),
                values.message_text(values.at(event, "message", "content")),
                last,
            )


def _place_of(key: str) -> Place:
    """Returns a session's chat. One on another service is kept in the owner's, as someone else's words."""
    if found := TELEGRAM_SESSION.search(key):
        chat_id = int(found[1])
        return Place(chat_id, int(found[2] or 0) if chat_id < 0 else 0, chat_id if chat_id > 0 else None)
    if not key or PEER_SESSION.search(key):
        return Place(is_guess=True)
    return Place() if OWN_SESSION.fullmatch(key) else Place(user_id=None)


def _unwrapped(text: str, usual: Place) -> tuple[Place, str]:
    """Returns where a person's message was written, and its words without what OpenClaw put before them."""
    place = usual
    if text.startswith("[Chat messages since") and CURRENT in text:
        text = text.partition(CURRENT)[2]
    while wrapper := SYSTEM_LINES.match(text) or MEDIA.match(text) or METADATA.match(text):
        text = text[wrapper.end() :]
        place = (
            _by_metadata(wrapper[1], place)
            if wrapper.re is METADATA and "essage" not in wrapper[0].partition("\n")[0]
            else place
        )
    if envelope := ENVELOPE.match(text):
        return _by_envelope(envelope, text[envelope.end() :], place)
    if place is usual and (
        ENVELOPE.search(text) or METADATA.search(text[:20_000])
    ):  # Behind a wrapper that is not known.
        return replace(place, is_guess=True), text
    return place, text


def _by_metadata(block: str, place: Place) -> Place:
    try:
        facts = values.mapping(json.loads(block))
    except (ValueError, RecursionError):
        return place
    label = re.search(r"id:(-?[1-9][0-9]{0,15})", values.text(facts, "conversation_label"))
    chat = values.telegram_chat(facts.get("chat_id")) or values.telegram_chat(label and label[1])
    sender, name = (
        values.telegram_chat(facts.get("sender_id")),
        values.text(facts, "sender") or values.text(facts, "name"),
    )
    place = replace(place, name=name or place.name)
    if values.text(facts, "sender_id") and not sender:
        return replace(place, user_id=None)
    if place.chat_id == OWNER and place.user_id == OWNER and (chat or (sender and not facts.get("is_group_chat"))):
        place = replace(place, chat_id=(chat or sender or (OWNER,))[0])
        place = replace(place, user_id=place.chat_id if place.chat_id > 0 else None)
    return replace(place, user_id=sender[0]) if sender and place.chat_id != OWNER else place


def _by_envelope(envelope: re.Match[str], text: str, place: Place) -> tuple[Place, str]:
    if envelope[1] != "Telegram":
        return replace(place, user_id=OWNER if envelope[1] == "WebChat" else None, is_guess=False), text
    # The last one, since a name comes first and could hold anything.
    ids = list(re.finditer(r"\bid:(-?[1-9][0-9]{0,15})(?: topic:([0-9]{1,10}))?", envelope[2]))
    if ids and place.chat_id == OWNER:
        chat_id = int(ids[-1][1])
        place = Place(chat_id, int(ids[-1][2] or 0), chat_id if chat_id > 0 else None)
    if place.chat_id >= 0:
        return replace(place, name=re.split(r" \(@| id:| \+?[0-9]", envelope[2])[0].strip()), text
    if sender := re.match(r"([^\n:]{1,80}?) \((?:id:)?([1-9][0-9]{0,15})\): ", text):
        return replace(place, user_id=int(sender[2]), name=sender[1]), text[sender.end() :]
    return place, text
