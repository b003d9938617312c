"""Recognises the shell commands that only read, and so need no approval.

It assumes that a file's name may have been chosen by anybody.
"""

import re
from collections.abc import Callable, Sequence

from dormouse.policy import commands
from dormouse.tools.handover import WORKSPACE

ALWAYS = (
    *("basename", "cat", "cd", "cmp", "comm", "cut", "diff", "dirname", "du", "echo", "grep", "head", "jq", "ls"),
    *("md5sum", "nl", "od", "pwd", "realpath", "sha256sum", "stat", "tac", "tail", "tr", "true", "wc", "which"),
)
GIT = ("status", "log", "diff", "show", "blame", "ls-files", "rev-parse")
LEAVES = re.compile(r"(^|=|^-\w+)[/~]|(^|[/=]|^-\w+)\.\.(/|$)")
"""Matches an argument that may lead out of the workspace: an absolute path, `~` or `..`."""


def _without(options: str) -> Callable[[Sequence[str]], bool]:
    """Returns a check that passes arguments of which none matches `options`."""
    return lambda words: not any(re.match(options, word) for word in words)


def _git(words: Sequence[str]) -> bool:
    words = words[2:] if words[:1] == ["-C"] else words
    if words[:1] == ["branch"]:
        return set(words[1:]) <= {"-a", "-r", "-v", "-vv", "--all", "--show-current"}
    return bool(words) and words[0] in GIT and _without(r"--(ou|ext|textc|hel|show-s)|.*%G")(words)


def _sed(words: Sequence[str]) -> bool:
    return (
        words[:1] == ["-n"]
        and re.fullmatch(r"\d+(,(\d+|\$))?p", "".join(words[1:2])) is not None
        and _without("-")(words[2:])
    )


# Each of these has options that write a file or run a program. GNU's can be shortened, and strung together.
GUARDED: dict[str, Callable[[Sequence[str]], bool]] = {
    "find": _without(r"-(exec|ok|delete|fprint|fls|files0)"),
    "git": _git,
    "rg": _without(r"--(pre|hostname-bin)(=|$)"),
    "sed": _sed,
    "sort": _without(r"--(o|co|t|fil)|-\w*[oT]"),
    "uniq": lambda words: all(re.fullmatch(r"-[cdui]+", word) for word in words),
    **dict.fromkeys(("python", "python3", "node"), lambda words: words == ["--version"]),
}


def only_reads(line: str) -> bool:
    """Returns whether every command of a line is known only to read, and only within the workspace."""
    found = commands.plain(line)
    return found is not None and all(map(_only_reads, found))


def _only_reads(command: commands.Command) -> bool:
    name, *words = (word.text for word in command)
    if any(LEAVES.search(re.sub(rf"^{WORKSPACE}(/+|$)", "", word)) for word in words):
        return False
    if name in ALWAYS:
        return True
    # `*` becomes the names of files, and a file can be called `--pre=sh`.
    may_become_option = any(word.has_wildcard and not re.match(r"[\w./]", word.text) for word in command)
    is_shifted = name in ("git", "sed") and any(word.has_wildcard for word in command[:3])
    return name in GUARDED and not (may_become_option or is_shifted) and GUARDED[name](words)
