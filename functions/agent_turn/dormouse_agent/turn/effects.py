"""Tells which tool calls changed something that outlasts /undo and /retry."""

import re
from dataclasses import dataclass

from dormouse.tools.spec import ToolSpec
from dormouse_agent.policy import workspace
from dormouse_agent.policy.connections import ConnectionTool
from dormouse_agent.turn.markup import text_of, words_of
from dormouse_agent.turn.open_calls import ToolCall
from dormouse_agent.turn.steps import CallOutcome
from dormouse_agent.turn.tool_outcomes import UNKNOWN

LEAVE_NOTHING = (
    *("todo_write", "forget", "workspace_export", "browser_navigate", "browser_back", "browser_reload"),
    *("browser_reset", "browser_scroll", "browser_wait_for", "browser_snapshot", "browser_screenshot", "browser_list"),
    *("browser_get_text", "browser_get_html", "browser_get_attribute", "browser_fill", "browser_select_option"),
)
"""Tools that are not read-only, but change only the turn, a working copy or the page that is open."""
READING = {
    "browser_act": ("action", ("hover", "focus", "get_value", "get_title", "get_url")),
    "gateway": ("action", ("status", "version", "settings")),
    "http_request": ("method", (None, "GET", "HEAD", "OPTIONS")),
    "nodes": ("action", ("list", "list_files", "read_file", "location")),
}
"""Tools that read or change: the argument that says which, and its values that only read."""
RUN_UNTIL_THEY_FAIL = ("bash", "broadcast_message")
"""Tools whose call may have done a part of its work when it fails."""
FAILED_AFTER_APPROVAL = re.compile(r'<approved_call [^>]* failed="yes"')


@dataclass(frozen=True)
class LastingEffect:
    """A call that changed something, or may have."""

    call: ToolCall
    result: str = UNKNOWN.text
    is_certain: bool = False
    is_marked: bool = False
    """Whether its arguments were written with outside content in view, or its result is such content."""


def only_reads(call: ToolCall, spec: ToolSpec) -> bool:
    """Returns whether a call of a tool that is not known to be read-only reads, by its arguments or its server."""
    if isinstance(spec, ConnectionTool):
        return spec.says_read_only
    argument, reads = READING.get(call.name, ("", ()))
    return call.arguments.get(argument) in reads or workspace.only_reads(spec, call.arguments)


def started(call: ToolCall, *, marked: bool) -> LastingEffect | None:
    """Returns the effect of a call that was allowed, does more than read, and has no result yet."""
    if call.name in LEAVE_NOTHING:
        return None
    return LastingEffect(call, is_marked=marked or bool(call.approval and call.approval.marked))


def ended(effect: LastingEffect, outcome: CallOutcome) -> LastingEffect | None:
    """Returns the effect with its call's result, or None if the call failed and so changed nothing."""
    block = outcome.block
    text = text_of(block["content"]) if "content" in block else words_of([block])
    has_failed = bool(block.get("is_error") or FAILED_AFTER_APPROVAL.match(block.get("text", "")))
    may_have_worked = UNKNOWN.text in text or outcome.is_outage or effect.call.name in RUN_UNTIL_THEY_FAIL
    if has_failed and (text.startswith("Not run") or not may_have_worked):
        return None
    return LastingEffect(effect.call, text, not has_failed, effect.is_marked or outcome.outside)
