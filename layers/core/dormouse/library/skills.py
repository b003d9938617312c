"""Reads and writes skills: the owner's, stored under `skill:NAME`, and the shipped ones, which count as version 0."""

import json
import re
import uuid
from dataclasses import dataclass

from dormouse.library import bundles, documents
from dormouse.library.documents import LibraryError
from dormouse.library.prompt_content import SHIPPED, SKILL_FILE, SKILL_KEY, SkillSummary, shipped
from dormouse.storage.table import Item

MAX_SKILLS = 250
MAX_BYTES = 256 * 1024
NAME = re.compile(r"(?=.{1,64}\Z)[a-z0-9]+(?:-[a-z0-9]+)*")


@dataclass(frozen=True)
class Folder:
    """The files of a skill that `skill_format.check` has passed."""

    listing: SkillSummary
    files: dict[str, bytes]
    """Every file, exactly as given, by its path within the folder. SKILL.md is among them."""
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Skill:
    """One version of a skill."""

    listing: SkillSummary
    version: int
    source: bytes
    """The bytes of SKILL.md, exactly as given."""
    paths: tuple[str, ...]
    """The paths of its other files."""
    bundle: str | None
    """The digest of the bundle that holds its other files. None for a shipped skill."""

    def other_files(self) -> dict[str, bytes]:
        if self.bundle is None:
            return {path: (SHIPPED / self.listing.name / path).read_bytes() for path in self.paths}
        return bundles.get(self.listing.name, self.bundle)

    def files(self) -> dict[str, bytes]:
        return {SKILL_FILE: self.source, **self.other_files()}


def key(name: str) -> str:
    return SKILL_KEY + name


def stored(item: Item | None) -> Skill | None:
    """Returns the skill that a table item holds, or None if there is no item or the skill was removed."""
    if item is None or "about" not in item:
        return None
    summary, source = SkillSummary.model_validate_json(item["about"]), item["text"].encode(item["encoding"])
    return Skill(summary, item["version"], source, tuple(json.loads(item["paths"])), item["bundle"])


def as_shipped(name: str) -> Skill | None:
    """Returns the shipped skill of this name, or None."""
    if name not in shipped():
        return None
    folder = SHIPPED / name
    paths = {file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()} - {SKILL_FILE}
    return Skill(shipped()[name], 0, (folder / SKILL_FILE).read_bytes(), tuple(sorted(paths)), None)


def read(name: str) -> Skill | None:
    """Returns the owner's skill of this name, or None."""
    return stored(documents.current(key(name)))


def versions() -> dict[str, int]:
    """Returns the current version of each of the owner's skills, by name."""
    items = (item for item in documents.listed() if item["key"].startswith(SKILL_KEY))
    return {item["key"].removeprefix(SKILL_KEY): item["version"] for item in items}


def write(folder: Folder, expected: int) -> int:
    """Stores a skill, and returns the version that then stands. `expected` is 0 where the owner has no such skill.

    Writing what is there already changes nothing, whatever was expected.
    """
    name = folder.listing.name
    old = documents.current(key(name))
    skill = stored(old)
    if skill and skill.files() == folder.files:
        return skill.version
    documents.expect(f"skills/{name}", old if skill else None, expected)
    if not skill:
        make_sure_of_room(name)
    others = {path: data for path, data in folder.files.items() if path != SKILL_FILE}
    new = Skill(folder.listing, 0, folder.files[SKILL_FILE], tuple(sorted(others)), bundles.put(name, others))
    version = replace(old, new, uuid.uuid4().hex)
    # The current version is read first: if a write comes between, it is then among the earlier ones.
    in_use = [documents.current(key(name)) or {}, *documents.earlier(key(name))]
    bundles.drop_all_but(name, {item.get("bundle", "") for item in in_use})
    return version


def remove(name: str, expected: int) -> None:
    """Removes the owner's skill. Its versions stay, and a shipped skill of the same name comes back."""
    old = documents.current(key(name))
    if stored(old):
        documents.expect(f"skills/{name}", old, expected)
        documents.replace(key(name), old, {}, uuid.uuid4().hex)


def make_sure_of_room(name: str) -> None:
    """Raises `LibraryError` if the owner has as many skills as there can be."""
    if len(versions()) >= MAX_SKILLS:
        raise LibraryError(f"skills/{name}: there are {MAX_SKILLS} skills already. Remove one, or merge two.")


def replace(old: Item | None, new: Skill, call_id: str, *, marked: bool = False) -> int:
    """Stores `new` as the version after `old`, and returns its number."""
    text, encoding = documents.decode(new.source)
    fields = {
        "text": text,
        "encoding": encoding,
        "about": new.listing.model_dump_json(),
        "paths": json.dumps(new.paths, ensure_ascii=False),
        "bundle": new.bundle or "",
    }
    return documents.replace(key(new.listing.name), old, fields, call_id, marked=marked)
