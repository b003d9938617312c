"""Stores the owner's standing instructions, which are `prompts/project.md` in the home folder."""

import hashlib
import uuid
from dataclasses import dataclass

from dormouse.library import documents
from dormouse.storage.table import Item

KEY = "instructions"
FILE = "prompts/project.md"
MAX_BYTES = 128 * 1024


@dataclass(frozen=True)
class Instructions:
    """One version of the standing instructions."""

    data: bytes
    """The file's bytes, exactly as they were given."""
    version: int


def check(data: bytes, file: str = FILE) -> None:
    documents.checked_text(file, data, MAX_BYTES)


def read() -> Instructions:
    """Returns the current instructions. They are empty, at version 0, if there never were any."""
    item = documents.current(KEY)
    return Instructions(item["text"].encode(item["encoding"]) if item else b"", documents.version_of(item))


def write(data: bytes, expected: int) -> int:
    """Stores new instructions if the current version is `expected`, and returns the version that then stands.

    Writing what is there already changes nothing, whatever was expected.
    """
    check(data)
    old = documents.current(KEY)
    if data == (old["text"].encode(old["encoding"]) if old else b""):
        return documents.version_of(old)
    documents.expect(FILE, old, expected)
    return replace(old, data, uuid.uuid4().hex)


def replace(old: Item | None, data: bytes, call_id: str, *, marked: bool = False) -> int:
    """Stores `data` as the version after `old`, and returns its number."""
    text, encoding = documents.decode(data)
    # After a restore from backup, one version number can stand for two texts. A digest cannot.
    fields = {"text": text, "encoding": encoding, "about": hashlib.sha256(data).hexdigest()}
    return documents.replace(KEY, old, fields, call_id, marked=marked)


def text_of(item: Item | None) -> str:
    return documents.plain(item["text"]) if item else ""
