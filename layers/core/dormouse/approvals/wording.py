"""Writes an approval request for its approver. The model's words appear only as arguments, inside a code block."""

import json
import unicodedata
from collections.abc import Iterable
from typing import Any

from dormouse import clock
from dormouse.approvals import FOR_ANOTHER, diffs
from dormouse.approvals.record import Approval, HeldCall
from dormouse.identity import Conversation
from dormouse.policy.rules import Rule
from dormouse.telegram.pieces import Piece, Span, keyboard, split_under
from dormouse.text import duration, shorten

SHOWN_CHARS = 6000
LEAST_SHOWN = 400
JOINERS = "\u200c\u200d"


def request(approval: Approval, to: Conversation, *, to_owner: bool) -> list[Piece]:
    """Returns the messages of a request, with the buttons on the last."""
    heading = _heading(approval, to)
    text, spans, is_cut = heading, [], False
    room = max(SHOWN_CHARS // len(approval.calls), LEAST_SHOWN)
    for call in approval.calls:
        whole = action(call)
        shown = whole if len(whole) <= room else action(call, room // max(len(call.arguments), 1))
        text += "\n\n"
        spans.append(Span("pre", len(text), len(text) + len(shown)))
        text += shown
        if call.reason:
            text += f"\nWhy I ask: {call.reason}"
        is_cut |= shown != whole
    command, notes = f"/approve {approval.id}", []
    rows = [{"Approve": f"{command} once", "Deny": f"{command} deny"}, {}]
    is_offered = approval.may_stand and to_owner
    is_same = is_offered and approval.task_grants == approval.grants
    if approval.task_grants:
        rows[1]["Allow for this task"] = f"{command} task"
        covers = " and “Always” cover" if is_same else " covers"
        notes.append(f"“Allow for this task”{covers} {describe_rules(approval.task_grants)}.")
    if is_offered:
        rows[1]["Always"] = f"{command} always"
        if not is_same:
            notes.append(f"“Always” covers {describe_rules(approval.grants)}.")
    if is_cut:
        rows.append({"Show all": f"{command} show"})
        notes.append("That is not all of it: “Show all” sends the rest.")
    notes.append(f"This expires in {duration(round(approval.expires_at - clock.now(), -1))}.")
    # Every piece begins with the heading, by which a reply to it is known to quote another conversation.
    *pieces, last = split_under(f"{heading} (continued)\n", text + "\n\n" + " ".join(notes), spans)
    return [*pieces, last.model_copy(update={"buttons": keyboard(rows)})]


def describe_rules(grants: Iterable[Rule]) -> str:
    """Describes in words what these rules cover."""
    return "; ".join(dict.fromkeys(shorten(_escape_invisible(rule.description or rule.reach), 200) for rule in grants))


def names(approval: Approval) -> str:
    """Returns the names of the request's tools, separated by commas."""
    return ", ".join(dict.fromkeys(call.name for call in approval.calls))


def action(call: HeldCall, limit: int | None = None) -> str:
    """Formats a call, with each argument on its own line and cut to about `limit` characters.

    A value's own lines are set off, so that none can pass for another argument.
    """
    lines = [call.name, *(f"→ {_escape_invisible(target)}" for target in call.targets)]
    for name, value in diffs.in_place_of_edits(call.arguments).items():
        text = _as_text(value)
        if limit and len(text) > limit + 50:
            text = f"{text[:limit]}… ({len(text) - limit:,} more characters)"
        lines.append(f"{_escape_invisible(name)}: " + "\n│ ".join(map(_escape_invisible, text.split("\n"))))
    return "\n".join(lines)


def _heading(approval: Approval, to: Conversation) -> str:
    if to == approval.conversation:
        return f"{FOR_ANOTHER} a task?" if to.job else "🔐 May I do this?"
    where = "" if approval.conversation.is_private else f" in the group {approval.conversation.chat_id}"
    return f"{FOR_ANOTHER} {_escape_invisible(approval.caller.name)} (user {approval.caller.user_id}){where}?"


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _escape_invisible(text: str) -> str:
    """Escapes the characters that would hide or reorder text."""
    return "".join(
        each.encode("unicode_escape").decode()
        if unicodedata.category(each) in ("Cc", "Cf", "Cs", "Zl", "Zp") and each not in f"\t{JOINERS}"
        else each
        for each in text
    )
