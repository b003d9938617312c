"""One pass over the stores: what it looks for, and what it does with a find."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from dormouse.forgetting.phrases import Phrases
from dormouse.identity import Conversation
from dormouse.messaging import history
from dormouse.storage import bucket, chat_files
from dormouse.storage.table import ConflictError, Item, Table, Value
from dormouse.text import shorten
from dormouse.tools.handover import RENDERS
from dormouse.tools.tool_names import BUILT_IN
from dormouse_eraser.progress import Kind, Progress, Remark
from dormouse_eraser.reach import Reach
from dormouse_eraser.records import Scrubber
from dormouse_eraser.stored_request import StoredRequest

Cursors = Iterator[str]

SAMPLES: dict[Kind, int] = {"memory": 2, "history": 3, "reminders": 1, "files": 5, "workspace": 5}
CONTEXT_CHARS = 30
LONGEST_SAMPLE = 60
NAME_CHARS = 50
SLACK_SECONDS = 60
MAX_FILES = 10_000  # Their digests must fit the request's item. One beyond is found again at the removal.
FILE_READERS = ("telegram_read_attachment", "image", "image_info")
FILE_MAKERS = ("render", "canvas", "browser", "chart", "document_create", "pdf_fill")
NEW_FILE = re.compile(rf"(?:{RENDERS}|(?<=Saved as ){chat_files.EXPORTS}[0-9a-f]{{8}}/)[\w.()+-]*\w")


@dataclass
class Search:
    """The preview, or one pass of the removal."""

    stored: StoredRequest
    reach: Reach
    phrases: Phrases

    @property
    def scrubber(self) -> Scrubber:
        return Scrubber(self.phrases, with_senders=self.progress.is_chosen_name)

    @property
    def progress(self) -> Progress:
        return self.stored.progress

    @property
    def removes(self) -> bool:
        return self.progress.phase == "removal"

    @property
    def since(self) -> float:
        """The time before which nothing that was written needs another look, since the last pass has seen it."""
        return self.progress.last_began - SLACK_SECONDS if self.progress.passes else 0

    def found(self, scope: int, kind: Kind, sample: str = "") -> None:
        """Counts one thing that holds the text, and keeps a few samples."""
        progress = self.progress
        if self.removes:
            progress.has_changed = True
            return
        counts = progress.in_groups if scope in progress.groups else progress.counts
        counts[kind] = counts.get(kind, 0) + 1
        has_room = sum(each == kind for each, _ in progress.samples) < SAMPLES.get(kind, 0)
        if sample and has_room and (kind, sample) not in progress.samples:
            progress.samples.append((kind, sample))

    def remark(self, remark: Remark, count: int = 1) -> None:
        """Counts things that stay. The removal would count them again, so it adds only what is new to the preview."""
        remarks = self.progress.remarks
        if count and not (self.removes and remark in remarks):
            remarks[remark] = remarks.get(remark, 0) + count

    def excerpt(self, text: str) -> str:
        """Returns the first passage that would go, between « and », with a little of what is around it."""
        if self.removes or not (spans := self.phrases.spans(text)):
            return ""
        start, end = spans[0]
        before, after = text[max(start - CONTEXT_CHARS, 0) : start], text[end : end + CONTEXT_CHARS]
        lead, tail = "…" if start > CONTEXT_CHARS else "", "…" if len(text) > end + CONTEXT_CHARS else ""
        return " ".join(f"{lead}{before}«{shorten(text[start:end], LONGEST_SAMPLE)}»{after}{tail}".split())

    def update(self, table: str, key: Mapping[str, Value], item: Item, changes: Mapping[str, Value]) -> None:
        """Sets an item's attributes if this search removes. One that has changed meanwhile is left to the next pass."""
        if not self.removes:
            return
        old = {f"old_{name}": item[name] for name in changes if name in item}
        change = "SET " + ", ".join(f"#{name} = :{name}" for name in changes)
        condition = " AND ".join(f"#{name.removeprefix('old_')} = :{name}" for name in old)
        try:
            Table(table).update(key, change, condition, **changes, **old)
        except ConflictError:
            self.progress.has_changed = True

    def is_doomed(self, scope: int, path: str) -> bool:
        return _digest(scope, path) in self.progress.files

    def discard_file(self, scope: int, path: str) -> None:
        """Notes that a chat's file holds the text. A removal deletes it at once, before the evidence is rewritten."""
        if not self.reach.covers_words(scope, self.sender_of(scope, path)):
            return
        if len(self.progress.files) < MAX_FILES:
            self.progress.files.add(_digest(scope, path))
        if self.removes:
            bucket.delete(chat_files.key_of(scope, path))
            table, condition = Table("messages"), "#scope = :scope AND begins_with(#key, :prefix)"
            for item in table.query(condition, scope=scope, prefix=f"{history.FILE_TEXT}{path}:"):
                table.delete({"scope": scope, "key": item["key"]})

    def discard_files_of_call(self, scope: int, tool: str, arguments: str, result: str) -> None:
        """Discards the file whose reading gave the text, and a picture or a document that was made from the text."""
        if tool in FILE_READERS:
            named = re.search(r'"path":\s*("(?:[^"\\]|\\.)*")', arguments)
            is_asked_about = self.phrases.are_in(arguments) and tool == "image"  # The answer may only repeat it.
            if named and self.phrases.are_in(result) and not is_asked_about:
                self.discard_file(scope, json.loads(named[1]).strip())
        elif tool.removeprefix(BUILT_IN).startswith(FILE_MAKERS):
            for path in NEW_FILE.findall(result):
                self.discard_file(scope, path)

    def sender_of(self, scope: int, path: str) -> int | None:
        """Returns who sent a file to a member's group: None for the bot, and 0 if that is not known."""
        if not self.reach.is_members_in_group or path.startswith((RENDERS, chat_files.EXPORTS)):
            return None
        number = re.match(r"attachments/(\d{1,12})-(.*)", path)
        chats = self.request_chats(scope) if number else ()
        messages = [history.find(where, int(number[1])) for where in chats if number]
        senders = {message.user_id for message in messages if message and message.text.startswith("[")}
        return senders.pop() if len(senders) == 1 else 0

    def request_chats(self, scope: int) -> list[Conversation]:
        """Returns the request's chat under each of its ids, with its data in this scope."""
        return [Conversation(chat_id=id_, former_id=scope) for id_ in self.reach.request.conversation.chat_ids]


def _digest(scope: int, path: str) -> str:
    return hashlib.sha256(chat_files.key_of(scope, path).encode(errors="replace")).hexdigest()[:16]
