"""Appends to a memory file's text.

A person may also edit the file, so its line endings, comments and other fields stay as they are.
"""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from dormouse.formats import front_matter
from dormouse.memory.writing import MAX_NAME_LENGTH

DESCRIPTION = re.compile(r"^description[ \t]*:.*\n(?:(?:[ \t]*\r?\n)*[ \t].*\n)*", re.MULTILINE)


def append_text(old: str, addition: str, description: str, path: str) -> str:
    """Returns `old` with `addition` at its end, and with `description` in its front matter if one is given."""
    newline = "\r\n" if "\r\n" in old else "\n"
    if (description := " ".join(description.split())) and description != front_matter.parse(old).line("description"):
        old = _with_description(old, description, PurePosixPath(path).stem[:MAX_NAME_LENGTH], newline)
    return "".join(_with_final_newline(part, newline) for part in (old, re.sub(r"\r?\n", newline, addition)))


def _with_final_newline(text: str, newline: str) -> str:
    return text if text in ("", "\ufeff") or text.endswith("\n") else text + newline


def _with_description(text: str, description: str, name: str, newline: str) -> str:
    """Sets the description in the front matter, by editing only that line where possible."""
    document = front_matter.parse(text)
    fields = (document.fields or {"name": name}) | {"description": description}
    if document.fields and (block := front_matter.BLOCK.match(text)):
        line = front_matter.compose({"description": description}, "").split("\n")[1] + newline
        lines, found = DESCRIPTION.subn(lambda _: line, block[1])
        edited = text[: block.start(1)] + (lines if found else lines + line) + text[block.end(1) :]
        with suppress(front_matter.FrontMatterError):
            if front_matter.parse(edited).fields == fields:
                return edited
    # There is no front matter yet, or it is in a form of YAML that cannot be edited by the line.
    bom = "\ufeff" if text.startswith("\ufeff") else ""
    return bom + front_matter.compose(fields, "").replace("\n", newline) + document.body
