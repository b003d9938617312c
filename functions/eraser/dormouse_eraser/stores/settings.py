"""What the owner has set: the instructions are rewritten, and the rest is only named, since a change could widen it."""

import hashlib

from dormouse.configuration.event_sources import SOURCES
from dormouse.library import documents, instructions
from dormouse.policy.rules import PERMISSIONS
from dormouse.reminders.default_tasks import DEFAULT_TASKS
from dormouse.storage.table import Item, Table, Value
from dormouse_eraser.progress import Remark
from dormouse_eraser.search import Cursors, Search

DOCUMENTS: dict[str, Remark] = {SOURCES: "events", PERMISSIONS: "permissions", DEFAULT_TASKS: "seeds"}


def clean_library(search: Search, cursor: str) -> Cursors:
    if not search.reach.is_owners_chat:
        return
    for item in Table("library").query("#scope = :scope AND #key > :after", scope=documents.SCOPE, after=cursor or " "):
        if search.phrases.are_in(item.get("text", "")):
            if item["key"].removeprefix("version:").partition(":")[0] == instructions.KEY:
                _rewrite_instructions(search, item)
            else:
                search.remark("skills")
        yield item["key"]


def check_documents(search: Search, cursor: str) -> Cursors:
    for item in Table("config").get_many([{"id": id_} for id_ in DOCUMENTS]) if search.reach.is_owners_chat else ():
        if search.scrubber.attributes(item, records=("body",)):
            search.remark(DOCUMENTS[item["id"]])
    yield cursor


def _rewrite_instructions(search: Search, item: Item) -> None:
    text = search.phrases.remove_from(item["text"])
    changes: dict[str, Value] = {"text": text, "about": hashlib.sha256(text.encode(item["encoding"])).hexdigest()}
    if item["key"] == instructions.KEY:  # A new number, so that a push of the old text is refused.
        changes["version"] = item["version"] + 1
    search.found(search.reach.request.conversation.scope, "instructions")
    search.update("library", {"scope": item["scope"], "key": item["key"]}, item, changes)
