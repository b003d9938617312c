"""What the model is told beside a skill's text, where that alone would mislead it."""

from collections.abc import Iterable

from dormouse.tools.handover import SKILL_FOLDERS, WORKSPACE
from dormouse.tools.tool_names import HAMROH_REMINDER

SCRIPT_ENDINGS = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1")
FOR_TASKS = (
    'Here this format is only for reminder_set with mode "task". A plain reminder has mode "message", and is sent as '
    "written: give just the words for the person to read. Times are in the person's zone, not UTC. "
    "Where this skill or a rule says otherwise, this note holds."
)
WORKSPACE_OFF = (
    "Its scripts cannot run, since the workspace is off. If the work needs them, say so: the owner can turn it on "
    "with /tools bash on."
)


def folder_of(name: str) -> str:
    """Returns the path at which commands find a skill's files."""
    return f"{WORKSPACE}/{SKILL_FOLDERS}{name}"


def scripts(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if path.lower().endswith(SCRIPT_ENDINGS) or path.startswith(("scripts/", "bin/"))]


def of(name: str, text: str, paths: Iterable[str], *, has_shell: bool) -> str:
    notes = [FOR_TASKS] if HAMROH_REMINDER in text else []
    if scripts(paths):
        notes.append(f"Run its scripts with bash: its files are in {folder_of(name)}/." if has_shell else WORKSPACE_OFF)
    return " ".join(notes)
