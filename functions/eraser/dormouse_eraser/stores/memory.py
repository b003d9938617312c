"""Memory files, with their descriptions, their paths and all their earlier versions."""

import json
from contextlib import suppress

from dormouse.memory.paths import PROFILE, ROOT, chat_named_by
from dormouse.storage.table import ConflictError, Item, Table, Value
from dormouse.text import shorten
from dormouse_eraser.records import dumps
from dormouse_eraser.search import NAME_CHARS, Cursors, Search


def clean(scope: int, search: Search, cursor: str) -> Cursors:
    if not search.reach.covers_words(scope, None):
        return
    for item in Table("memory").query("#scope = :scope AND #key > :after", scope=scope, after=cursor or " "):
        _clean(search, item)
        yield item["key"]


def _clean(search: Search, item: Item) -> None:
    kind, _, rest = item["key"].partition(":")
    path, colon, slot = rest.partition(":")
    changes: dict[str, Value] = {**search.scrubber.attributes(item, ("content",), ("about",))}
    new_path = _new_path(search, path)
    if not changes and new_path == path:
        return
    if kind == "file":
        sample = shorten(path.removeprefix(ROOT), NAME_CHARS), search.excerpt(item["content"])
        search.found(item["scope"], "memory", ": ".join(filter(None, sample)))
        # A new number, so that a write which was made from the old content is refused.
        changes["version"] = item["version"] + 1
    else:
        search.found(item["scope"], "versions")
    if "content" in changes and "about" in item:
        about = json.loads(str(changes.get("about", item["about"])))
        changes["about"] = dumps({**about, "size": len(str(changes["content"]).encode())})
    if new_path == path:
        search.update("memory", {"scope": item["scope"], "key": item["key"]}, item, changes)
    elif search.removes:
        new_path = _free_path(item, new_path)
        listed = {"listed": new_path} if "listed" in item else {}
        _move(item, {**item, **changes, **listed, "key": f"{kind}:{new_path}{colon}{slot}"})


def _new_path(search: Search, path: str) -> str:
    """Returns the path without the text. Its root and ending are ours, as are the profile's and a chat's paths."""
    if path == PROFILE or chat_named_by(path) or not path.startswith(ROOT):
        return path
    name, ending = path.removeprefix(ROOT).removesuffix(".md"), ".md" if path.endswith(".md") else ""
    return ROOT + search.phrases.remove_from(name) + ending


def _free_path(item: Item, path: str) -> str:
    """Returns the path, or one with the file's id in it if another file, or what is kept of one, is there."""
    for kind in ("file", "trusted"):
        there = Table("memory").get({"scope": item["scope"], "key": f"{kind}:{path}"})
        if there and there.get("life") != item.get("life"):
            return f"{path.removesuffix('.md')}-{item.get('life')}.md"
    return path


def _move(old: Item, new: Item) -> None:
    table = Table("memory")
    table.put(new)
    with suppress(ConflictError):  # It has been written meanwhile, and the next pass moves it again.
        condition = "attribute_not_exists(#version) OR #version = :version"
        table.delete({"scope": old["scope"], "key": old["key"]}, condition, version=old.get("version", 0))
