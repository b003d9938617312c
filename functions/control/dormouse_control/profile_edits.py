"""Changes a person's profile as they type it after `/memory profile`."""

import re

from dormouse.i18n import tr, tr_plural, translatable
from dormouse.memory import MemoryFile, MemoryLocation, appending, store, writing
from dormouse.tools.wire import ToolError
from dormouse_control.command_io import UsageError
from dormouse_control.memory_views import PROFILE_USAGE

EDIT = re.compile(r"(?:(add|remove|delete|set|edit)(?::?\s+|:?$))?(.*)", re.IGNORECASE | re.DOTALL)
HEADINGS = {"add": translatable("Added."), "remove": translatable("Removed."), "delete": translatable("Removed.")}
SAVED = translatable("Saved.")
REPLACED = translatable("This is your whole profile now. Undo brings back the one before.")


def apply(place: MemoryLocation, typed: str, call: str) -> tuple[MemoryFile, str]:
    """Adds a line, removes one or replaces the text, and returns the new version with a heading for it."""
    edit = EDIT.fullmatch(typed)
    if edit is None or not edit[2]:
        raise UsageError(tr(PROFILE_USAGE))
    verb, text = (edit[1] or "").lower(), edit[2]
    file = store.read(place)
    if not (file and call in file.calls):  # Else this command ran before, and died before it could answer.
        file = _write(place, file, verb, text, call)
    return file, tr(HEADINGS.get(verb, REPLACED if file.parent else SAVED))


def _write(place: MemoryLocation, old: MemoryFile | None, verb: str, text: str, call: str) -> MemoryFile:
    # Only a text that the person typed whole is free of outside content.
    content, marked = (old.content, old.marked) if old else ("", False)
    if verb == "add":
        content = appending.append_text(content, text, "", place.path)
    elif verb in ("remove", "delete"):
        content = _without_line(content, text)
    else:
        content, marked = f"{text}\n", False
    try:
        return writing.write(place, old, content, marked=marked, call=call)
    except ToolError as error:
        raise UsageError(tr("Not saved: {reason}", reason=str(error).removeprefix("content: "))) from None
    except writing.StaleError:
        raise UsageError(tr("Not saved: your profile was changed just now. Please send that again.")) from None


def _without_line(content: str, words: str) -> str:
    """Returns the text without the line that is these words, or else the only one that holds them."""
    lines, wanted = content.splitlines(keepends=True), words.casefold()
    holding = [line for line in lines if wanted in line.casefold()]
    exact = [line for line in holding if line.strip().casefold() == wanted]
    if not holding:
        raise UsageError(tr("No line of your profile has those words."))
    if len(holding) > 1 and not exact:
        raise UsageError(
            tr_plural(
                "{count} line has those words, so I removed none. Give more of the line.",
                "{count} lines have those words, so I removed none. Give more of the line.",
                len(holding),
            )
        )
    lines.remove((exact or holding)[0])
    return "".join(lines)
