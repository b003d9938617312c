"""Describes permission rules in plain words, in the current language."""

import re
from collections.abc import Iterable, Mapping

from dormouse.i18n import tr, translatable
from dormouse.policy import command_patterns
from dormouse.policy.rules import Rule
from dormouse.tools.tool_names import MCP

USES = {
    "*": translatable("every tool"),
    MCP: translatable("every connection"),
    "web_search": translatable("searching the web"),
    "web_fetch": translatable("reading web pages"),
    "http_request": translatable("sending web requests"),
    "image": translatable("looking at pictures"),
    "browser_*": translatable("using the browser"),
    "browser_navigate": translatable("opening pages in the browser"),
    "browser_click": translatable("clicking in the browser"),
    "browser_fill": translatable("filling in forms in the browser"),
    "browser_download": translatable("downloading with the browser"),
    "telegram_send_message": translatable("sending messages"),
    "telegram_send_document": translatable("sending files"),
    "telegram_send_photo": translatable("sending pictures"),
    "telegram_edit_message": translatable("editing messages"),
    "telegram_delete_message": translatable("deleting messages"),
    "message_send": translatable("sending to other channels"),
    "memory_write": translatable("writing to memory"),
    "memory_append": translatable("adding to memory"),
    "memory_forget": translatable("deleting memory files"),
    "reminder_set": translatable("setting reminders and tasks"),
    "reminder_update": translatable("changing reminders"),
    "reminder_cancel": translatable("cancelling reminders"),
    "reminder_run": translatable("running tasks early"),
    "instruction_append": translatable("adding to my instructions"),
    "instruction_rewrite": translatable("rewriting my instructions"),
    "skill_write": translatable("writing skills"),
    "gateway": translatable("changing my settings"),
    "nodes": translatable("using your computers"),
    "canvas": translatable("publishing pages"),
    "read_file": translatable("reading workspace files"),
    "write_file": translatable("writing workspace files"),
    "edit_file": translatable("editing workspace files"),
    "multi_edit": translatable("editing several workspace files at once"),
    "move_file": translatable("moving workspace files"),
    "delete_file": translatable("deleting workspace files"),
    "diagnostics": translatable("running a project's checks"),
}
"""What using each tool is called. Any other tool goes by its name."""
GROUPS_OF_PEOPLE = {
    "owner": translatable("{rule}, for the owner"),
    "members": translatable("{rule}, for members"),
    "everyone": translatable("{rule}, for everyone"),
}


def describe(rule: Rule, names: Mapping[int, str] | None = None) -> str:
    """Returns what a rule covers. `names` has the names of the people and chats that `ids_in` finds."""
    names = names or {}
    what = _of_commands(rule) if _is_about_commands(rule) else _of_tool(rule, names)
    if isinstance(rule.who, tuple):
        people = ", ".join(names.get(id_) or tr("user {id}", id=id_) for id_ in rule.who)
        return tr("{rule}, for {people}", rule=what, people=people)
    return tr(GROUPS_OF_PEOPLE[rule.who], rule=what) if rule.who else what


def ids_in(rules: Iterable[Rule]) -> set[int]:
    """Returns the ids of the people and chats that these rules name."""
    ids: set[int] = set()
    for rule in rules:
        ids.update(rule.who if isinstance(rule.who, tuple) else (), rule.approvers, filter(None, [_chat_of(rule)]))
    return ids


def _is_about_commands(rule: Rule) -> bool:
    return rule.tool in (None, "bash") or (rule.tool == "git" and (rule.pattern or "").startswith("git "))


def _of_commands(rule: Rule) -> str:
    pattern = rule.pattern or "*"
    if pattern == "*":
        return tr("any command")
    start = pattern.removesuffix("*").rstrip()
    if re.search(r"[*?]", re.sub(r"\[.\]", "", start)):
        return tr("commands like “{pattern}”", pattern=pattern)
    start = re.sub(r"\[([*?\[])\]", r"\1", start)
    if rule.level == "allow" and command_patterns.runs_anything(pattern):
        return tr("commands that begin with “{start}”, which can run anything", start=start)
    if pattern.endswith("*"):
        return tr("commands that begin with “{start}”", start=start)
    return tr("the command “{command}”", command=start)


def _of_tool(rule: Rule, names: Mapping[int, str]) -> str:
    use = _use_of(rule.tool or "")
    if rule.pattern in (None, "*"):
        return use
    if chat := _chat_of(rule):
        if chat < 0:
            return tr("{use} in {group}", use=use, group=names.get(chat) or tr("chat {id}", id=chat))
        return tr("{use} in the chat with {person}", use=use, person=names.get(chat) or tr("user {id}", id=chat))
    return f"{use} ({rule.pattern})"


def _use_of(tool: str) -> str:
    if tool in USES:
        return tr(USES[tool])
    match tool.split("__", 2):
        case [family, server] if family == MCP:
            return tr("everything in {connection}", connection=server)
        case [family, server, name] if family == MCP:
            return tr("“{tool}” in {connection}", tool=name.replace("_", " "), connection=server)
    return tr("using {tool}", tool=tool)


def _chat_of(rule: Rule) -> int | None:
    """Returns the chat that a rule's pattern names, if its tool acts on chats."""
    acts_on_chats = (rule.tool or "").startswith(("telegram_", "memory_"))
    return int(rule.pattern or "") if acts_on_chats and re.fullmatch(r"-?[0-9]{1,20}", rule.pattern or "") else None
