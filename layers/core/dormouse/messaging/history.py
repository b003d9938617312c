"""Stores the history of each chat: one item per message, changed in place.

Every write stamps `written`, which a local index orders, so that a reader can fetch only what changed.
"""

import contextlib
import hashlib
import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import ClassVar, Self

from dormouse import clock
from dormouse.identity import Conversation, Record
from dormouse.messaging import sent_mark
from dormouse.messaging.entry import HistoryMessage
from dormouse.storage import scopes
from dormouse.storage.table import ConflictError, Item, Table, Value

REACTION = "reaction_"
"""The prefix of the attribute that holds one user's emoji.

The user's id follows, so that no two writers touch one attribute.
"""
MESSAGE = "message:"
POLL = "poll:"
REMINDER = "reminder:"
FILE_TEXT = "text:"
BY_WRITTEN = "written"
FIRST_IMPORTED_ID = -(10**9)
"""Messages from another assistant are numbered up from here, so they precede Telegram's and take none of its ids."""


class Poll(Record):
    """A poll that the bot sent, and where it sent it."""

    conversation: Conversation
    message_id: int
    question: str
    options: tuple[str, ...]


class Reminder(Record):
    """A reminder as a row of the SQL table `reminders`. The fields are in the order of its columns."""

    id: int
    chat_id: int
    user_id: int
    text: str
    trigger_at: datetime
    cron_expr: str | None
    status: str
    created_at: datetime
    auto_seed_key: str | None
    outside: bool = False


class FileText(Record):
    """The text that one read of an attachment gave, kept for search.

    This is a stored format: the `body` of an item whose key is `text:PATH:PART`.
    """

    TOOL: ClassVar = "telegram_read_attachment"

    chat_id: int
    message_id: int
    path: str
    part: str
    """A digest of the arguments that chose this part of the file."""
    text: str
    at: int

    @classmethod
    def of_read(cls, chat_id: int, arguments: Mapping[str, object], text: str, at: int) -> Self | None:
        """Returns the record of a call of `TOOL`, or None if it read no attachment of its own chat."""
        path = unicodedata.normalize("NFC", str(arguments.get("path", "")).strip())
        if not (found := re.match(r"attachments/([0-9]{1,12})-", path)):
            return None
        chosen = json.dumps([str(arguments.get(name) or "") for name in ("member", "pages", "offset")])
        part = hashlib.sha256(chosen.encode()).hexdigest()[:12]
        return cls(chat_id=chat_id, message_id=int(found[1]), path=path, part=part, text=text, at=at)


def record(scope: int, line: HistoryMessage) -> None:
    """Stores a message. Does nothing if it is there already, perhaps edited since."""
    with contextlib.suppress(ConflictError):
        _change(_key(scope, line.chat_id, line.message_id), _fields(line), "attribute_not_exists(#at)")


def imported(scope: int, chat_id: int) -> Iterator[Item]:
    """Yields the items of a chat's messages that came from another assistant, in the order of their ids."""
    condition = "#scope = :scope AND begins_with(#key, :prefix)"
    return Table("messages").query(condition, scope=scope, prefix=f"{MESSAGE}{chat_id}:-")


def record_imported(scope: int, lines: Mapping[str, HistoryMessage]) -> None:
    """Stores messages from another assistant, each under the `origin` by which a later import knows it."""
    written = int(clock.now() * 1000)
    Table("messages").put_many(
        [
            {**_key(scope, line.chat_id, line.message_id), **_fields(line), "origin": origin, "written": written}
            for origin, line in lines.items()
        ]
    )


def _fields(line: HistoryMessage) -> dict[str, Value]:
    return {name: int(value) if isinstance(value, bool) else value for name, value in line if value}


def record_sent(to: Conversation, message_id: int, text: str, reply_to: int | None = None) -> None:
    place = {"chat_id": to.chat_id, "thread_id": to.thread_id or 0, "message_id": message_id}
    sent = HistoryMessage(
        **place, at=int(clock.now()), direction="out", text=text, reply_to_id=reply_to or 0, marked=sent_mark.is_set()
    )
    record(to.scope, sent)


def amend(where: Conversation, message_id: int, **fields: Value) -> HistoryMessage | None:
    """Sets a message's `text`, `edited`, `marked`, `deleted` or a reaction. Returns None if it was never recorded."""
    try:
        return HistoryMessage.model_validate(
            _change(_key(where.scope, where.chat_id, message_id), fields, "attribute_exists(#at)")
        )
    except ConflictError:
        return None


def find(where: Conversation, message_id: int) -> HistoryMessage | None:
    item = Table("messages").get(_key(where.scope, where.chat_id, message_id))
    return HistoryMessage.model_validate(item) if item else None


def between(where: Conversation, after: int, before: int, limit: int) -> list[HistoryMessage]:
    """Returns the last messages of the whole chat with ids between these two, oldest first."""
    if after + 1 >= before:
        return []
    first, last = (_key(where.scope, where.chat_id, id_)["key"] for id_ in (after + 1, before - 1))
    condition = "#scope = :scope AND #key BETWEEN :first AND :last"
    items = Table("messages").query(condition, backwards=True, limit=limit, scope=where.scope, first=first, last=last)
    return [HistoryMessage.model_validate(item) for item in items][::-1]


def latest(scope: int, limit: int) -> list[HistoryMessage]:
    """Returns a scope's latest messages, newest first."""
    condition = "#scope = :scope AND begins_with(#key, :prefix)"
    items = [*Table("messages").query(condition, backwards=True, limit=limit, scope=scope, prefix=MESSAGE)]
    if scope < 0:  # A supergroup's messages are later than those under its old id, but their keys may sort first.
        condition, last = "#scope = :scope AND #key BETWEEN :first AND :last", f"{MESSAGE}{scope}:"
        later = [
            *Table("messages").query(condition, backwards=True, limit=limit, scope=scope, first=MESSAGE, last=last)
        ]
        items = later + [item for item in items if item["key"] > last]
    return [HistoryMessage.model_validate(item) for item in items[:limit]]


def written_since(scope: int, milliseconds: int) -> Iterator[Item]:
    """Returns every item written from that time on, in that order. The index is local, so the read is consistent."""
    condition = "#scope = :scope AND #written >= :since"
    return Table("messages").query(condition, index=BY_WRITTEN, scope=scope, since=milliseconds)


def store(scope: int, key: str, body: str) -> None:
    """Stores something other than a message in a scope's history, such as an audit event or a reminder."""
    _change({"scope": scope, "key": key}, {"body": body})


def record_file_text(scope: int, read: FileText) -> None:
    store(scope, f"{FILE_TEXT}{read.path}:{read.part}", read.model_dump_json())


def record_poll(poll_id: str, poll: Poll) -> None:
    """Stores a poll by its id alone, since a vote names only its poll."""
    store(scopes.NO_SCOPE, f"{POLL}{poll_id}", poll.model_dump_json())


def find_poll(poll_id: str) -> Poll | None:
    item = Table("messages").get({"scope": scopes.NO_SCOPE, "key": f"{POLL}{poll_id}"})
    return Poll.model_validate_json(item["body"]) if item else None


def _key(scope: int, chat_id: int, message_id: int) -> dict[str, Value]:
    number = f"{message_id:012d}" if message_id >= 0 else f"-{message_id - FIRST_IMPORTED_ID:011d}"
    return {"scope": scope, "key": f"{MESSAGE}{chat_id}:{number}"}


def _change(key: dict[str, Value], fields: dict[str, Value], condition: str | None = None) -> Item:
    if key["scope"] != scopes.NO_SCOPE:
        scopes.register_once("messages", key["scope"])
    fields = {**fields, "written": int(clock.now() * 1000)}
    return Table("messages").update(
        key, "SET " + ", ".join(f"#{name} = :{name}" for name in fields), condition, **fields
    )
