"""Stores versioned texts in the library table: the current one under its key, earlier ones under `version:KEY:SLOT`.

The slots are a ring, so that keeping only the last few needs no right to delete. The last version that was written
without outside content is also put under `version:KEY:trusted` when a marked write replaces it. A version written while
marked has that one's number as its attribute `trusted`, which is 0 if there is none.
"""

import contextlib
import re
from collections.abc import Iterator, Mapping

from dormouse import clock
from dormouse.formats import text_encoding
from dormouse.storage.table import ConflictError, Item, Table, Value
from dormouse.tools.wire import CallContext, ToolError

SCOPE = 0
INDEX = "listed"
KEPT_VERSIONS = 20
REMEMBERED_CALLS = 20


class LibraryError(ToolError):
    """A skill or the instructions cannot be stored or read. The message names the file, the place and the fix."""


class StaleError(LibraryError):
    """The current version is not the expected one."""


def decode(data: bytes) -> tuple[str, str]:
    """Returns the text, with any BOM, and the encoding that gives the same bytes again."""
    text, encoding = text_encoding.decode_exactly(data, "utf-8")
    if "\0" in text:
        raise UnicodeDecodeError(encoding, data, data.index(0), data.index(0) + 1, "not text")
    return text, encoding


def checked_text(file: str, data: bytes, limit: int) -> str:
    """Returns a file as `plain` text. Raises `LibraryError` if it is not text or is over `limit` bytes."""
    size = len(data)
    if size <= limit:
        try:
            text, _ = decode(data)
        except UnicodeDecodeError as error:
            line = data.count(b"\n", 0, error.start) + 1
            raise LibraryError(f"{file}: line {line} is not UTF-8 text. Save the file as UTF-8.") from None
        size = len(text.encode())
    if size > limit:
        raise LibraryError(f"{file}: {size:,} bytes is over the limit of {limit:,}. Shorten it.")
    return plain(text)


def plain(text: str) -> str:
    """Returns the text as the model is shown it: with no BOM, and with plain line ends."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def without_heading(content: str) -> str:
    """Removes the line about versions that a read puts first, which a model may write back with the rest."""
    return re.sub(r"\A\[Version \d+[ ;.].*\](?:\n|\Z)", "", content)


def listed() -> Iterator[Item]:
    """Returns the `key`, `version` and `about` of every document that is in use."""
    return Table("library").query("#scope = :scope", index=INDEX, scope=SCOPE)


def current(key: str) -> Item | None:
    return Table("library").get({"scope": SCOPE, "key": key})


def at_version(key: str, now: Item | None, version: int) -> Item | None:
    """Returns this version of a document, or None if it is not kept. `now` is the current version."""
    item = now if version == version_of(now) else current(_slot(key, version))
    if version_of(item) != version and version == last_trusted(now):
        item = current(_trusted_slot(key))
    return item if item and item["version"] == version else None


def last_trusted(item: Item | None) -> int:
    """Returns the number of the last version, up to this one, that was written without outside content, or 0."""
    return item["trusted"] if item and "trusted" in item else version_of(item)


def earlier(key: str) -> Iterator[Item]:
    """Returns the earlier versions of a document that are still kept."""
    condition = "#scope = :scope AND begins_with(#key, :start)"
    return Table("library").query(condition, scope=SCOPE, start=f"version:{key}:")


def version_of(item: Item | None) -> int:
    """Returns an item's version, or 0 for a document that was never stored."""
    return item["version"] if item else 0


def describe_kept_versions(version: int, trusted: int = 0) -> str:
    """Says in words which versions can be read while this one is current. `trusted` is its `last_trusted`."""
    oldest = max(1, version - KEPT_VERSIONS)
    text = f"versions {oldest} to {version} are kept" if version > 1 else "there is no earlier version"
    if 0 < trusted < version:
        text += f"; version {trusted}, the last written without outside content, can always be read"
    return text


def has_applied(item: Item | None, call_id: str) -> bool:
    """Returns whether this call wrote one of the document's latest versions."""
    return item is not None and call_id in item["calls"].splitlines()


def seen(key: str, version: int) -> dict[str, str]:
    """Returns the `seen` entry which records that the model was shown this version."""
    return {f"library:{key}": str(version)}


def has_seen(context: CallContext, key: str, version: int) -> bool:
    """Returns whether the model was shown this version. A call that the owner makes by hand always passes."""
    return context.by_hand or seen(key, version).items() <= context.seen.items()


def replace(key: str, old: Item | None, fields: Mapping[str, Value], call_id: str, *, marked: bool = False) -> int:
    """Backs `old` up, puts the next version in its place, and returns that version's number.

    Without `about` among the fields, the new version is not in use. `marked` says whether outside content was in view.
    """
    table, version = Table("library"), version_of(old)
    if old:
        _back_up(old, _slot(key, version))
        if marked and last_trusted(old) == version:
            _back_up(old, _trusted_slot(key))
    calls = "\n".join([*(old["calls"].splitlines() if old else ()), call_id][-REMEMBERED_CALLS:])
    item = {**fields, "scope": SCOPE, "key": key, "version": version + 1, "calls": calls}
    item |= {"written_at": int(clock.now()), **({INDEX: key} if "about" in fields else {})}
    if marked:
        item["trusted"] = last_trusted(old)
    try:
        table.put(item, "attribute_not_exists(#key) OR #version = :version", version=version)
    except ConflictError:
        # The client repeats a request whose answer was lost, and then meets its own write.
        if not has_applied(current(key), call_id):
            raise StaleError("Someone else changed it at the same moment. Read it, then write again.") from None
    return version + 1


def expect(file: str, item: Item | None, version: int) -> None:
    """Raises `StaleError` unless the item is at this version."""
    if version_of(item) != version:
        raise StaleError(f"{file}: the bot has version {version_of(item)}, not {version}. Pull it first.")


def _back_up(item: Item, slot: str) -> None:
    backup = {name: value for name, value in item.items() if name != INDEX} | {"key": slot}
    with contextlib.suppress(ConflictError):
        Table("library").put(backup, "attribute_not_exists(#key) OR #version < :version", version=item["version"])


def _trusted_slot(key: str) -> str:
    return f"version:{key}:trusted"


def _slot(key: str, version: int) -> str:
    return f"version:{key}:{version % KEPT_VERSIONS:02d}"
