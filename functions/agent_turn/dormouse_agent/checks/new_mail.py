"""Tells which mails are new between two results of `mail_search`, as `dormouse_tools.mail.watching` writes them."""

import re
from collections.abc import Callable

from dormouse.tools.tool_names import BUILT_IN

HEADING = re.compile(r"\[Mail watch since (\d+)\. Known: (.*)\]")
MAIL = re.compile(r"^(\d+) (\w+) (.*)$", re.MULTILINE)
IS_CUT = "\n[Older mail is left out.]"


def is_watch(tool: str, text: str) -> bool:
    return tool.removeprefix(BUILT_IN) == "mail_search" and bool(HEADING.match(text))


def difference(old: str, new: str, is_ignored: Callable[[str], bool]) -> str:
    """Returns the lines of the mails that arrived since the old result, or "" if there are none."""
    if not (heading := HEADING.match(old)):
        return ""
    known = {*heading[2].split(), *(key for _, key, _ in MAIL.findall(old))}
    listed = MAIL.findall(new)
    added = {key: line for arrived, key, line in listed if int(arrived) >= int(heading[1]) and key not in known}
    if not (lines := [line for line in added.values() if not is_ignored(line)]):
        return ""
    has_more = new.endswith(IS_CUT) and listed[-1][1] in added
    more = ", and perhaps more before these, which mail_search lists" if has_more else ""
    return "\n".join([f"New mails: {len(lines)}{more}. mail_read takes their ids.", *lines])
