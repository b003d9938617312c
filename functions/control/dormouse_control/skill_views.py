"""Shows a skill in the chat: what it holds, and its whole text as a file."""

from collections.abc import Mapping, Sequence

from dormouse.i18n import tr, translatable
from dormouse.library import SkillSummary, documents, skill_notes
from dormouse.library.prompt_content import SKILL_FILE
from dormouse.text import shorten
from dormouse_control.command_io import CommandReply, Document

MAX_LISTED_FILES = 15
BEGINNING_CHARS = 500
NEEDS_WORKSPACE = translatable("Its scripts need the workspace, which is off: /tools bash on.")


def description(summary: SkillSummary, files: Mapping[str, bytes], notes: Sequence[str]) -> str:
    """Returns a skill's name, files and beginning, and then our notes, so that its own words cannot pass for those."""
    scripts = skill_notes.scripts(files)
    paths = sorted(files, key=lambda path: (path != SKILL_FILE, path not in scripts, path))
    listed = [
        f"{'⚙️' if path in scripts else '📄'} {path} ({max(len(files[path]) / 1000, 0.1):,.1f} kB)" for path in paths
    ]
    if len(listed) > MAX_LISTED_FILES:
        listed[MAX_LISTED_FILES:] = [tr("… and {count} more", count=len(listed) - MAX_LISTED_FILES)]
    body = _text(files[SKILL_FILE]) or ""
    beginning = shorten(body.split("\n---", 1)[-1].strip() if body.startswith("---") else body.strip(), BEGINNING_CHARS)
    if scripts:
        notes = [tr("Scripts (⚙️): {count}. They run only in the workspace.", count=len(scripts)), *notes]
    parts = (
        f"📖 {summary.name}\n{_quoted(summary.description)}",
        "\n".join(listed),
        _quoted(beginning),
        "\n".join(notes),
    )
    return "\n\n".join(filter(None, parts))


def as_file(name: str, files: Mapping[str, bytes]) -> CommandReply:
    """Returns a reply with all of a skill's text files in one."""
    paths = sorted(files, key=lambda path: (path != SKILL_FILE, path))
    text = "\n\n".join(f"===== {path} =====\n{_text(files[path]) or '…'}" for path in paths)
    return CommandReply(f"📖 {name}", document=Document(f"{name}.txt", text.encode()), keeps_buttons=True)


def _quoted(text: str) -> str:
    return "\n".join(f"│ {line}" for line in text.splitlines() if line.strip())


def _text(data: bytes) -> str | None:
    try:
        return documents.plain(documents.decode(data)[0])
    except UnicodeDecodeError:
        return None
