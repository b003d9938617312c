"""Checks a folder against the Agent Skills format. Needs the `text` layer."""

import re
from collections.abc import Mapping
from typing import get_args

from dormouse.accounts.kinds import AccountKind
from dormouse.formats import front_matter
from dormouse.i18n import tr
from dormouse.library import documents
from dormouse.library.documents import LibraryError
from dormouse.library.prompt_content import SKILL_FILE, SkillSummary
from dormouse.library.skills import MAX_BYTES, NAME, Folder
from dormouse.text import shorten, well_formed
from dormouse.tools.tool_names import HAMROH_REMINDER

MAX_DESCRIPTION = 1024
MAX_FILES = 200
MAX_FOLDER_BYTES = 8 * 1024 * 1024
MAX_PATH_BYTES = 200
INVOCATIONS = {"schedule": True, "on-request": False}
FLAGS = {"true": True, "yes": True, "false": False, "no": False}
HAMROH_KEYS = ("hamroh-invocation", "pyclaudir-invocation")

SENTENCE_END = re.compile(r"[.!?;][*_]*\s|\n(?=[ \t]{0,8}(?:\n|[-*#] ))")
DEMAND = re.compile(r"\b(?:only|must|unless|without|outside|confirm|verify|refuse|requires?|required|needs?|invoked)\b")
WAIVER = re.compile(
    r"\bno \W?<reminder>\W? (?:envelope )?(?:is )?(?:required|needed)|(?:not|n['’]t) (?:need|require)"
    r"|\b(?:needs|requires) no\b|\bno need\b|\bwith or without\b"
)


def check(name: str, files: Mapping[str, bytes]) -> Folder:
    """Checks a skill's folder, and raises `LibraryError` if it breaks a rule.

    `files` holds everything in `skills/NAME/`, by path with `/` between its parts.
    """
    check_name(name, f"skills/{shorten(well_formed(name), 80)}")
    folder = f"skills/{name}"
    if SKILL_FILE not in files:
        raise LibraryError(f"{folder}: there is no {SKILL_FILE}. Add one, with exactly that name.")
    if len(files) > MAX_FILES:
        raise LibraryError(f"{folder}: {len(files):,} files is over the limit of {MAX_FILES}. Remove some.")
    if (size := sum(map(len, files.values()))) > MAX_FOLDER_BYTES:
        raise LibraryError(f"{folder}: {size:,} bytes is over the limit of {MAX_FOLDER_BYTES:,}. Remove some files.")
    for path in files:
        if not is_valid_path(path):
            rule = f"A path stays within the folder, has {MAX_PATH_BYTES} bytes at most, and no \\ or :."
            raise LibraryError(f"{folder}/{shorten(well_formed(path), MAX_PATH_BYTES)}: rename it. {rule}")
    source = files[SKILL_FILE]
    return Folder(describe(name, source, f"{folder}/{SKILL_FILE}"), dict(files), warnings(source))


def is_valid_path(path: str) -> bool:
    leaves = {"", ".", ".."} & set(path.split("/"))
    return not (leaves or re.search(r"[\\:\0-\x1f\ud800-\udfff]", path) or len(path.encode()) > MAX_PATH_BYTES)


def warnings(source: bytes) -> tuple[str, ...]:
    """Returns what `describe` has changed or will not take as meant, in a SKILL.md that it has passed."""
    text = documents.plain(documents.decode(source)[0])
    found = []
    if (length := len(front_matter.parse(text).line("description"))) > MAX_DESCRIPTION:
        warning = tr(
            "Its description has {length:,} characters, and is shortened to {limit:,}.",
            length=length,
            limit=MAX_DESCRIPTION,
        )
        found.append(warning)
    if HAMROH_REMINDER in text:
        found.append(
            tr("Its format for reminders applies only to tasks here, since a plain reminder is sent as written.")
        )
    return tuple(found)


def check_name(name: str, place: str) -> None:
    if not NAME.fullmatch(name):
        rule = "up to 64 lower-case letters a-z, digits and single hyphens between them"
        raise LibraryError(f"{place}: choose another name, of {rule}, such as weekly-review.")


def describe(name: str, source: bytes, file: str) -> SkillSummary:
    """Checks a SKILL.md and returns its summary. `file` is the name that errors call it by."""
    text = documents.checked_text(file, source, MAX_BYTES)
    document = _parse(text, file)

    def problem(field: str, fix: str) -> LibraryError:
        found = re.search(rf"^[ \t]*{field}[ \t]*:", text, re.MULTILINE)
        line = text.count("\n", 0, found.start()) + 1 if found else 1
        return LibraryError(f"{file}: line {line}: `{field}` {fix}.")

    if document.fields.get("name") and document.line("name") != name:
        raise problem("name", f"must be {name}, the name of the skill's folder")
    if not isinstance(document.fields.get("description", ""), str):
        raise problem("description", "must be text, not a list or a map")
    description = well_formed(document.line("description")) or _first_paragraph(document.body) or name
    if not isinstance(metadata := document.fields.get("metadata") or {}, dict):
        raise problem("metadata", "must hold indented lines of `key: value`")
    # The format puts a client's own keys under `metadata`, but people also write them at the top.
    fields = document.fields | metadata

    def choice(field: str, choices: dict[str, bool], default: bool) -> bool:
        if field in fields and str(fields[field]).lower() not in choices:
            raise problem(field, f"must be one of: {', '.join(choices)}")
        return choices[fields[field].lower()] if field in fields else default

    implied = any(key in fields for key in HAMROH_KEYS) or _requires_reminder_tag(f"{description}\n\n{document.body}")
    return SkillSummary(
        name=name,
        description=shorten(description, MAX_DESCRIPTION),
        only_by_name=FLAGS.get(str(fields.get("disable-model-invocation")).lower(), False),
        formats_tasks=name.startswith("reminder") and HAMROH_REMINDER in text,
        invoked=choice("invocation", INVOCATIONS, implied),
        # A self-reflection brought from hamroh lacks the flag, and has as little to do on a quiet day.
        needs_conversation=choice("needs-conversation", FLAGS, name == "self-reflection"),
        needs_account=tuple(
            kind for kind in get_args(AccountKind) if kind in str(metadata.get("needs-account")).split()
        ),
    )


def _parse(text: str, file: str) -> front_matter.Document:
    """Splits a SKILL.md into front matter and body. Raises if the front matter is broken or the body is empty."""
    try:
        document = front_matter.parse(text)
    except front_matter.FrontMatterError as error:
        raise LibraryError(f"{file}: {error}. Correct the YAML between the two --- lines.") from None
    if not document.fields and re.match(r"\s*---[ \t]*\n(?:name|description):", text):
        raise LibraryError(f"{file}: line 1: the front matter never ends. Add a line of --- after it.")
    if not document.body.strip():
        raise LibraryError(f"{file}: it has no text. Write what to do, after any front matter.")
    return document


def _first_paragraph(body: str) -> str:
    """Returns the body's first paragraph, shortened, to stand in for a missing description."""
    paragraphs = re.sub(r"(?m)^(?:#.*|[-=]+)$", "", body).strip().split("\n\n")
    return shorten(" ".join(paragraphs[0].split()), 200)


def _requires_reminder_tag(text: str) -> bool:
    """Returns whether the text says that the skill may run only inside a `<reminder>` tag."""
    sentences = (" ".join(each.split()) for each in SENTENCE_END.split(text.lower()) if "<reminder>" in each)
    return any(DEMAND.search(sentence) and not WAIVER.search(sentence) for sentence in sentences)
