"""Writes the blocks that show the model a person's profile, and what others have changed in its memory."""

from difflib import unified_diff

from dormouse.memory import profile
from dormouse.memory.paths import PROFILE
from dormouse_agent.turn import transcript
from dormouse_agent.turn.markup import escape, tag, text_block
from dormouse_agent.turn.ports import MemoryText
from dormouse_agent.turn.steps import Block

CHANGE_CHARS = 1200
MAX_COMPARED_LINES = 2000  # difflib's time can grow with the square of this.

KEEP = "This person's name, language, people and standing preferences. Keep it current and short."
BY = "a person, or you in another conversation"
REPLACES = "It was edited elsewhere. This replaces what you knew of it."
DELETED = "It was deleted elsewhere. What it said no longer holds."
IS_CUT = f"Cut at its limit of {profile.MAX_CHARS:,} characters. Read it, and move details to other files."
IS_HELD = (
    "Its latest changes were made with outside content in view, so they are left out until the person presses Trust "
    "in /memory profile. Mention that once."
)


def profile_block(file: MemoryText | None, *, is_change: bool, is_first: bool) -> Block:
    """Returns the block that shows the profile, or says that it was deleted. A history's first says what it is for."""
    text = file.text if file else ""
    notes = {
        KEEP: is_first and file is not None,
        REPLACES if file else DELETED: is_change,
        IS_CUT: len(text) > profile.MAX_CHARS,
        IS_HELD: file is not None and file.is_marked,
    }
    note = " ".join(sentence for sentence, applies in notes.items() if applies)
    return text_block(tag(transcript.PROFILE, escape(text[: profile.MAX_CHARS].strip()), path=PROFILE, note=note))


def shows_whole(file: MemoryText, limit: int) -> bool:
    """Returns whether a block with room for `limit` characters shows all of the file's current version."""
    return not file.is_marked and len(file.text) <= limit


def change_block(path: str, file: MemoryText | None, *, knew_text: bool) -> Block:
    """Returns the block that says that a file was changed, with its text or the difference if that is short and safe.

    `knew_text` is whether the model had read the version before.
    """
    if file is None:
        note, text = "Deleted", ""
    elif file.is_marked:
        note, text = "It holds outside content, so it is not shown", ""
    elif shows_whole(file, CHANGE_CHARS):
        note, text = "This is its whole text now", file.text.strip()
    elif text := _difference(file, with_removed=knew_text):
        note = "These lines were removed (-) and added (+)" if knew_text else "These lines are new (+)"
    else:
        note = "Read it before you rely on it"
    return text_block(tag(transcript.CHANGE, escape(text), path=path, by=BY, note=note))


def more_changes_block(paths: list[str]) -> Block:
    """Returns the block that only names changed files."""
    named = "\n".join(paths)[:CHANGE_CHARS].splitlines()
    if named != paths:
        named[-1] = f"… and {len(paths) - len(named) + 1} more"
    note = "Read these before you rely on them"
    return text_block(tag(transcript.CHANGE, escape("\n".join(named)), by=BY, note=note))


def _difference(file: MemoryText, *, with_removed: bool) -> str:
    """Returns the lines that changed, or "" if they are unknown or too long.

    A model that never read a line is not shown it for being removed.
    """
    if file.earlier is None:
        return ""
    old, new = file.earlier.splitlines(), file.text.splitlines()
    if max(len(old), len(new)) > MAX_COMPARED_LINES:
        return ""
    signs = ("+", "-") if with_removed else ("+",)
    text = "\n".join(line for line in list(unified_diff(old, new, n=0))[2:] if line.startswith(signs))
    return text if len(text) <= CHANGE_CHARS else ""
