"""The messages table: history, tool records, files' text, and the rows of reminders, locations and polls."""

import json
import re
from collections.abc import Iterator

from dormouse import clock
from dormouse.forgetting import folding
from dormouse.identity import Conversation
from dormouse.messaging import erasures, history
from dormouse.monitoring import audit
from dormouse.storage import chat_files, scopes
from dormouse.storage.table import Item, Table, Value
from dormouse_eraser.progress import Kind
from dormouse_eraser.records import dumps
from dormouse_eraser.search import Cursors, Search

RECORDING = re.compile(r"\[(voice|video_note|audio|document): ([^\]]*)\]")


def find_first_sender(scope: int, search: Search, cursor: str) -> Cursors:
    """Finds who in a group first said the text, or sent a file that gave it. An edit counts from when it was made."""
    for item, place in _items(search, scope, cursor):
        said = None
        if item.get("direction") == "in" and search.phrases.are_in(item.get("text", "")):
            edited_at = int(item.get("last_edit", "0").partition(":")[0])
            said = max(item["at"], edited_at), item["message_id"], item.get("user_id", 0)
        elif item["key"].startswith(history.FILE_TEXT):
            read = history.FileText.model_validate_json(item["body"])
            if search.phrases.are_in(read.text):
                said = read.at, read.message_id, search.sender_of(scope, read.path) or 0
        if said:
            search.progress.first_said = min(said, search.progress.first_said or said)
        yield place


def clean(scope: int, search: Search, cursor: str) -> Cursors:
    for item, place in _items(search, scope, cursor):
        if item["key"].startswith(history.MESSAGE):
            _clean_message(search, item)
        elif item["key"].startswith(history.FILE_TEXT):
            _clean_file_text(search, item)
        elif item["key"].startswith(audit.PREFIX):
            _clean_call(search, item)
        elif item["key"] != erasures.KEY and search.reach.level(scope) != "copies":
            _clean_row(search, item, scope)
        yield place


def clean_polls(search: Search, cursor: str) -> Cursors:
    for item, place in _items(search, scopes.NO_SCOPE, cursor):
        if item["key"].startswith(history.POLL):
            _clean_row(search, item, history.Poll.model_validate_json(item["body"]).conversation.scope)
        yield place


def discard_index(scope: int, search: Search, cursor: str) -> Cursors:
    if search.removes:
        erasures.note(scope)
    yield cursor


def _items(search: Search, scope: int, cursor: str) -> Iterator[tuple[Item, str]]:
    """Yields each item that is still to be searched, with its cursor. A later pass reads only what is new."""
    if not search.since:
        items = Table("messages").query("#scope = :scope AND #key > :after", scope=scope, after=cursor or " ")
        return ((item, item["key"]) for item in items)
    items = history.written_since(scope, int(cursor or search.since * 1000))
    return ((item, str(item["written"])) for item in items)


def _clean_message(search: Search, item: Item) -> None:
    scope = item["scope"]
    changes = search.scrubber.attributes(item, ("text", "plain_words", "transcript", "reply_to_text"))
    if not changes or search.reach.level(scope) == "copies":
        return
    if not search.reach.covers_words(scope, _author(item.get("direction"), item.get("user_id", 0))):
        if changes.keys() - {"reply_to_text"}:
            search.remark("others")
        changes = {"reply_to_text": changes["reply_to_text"]} if _quotes_reached(search, item, changes) else {}
    if "text" in changes:
        _discard_recording(search, item, is_heard="transcript" in changes)
        if "plain_words" in item:  # It may hold single words of the text.
            left = folding.letters(changes["text"])
            words = search.phrases.remove_from(item["plain_words"]).split()
            changes["plain_words"] = " ".join(word for word in words if folding.letters(word) in left)
    if changes:
        _rewrite(search, item, scope, "history", changes, search.excerpt(item["text"]) if "text" in changes else "")


def _author(direction: str | None, user_id: int) -> int | None:
    return user_id if direction == "in" else None


def _quotes_reached(search: Search, item: Item, changes: dict[str, str]) -> bool:
    if "reply_to_text" not in changes:
        return False
    quoted = history.find(Conversation(chat_id=item["chat_id"], former_id=item["scope"]), item.get("reply_to_id", 0))
    return quoted is not None and search.reach.covers_words(item["scope"], _author(quoted.direction, quoted.user_id))


def _discard_recording(search: Search, item: Item, *, is_heard: bool) -> None:
    """Discards a recording in which the text is said. An early release did not store the transcript apart."""
    if found := RECORDING.search(item["text"]):
        may_be_heard = "transcript" not in item and found[1] in ("voice", "video_note")
        if is_heard or may_be_heard:
            search.discard_file(item["scope"], chat_files.attachment_path(item["message_id"], found[2]))


def _clean_file_text(search: Search, item: Item) -> None:
    scope, read = item["scope"], history.FileText.model_validate_json(item["body"])
    holds = search.phrases.are_in(read.text) or search.phrases.are_in(read.path)
    if holds and search.reach.covers_words(scope, search.sender_of(scope, read.path)):
        search.found(scope, "history")
        search.discard_file(scope, read.path)


def _clean_call(search: Search, item: Item) -> None:
    scope, event = item["scope"], json.loads(item["body"])
    if search.reach.level(scope) == "copies":
        reads = search.reach.may_have_copied(event["tool"], event["arguments"], event["result"])
        new = {**event, "result": search.phrases.remove_from(event["result"])} if reads else event
    else:
        new = search.scrubber.record(event) if search.reach.covers_work(scope, event["user_id"]) else event
    if new != event:
        search.discard_files_of_call(scope, event["tool"], event["arguments"], event["result"])
        _rewrite(search, item, scope, "calls", {"body": dumps(new)})


def _clean_row(search: Search, item: Item, scope: int) -> None:
    changes = search.scrubber.attributes(item, records=("body",))
    if changes and search.reach.covers_words(scope, json.loads(item["body"]).get("user_id")):
        _rewrite(search, item, scope, "other", changes)


def _rewrite(search: Search, item: Item, scope: int, kind: Kind, changes: dict[str, str], sample: str = "") -> None:
    search.found(scope, kind, sample)
    stamped: dict[str, Value] = {**changes, "written": int(clock.now() * 1000)}
    search.update("messages", {"scope": item["scope"], "key": item["key"]}, item, stamped)
