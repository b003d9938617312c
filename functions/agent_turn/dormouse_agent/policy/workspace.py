"""What the policy knows of the workspace's tools."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from typing import Any

from dormouse.i18n import tr, translatable
from dormouse.policy import allowlist, commands
from dormouse.policy.rules import Rule
from dormouse.policy.targets import Target, touches_path
from dormouse.tools.spec import ToolSpec

FORK_BOMB = re.compile(r"(?<![\w:.])([\w:.]{1,40}) ?(?:\( ?\))? ?[{(] ?\1 ?[|&] ?\1(?![\w:.])")
EVERYTHING = re.compile(r"/+\*?|(~|\$HOME|\$\{HOME\})(/\*?)?")

_EDITS = [
    *((tool, None) for tool in ("write_file", "edit_file", "multi_edit", "delete_file", "move_file", "notebook_edit")),
    *(("git", f"git {operation} *") for operation in ("branch", "commit")),
]
EDITING = tuple(
    Rule(level="allow", tool=tool, pattern=pattern, description=translatable("any change to the workspace's files"))
    for tool, pattern in _EDITS
)
RUNNING = tuple(
    Rule(level="allow", tool=tool, description=translatable("any command in the sandbox, which can reach the internet"))
    for tool in ("bash", "diagnostics")
)


def is_workspace_tool(spec: ToolSpec) -> bool:
    return "disk" in spec.needs


def refusal(spec: ToolSpec, arguments: Mapping[str, Any], targets: list[Target], denied: Sequence[str]) -> str | None:
    """Returns why a workspace call is never run, if it is a destructive command or touches a denied path."""
    line = _shell_line(spec, arguments)
    found = list(commands.every_command(line)) if line else []
    if FORK_BOMB.search(" ".join(line.split())):
        return "a fork bomb is never run."
    for name, *words in found:
        if name in ("sudo", "doas", "su") or name.partition(".")[0] == "mkfs":
            return f"{name} is never run. The sandbox has no root and no devices."
        is_recursive = any(re.match(r"-\w*[rR]|--r", word) for word in words)
        if name == "rm" and is_recursive and any(EVERYTHING.fullmatch(posixpath.normpath(each)) for each in words):
            return "removing / or the home folder is never run."
    paths = {target.text for target in targets if target.kind == "path"} | {w for words in found for w in words[1:]}
    if pattern := next((each for each in denied if any(touches_path(each, path) for path in paths)), None):
        return f"the owner has denied access to {pattern}."
    return None


def only_reads(spec: ToolSpec, arguments: Mapping[str, Any]) -> bool:
    if spec.name == "git":
        return arguments.get("operation") in ("status", "log", "diff")
    return bool(line := _shell_line(spec, arguments)) and allowlist.only_reads(line)


def reason_to_ask(spec: ToolSpec, arguments: Mapping[str, Any]) -> str:
    if spec.name == "git" and arguments.get("operation") == "push":
        return tr("it sends commits to another computer.")
    return tr("it runs code.") if _is_among(spec, RUNNING) else tr("it changes the workspace.")


def task_grants(
    spec: ToolSpec, arguments: Mapping[str, Any], narrow: tuple[Rule, ...], *, is_marked: bool
) -> tuple[Rule, ...]:
    """Returns what "Allow for this task" grants for a workspace call.

    Whoever may edit and then run the tests can run anything, so the grant says so, and spares the taps in between.
    Leave to run any command is given only once the outside content that could prompt one is in view.
    """
    if _is_among(spec, RUNNING):
        if is_marked:
            return (*RUNNING, *EDITING)
        return (*narrow, *EDITING) if narrow else ()
    is_edit = _is_among(spec, EDITING) and arguments.get("operation") in (None, "branch", "commit")
    return EDITING if is_edit else narrow


def _is_among(spec: ToolSpec, rules: Sequence[Rule]) -> bool:
    return any(rule.tool == spec.name for rule in rules)


def _shell_line(spec: ToolSpec, arguments: Mapping[str, Any]) -> str:
    is_shell = spec.name == "bash" and arguments.get("interpreter") in (None, "bash", "sh")
    return line if is_shell and isinstance(line := arguments.get("command"), str) else ""
