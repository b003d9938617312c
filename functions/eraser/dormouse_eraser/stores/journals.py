"""The journals: of the chat, its topics, its tasks and its sub-agents.

Steps are rewritten in place. If one of the current stretch was, a `forgotten` step is appended. It stops a runner that
has read the old steps, makes warm functions read them again, and starts a new stretch.
"""

import json
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile

from dormouse import clock
from dormouse.storage import bucket
from dormouse.storage.table import ConflictError, Item, Table
from dormouse_eraser.reach import scope_of
from dormouse_eraser.search import Cursors, Search
from dormouse_eraser.steps import Json, StepScrubber

LAST_SEQ = 10**38 - 1
"""DynamoDB's largest whole number. A scan that starts after it skips to the next conversation."""
PATIENCE_SECONDS = 15
"""How long a conversation that is at work gets to finish, before it is interrupted."""
POLL_SECONDS = 0.3
RUNNER_SECONDS = 310
"""The time after which an invocation of the agent is surely over."""


def clean(search: Search, cursor: str) -> Cursors:
    """The cursor is a conversation, and the step below which it is still to be searched."""
    key, _, below = cursor.rpartition(" ")
    if key and int(below) > 1:
        yield from Journal(search, key).clean_below(int(below))
    while first := Table("journal").first_after({"conversation": key, "seq": LAST_SEQ} if key else None):
        key = first["conversation"]
        if search.reach.level(scope := scope_of(key) or first.get("scope", 0)):
            journal = Journal(search, key, scope)
            yield from journal.clean_below(journal.clean_current_stretch() if search.removes else LAST_SEQ)
        yield f"{key} 0"


def clean_loose_steps(search: Search, cursor: str) -> Cursors:
    """Rewrites the steps in the bucket that no item names: those kept during an outage, and those of a lost race."""
    for file in bucket.listed("journal/", cursor) if search.removes else ():
        _, key, name = file.key.split("/", 2)
        if clock.now() - file.age >= search.since and search.reach.level((journal := Journal(search, key)).scope):
            seq = name.partition("-")[0]
            if not (seq.isdecimal() and journal.item_at(int(seq)).get("file") == file.key):
                journal.clean_file(file.key)
        yield file.key


def have_settled(search: Search) -> bool:
    """Returns whether every interrupted runner has ended, so that it can store nothing more.

    A conversation has one runner at a time, so a later step means that the one before has ended.
    """
    progress = search.progress
    progress.interrupted = {
        key: (seq, at)
        for key, (seq, at) in progress.interrupted.items()
        if clock.now() < at + RUNNER_SECONDS and not Journal(search, key).item_at(seq + 1)
    }
    return not progress.interrupted


def scope_of_conversation(key: str) -> int:
    """Returns a conversation's scope, which for a job only its journal tells. 0 if it has none."""
    return scope_of(key) or next(_items_below(key, LAST_SEQ, limit=1), {}).get("scope", 0)


class Journal:
    """One conversation's journal."""

    def __init__(self, search: Search, key: str, scope: int | None = None) -> None:
        self.scope = scope or scope_of_conversation(key)
        self._search = search
        self._key = key
        self._table = Table("journal")
        self._scrubber = StepScrubber(search, self.scope, self._step_at)
        self._tag = search.reach.request.id

    def clean_below(self, seq: int) -> Cursors:
        """Goes through the steps before this one, newest first."""
        for item in takewhile(lambda each: each["at"] >= self._search.since, _items_below(self._key, seq)):
            self._clean(item)
            yield f"{self._key} {item['seq']}"

    def clean_current_stretch(self) -> int:
        """Rewrites the steps that the agent reads, tells it if any changed, and returns the first's number."""
        last = self._last_once_idle()
        while last and last["at"] >= self._search.since:
            condition = "#conversation = :key AND #seq BETWEEN :first AND :last"
            bounds = {"key": self._key, "first": last["stretch"], "last": last["seq"]}
            items = list(self._table.query(condition, backwards=True, **bounds))
            changed = [self._clean(item) for item in items]
            # A crash may have come between the rewriting and the step that tells of it.
            untold = takewhile(lambda item: item.get("forgotten") != self._tag, items)
            needs_telling = any(changed) or any(item.get("rewritten") == self._tag for item in untold)
            if not needs_telling or self._append_forgotten(last):
                return int(last["stretch"])
            self._search.stored.save_if_due()
            last = self._last()
        return 0

    def clean_file(self, key: str) -> None:
        body = (bucket.get(key) or b"").decode()
        if (new := self._scrubber.scrub(body)) != body:
            self._search.found(self.scope, "journal")
            bucket.put(key, new.encode(), "application/json")

    def item_at(self, seq: int) -> Item:
        return next(self._table.query("#conversation = :key AND #seq = :seq", key=self._key, seq=seq), {})

    def _clean(self, item: Item) -> bool:
        """Returns whether a step holds the text, which a removal takes out."""
        body = _body_of(item)
        if (new := self._scrubber.scrub(body)) == body:
            return False
        self._search.found(
            self.scope, "instructions" if self._search.reach.level(self.scope) == "prompt" else "journal"
        )
        key, fields = {"conversation": self._key, "seq": item["seq"]}, {"token": item["token"], "rewritten": self._tag}
        self._search.update("journal", key, item, fields | ({"body": new} if "body" in item else {}))
        if self._search.removes and "file" in item:
            bucket.put(item["file"], new.encode(), "application/json")
        return True

    def _last(self) -> Item:
        return next(_items_below(self._key, LAST_SEQ, limit=1), {})

    def _last_once_idle(self) -> Item:
        """Returns the last step, after a short wait for work under way, which may yet store the text."""
        give_up_at = clock.now() + PATIENCE_SECONDS
        while _is_at_work(last := self._last()) and clock.now() < min(give_up_at, last["at"] + RUNNER_SECONDS):
            if self._search.reach.level(self.scope) in ("prompt", "copies"):
                break
            time.sleep(POLL_SECONDS)
        return last

    def _append_forgotten(self, last: Item) -> bool:
        """Appends the step that tells the agent. Returns False if another step came first."""
        now, seq, token = clock.now(), last["seq"] + 1, uuid.uuid4().hex
        if _is_at_work(last):
            self._search.progress.interrupted[self._key] = (seq, min(now, last["at"] + RUNNER_SECONDS))
            self._search.stored.save()
        kept = ("conversation", "stretch", "scope", "expires", "oldest", "busy_since", "has_work")
        item = {name: last[name] for name in kept if name in last}
        item |= {"seq": seq, "token": token, "at": int(now), "ms": int(now * 1000), "forgotten": self._tag}
        item["body"] = '{"kind":"forgotten"}'
        try:
            self._table.put(item, "attribute_not_exists(#seq) OR #token = :token", token=token)
        except ConflictError:
            self._search.progress.interrupted.pop(self._key, None)
            return False
        return True

    def _step_at(self, seq: int) -> Json:
        with suppress(ValueError):
            return dict(json.loads(_body_of(self.item_at(seq))))
        return {}


def _items_below(key: str, seq: int, limit: int | None = None) -> Iterator[Item]:
    return Table("journal").query("#conversation = :key AND #seq < :seq", backwards=True, limit=limit, key=key, seq=seq)


def _body_of(item: Item) -> str:
    return str((bucket.get(item["file"]) or b"").decode() if "file" in item else item.get("body", ""))


def _is_at_work(item: Item) -> bool:
    return "has_work" in item or "busy_since" in item
