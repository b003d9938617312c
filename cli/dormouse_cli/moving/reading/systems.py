"""Finds the home in a folder, recognises whose it is, and reads it."""

import click

from dormouse_cli.moving.found import Found
from dormouse_cli.moving.reading import hamroh, hermes, leftovers, openclaw
from dormouse_cli.moving.reading.reader import Reader
from dormouse_cli.moving.reading.source import STALE, Source, joined, name_of

MAX_DEPTH = 4
READERS = {"OpenClaw": openclaw.read, "Hermes": hermes.read, "hamroh": hamroh.read}
SURE_SIGNS = {
    "OpenClaw": (
        *openclaw.CONFIGS,
        "state/openclaw.sqlite",
        "agents/main/sessions",
        "workspace/SOUL.md",
        "workspace/AGENTS.md",
    ),
    "hamroh": (*hamroh.DATABASES, "hamroh/__main__.py", "prompts/project.md", "default-reminders.json"),
    "Hermes": ("state.db", "skills/.bundled_manifest", "memories/MEMORY.md", "memories/USER.md"),
}
WEAK_SIGNS = {
    "OpenClaw": ("IDENTITY.md", "HEARTBEAT.md", "USER.md", "MEMORY.md"),
    "Hermes": ("config.yaml", ".hermes.md"),
    "hamroh": ("plugins.json", "access.json"),
}


def system_at(source: Source, folder: str, *, is_sure: bool = False) -> str | None:
    """Returns the assistant whose home a folder is. Without `is_sure`, a workspace or a single file's name will do."""
    for signs in (SURE_SIGNS,) if is_sure else (SURE_SIGNS, WEAK_SIGNS, {"OpenClaw": ("SOUL.md", "AGENTS.md")}):
        for system, paths in signs.items():
            if any(source.exists(joined(folder, path)) for path in paths):
                return system
    return None


def read(source: Source) -> Found:
    system, source.home = _home(source)
    READERS[system](Reader(source, found := Found(system)))
    for what, reason in leftovers.of(source):
        found.leave("Other files", what, reason)
    return found


def _home(source: Source) -> tuple[str, str]:
    """Returns the system and the folder of the home that is nearest the top, as in an archive of `home/ada/.hermes`."""
    level, guess = [""], None
    for _ in range(MAX_DEPTH + 1):
        homes = [(system, each) for each in level if (system := system_at(source, each, is_sure=True))]
        likely = [(system, each) for each in level if (system := system_at(source, each))]
        if len(homes) == 1:
            return homes[0]
        if homes:
            names = ", ".join(folder for _, folder in homes)
            raise click.ClickException(f"There are several homes in it: {names}. Import one folder at a time.")
        guess = guess or (likely[0] if len(likely) == 1 else None)
        if guess and any(source.exists(joined(guess[1], name)) for name in ("SOUL.md", "skills", "memory", "memories")):
            break
        children = (each for folder in level for each in source.children(folder))
        level = [each for each in children if source.is_folder(each) and not _is_passed_over(each)]
    if guess is None:
        raise click.ClickException(
            "That is no home of OpenClaw, Hermes or hamroh. Name a folder such as ~/.openclaw, ~/.hermes or hamroh's "
            "checkout, or a zip or tar archive of one."
        )
    return guess


def _is_passed_over(path: str) -> bool:
    return bool(STALE.search(path)) or name_of(path) in (
        "migration",
        ".git",
        "node_modules",
        "__MACOSX",
        ".cache",
        "Library",
    )
