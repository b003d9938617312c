"""Tells which mails are new between two results of `mail_search`, as `dormouse_tools.mail.watching` writes them."""

import re
from collections.abc import Callable
from typing import NamedTuple

from dormouse.tools.tool_names import BUILT_IN

HEADING = re.compile(r"\[Mail watch since (\d+)\. Known: (.*)\]")
FOLDERS = re.compile(r"^\[Folders: (.*)\]$", re.MULTILINE)
MAIL = re.compile(r"^(\d+) (\w+) (.*)$", re.MULTILINE)
IS_CUT = "\n[Older mail is left out.]"


class _Folder(NamedTuple):
    next_uid: int
    removed: int
    """How many of its UIDs are no longer in use."""


def is_watch(tool: str, text: str) -> bool:
    return tool.removeprefix(BUILT_IN) == "mail_search" and bool(HEADING.match(text))


def difference(old: str, new: str, is_ignored: Callable[[str], bool]) -> str:
    """Returns the lines of the mails that arrived since the old result, or "" if there are none."""
    if not (heading := HEADING.match(old)):
        return ""
    known = {*heading[2].split(), *(key for _, key, _ in MAIL.findall(old))}
    listed, first_uids = MAIL.findall(new), _first_new_uids(old, new)

    def is_new(arrived: str, line: str) -> bool:
        folder, _, uid = line.partition(" ")[0].rpartition("-")
        return int(arrived) >= int(heading[1]) or (folder in first_uids and int(uid) >= first_uids[folder])

    added = {key: line for arrived, key, line in listed if key not in known and is_new(arrived, line)}
    if not (lines := [line for line in added.values() if not is_ignored(line)]):
        return ""
    has_more = new.endswith(IS_CUT) and listed[-1][1] in added
    more = ", and perhaps more before these, which mail_search lists" if has_more else ""
    return "\n".join([f"New mails: {len(lines)}{more}. mail_read takes their ids.", *lines])


def _first_new_uids(old: str, new: str) -> dict[str, int]:
    """Returns the first UID since the old result, of each folder into which no mail can have been moved."""
    before, after = _folders(old), _folders(new)
    lost_mail = {id_ for id_, each in before.items() if id_ not in after or after[id_].removed != each.removed}
    return {id_: each.next_uid for id_, each in before.items() if lost_mail <= {id_}}


def _folders(result: str) -> dict[str, _Folder]:
    fields = (each.split(":") for line in FOLDERS.findall(result) for each in line.split())
    return {id_: _Folder(int(next_uid), int(next_uid) - 1 - int(mails)) for id_, next_uid, mails in fields}
