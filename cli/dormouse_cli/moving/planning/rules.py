"""Plans the persona and the rules, each of which is added to the instructions under a heading of its own."""

from collections.abc import Iterator
from functools import partial

from dormouse.library import documents, instructions
from dormouse_cli.moving.planning.steps import KEY_REMOVED, Planner, Step, left
from dormouse_cli.moving.reading.source import name_of

LONG_CHARS = 8000
PREFACE = (
    "What follows was written for {system}. Keep to its character and its rules. Where it names that program's files, "
    "tools or habits, use your own: its memory files are in {folder}/, the person's is memories/profile.md, and you "
    "stay silent with stay_silent."
)


def plan(planner: Planner) -> Iterator[Step]:
    found, current = planner.found, _text(instructions.read())
    preface = "" if found.system == "hamroh" else PREFACE.format(system=found.system, folder=found.folder)
    size, added = len(current.encode()) + len(preface), 0
    for file in found.instructions:
        name, text = name_of(file.source), planner.without_secrets(file.text).strip()
        if step := planner.earlier("Instructions", file.source, name, text):
            yield step
            continue
        section = f"## {name}, from {found.system}\n\n{text}"
        step = planner.bring(
            "Instructions", file.source, name, text, [KEY_REMOVED] if text != file.text.strip() else []
        )
        if text in current:
            step.outcome, step.notes = "there", []
        elif (size := size + len(section.encode()) + 4) > instructions.MAX_BYTES:
            size -= len(section.encode()) + 4
            step = left(
                "Instructions", file.source, f"The instructions would be over {instructions.MAX_BYTES // 1024} KiB."
            )
        else:
            step.apply, step.detail, added = partial(_append, preface, section), "for every chat", added + len(text)
        yield step
    if added > LONG_CHARS:
        planner.advice.append(
            f"The rules have {added:,} characters, and every message pays for them. "
            "Ask the bot to shorten its instructions."
        )


def _append(preface: str, section: str) -> None:
    stored = instructions.read()
    old = _text(stored)
    parts = (old.rstrip(), preface if preface not in old else "", section)
    instructions.write(("\n\n".join(filter(None, parts)) + "\n").encode(), stored.version)


def _text(stored: instructions.Instructions) -> str:
    return documents.plain(documents.decode(stored.data)[0])
