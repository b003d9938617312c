"""Fits a skill that was published, or written for another assistant, to our format. Needs the `text` layer."""

import re
import unicodedata
import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dormouse.credentials.redaction import redact_file
from dormouse.formats import front_matter, text_encoding
from dormouse.i18n import tr
from dormouse.library import documents, skill_format, skill_notes
from dormouse.library.documents import LibraryError
from dormouse.library.prompt_content import SKILL_FILE
from dormouse.library.skills import Folder
from dormouse.text import shorten

PLACEHOLDER = re.compile(r"\{baseDir\}|\$\{(?:HERMES|CLAUDE)_SKILL_DIR\}|\$(?:HERMES|CLAUDE)_SKILL_DIR\b")
OLD_HOME = (
    r"(?:~|\$HOME|\$\{HOME\}|/(?:home|Users)/[\w.-]+|/root)/\.?(?:hermes|openclaw|clawdbot|moltbot|clawd|claude)\b"
)
FIELD = re.compile(r"^(name|description):[ \t]*(.*(?:\n[ \t]+\S.*)*)", re.MULTILINE)
LEFTOVERS = re.compile(
    r"(^|/)(\.[^/]*|__pycache__|__MACOSX|node_modules|Thumbs\.db|desktop\.ini)(/|$)|(~|\.bak|\.pyc)$"
)
"""Matches the paths within a skill that are no part of it."""
MAX_NEEDS = 12


def adapt(folder_name: str, files: Mapping[str, bytes]) -> Folder:
    """Returns a skill as it can be stored, with a warning for each change. Raises `LibraryError` if it cannot be."""
    original = documents.plain(text_encoding.decode(files[SKILL_FILE], "utf-8")[0])
    if "\0" in original:
        raise LibraryError(f"{SKILL_FILE} is not text.")
    document, is_sound = _parsed(original)
    name = (
        slug(document.line("name"))
        or slug(folder_name)
        or f"skill-{zlib.crc32(folder_name.encode(errors='replace')):x}"
    )
    warnings = [] if is_sound else [tr("Its front matter was not valid. Only its name and description are kept.")]
    text = original
    if not is_sound or document.line("name") not in ("", name):
        text = front_matter.compose(document.fields | {"name": name}, document.body)
    if name != (document.line("name") or folder_name):
        warnings.append(tr("It is called {name} here.", name=name))
    own_path = rf"{OLD_HOME}(?:/[\w.-]+){{0,2}}?/skills(?:/[\w.-]+){{0,5}}?/{re.escape(folder_name)}(?![\w-])"
    moved = re.sub(f"{PLACEHOLDER.pattern}|{own_path}", skill_notes.folder_of(name), text)
    if moved != text:
        warnings.append(tr("Its own folder is now {path}.", path=skill_notes.folder_of(name)))
    if re.search(OLD_HOME, moved):
        warnings.append(tr("It names files of another assistant, which are not here."))
    if needs := _needs(document.fields):
        warnings.append(tr("It says that it needs: {needs}.", needs=shorten(", ".join(needs[:MAX_NEEDS]), 300)))
    given = {**files, SKILL_FILE: moved.encode()}
    kept = {path: redact_file(data) for path, data in given.items()}
    if redacted := [path for path in kept if kept[path] != given[path]]:
        warnings.append(tr("What looks like a key is taken out of: {files}.", files=shorten(", ".join(redacted), 300)))
    folder = skill_format.check(name, kept)
    return replace(folder, warnings=(*warnings, *folder.warnings))


def slug(name: str) -> str:
    """Returns the nearest valid name of a skill, or "" if it has no Latin letter or digit."""
    letters = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name.casefold()))
    return "-".join(re.findall(r"[a-z0-9]+", letters))[:64].rstrip("-")


def _parsed(text: str) -> tuple[front_matter.Document, bool]:
    """Returns a SKILL.md's parts, and whether its front matter can stay as it is."""
    try:
        document = front_matter.parse(text)
        fields = document.fields
        is_unended = not fields and re.match(r"\s*---[ \t]*\n(?:name|description):", text)
        has_shape = isinstance(fields.get("metadata") or {}, dict) and isinstance(fields.get("description", ""), str)
        if has_shape and not is_unended:
            return document, True
    except front_matter.FrontMatterError:
        pass
    block = front_matter.BLOCK.match(text)
    head, body = (block[1], text[block.end() :]) if block else text.lstrip().partition("\n\n")[::2]
    found = {key: " ".join(value.lstrip("|>-").split()).strip("\"'") for key, value in FIELD.findall(head)}
    kept = {key: shorten(value, skill_format.MAX_DESCRIPTION) for key, value in found.items()}
    return front_matter.Document(kept, body or text.lstrip().removeprefix("---")), False


def _needs(fields: dict[str, Any]) -> list[str]:
    """Returns the programs, variables and systems that OpenClaw's or Hermes's front matter asks for."""
    metadata = _map(fields.get("metadata"))
    openclaw, hermes = _map(metadata.get("openclaw") or metadata.get("clawdbot")), _map(metadata.get("hermes"))
    requires = _map(openclaw.get("requires"))
    systems = _names(openclaw.get("os") or fields.get("platforms"))
    lists = (
        *(requires.get(key) for key in ("bins", "anyBins", "env")),
        *(fields.get("required_environment_variables"), hermes.get("requires_tools"), hermes.get("requires_toolsets")),
        [] if "linux" in systems else systems,
    )
    return list(dict.fromkeys(name for each in lists for name in _names(each)))


def _map(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _names(value: object) -> list[str]:
    names = (
        each.get("name") if isinstance(each, dict) else each for each in (value if isinstance(value, list) else [value])
    )
    return [" ".join(name.split()) for name in names if isinstance(name, str) and name]
