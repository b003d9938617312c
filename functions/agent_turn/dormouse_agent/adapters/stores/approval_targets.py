"""Describes what a held call's id stands for, since a person cannot judge "reminder 7" by its number."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from dormouse.agents import tree
from dormouse.approvals.record import Approval, HeldCall
from dormouse.messaging import history
from dormouse.reminders import changes, store, wording
from dormouse.text import shorten

SHOWN_CHARS = 200


def described(approval: Approval) -> Approval:
    """Returns the request with words for each reminder, sub-agent and message that its calls name."""
    calls = [
        call.model_copy(update={"targets": (*call.targets, *DESCRIBERS[call.name](call, approval))})
        if call.name in DESCRIBERS
        else call
        for call in approval.calls
    ]
    return approval.model_copy(update={"calls": tuple(calls)})


def _reminder(call: HeldCall, approval: Approval) -> list[str]:
    id_ = _as_id(call.arguments.get("reminder_id"))
    reminder = store.find(id_) if id_ else None
    if reminder is None or not changes.is_visible(reminder, approval.caller, approval.conversation):
        return ["no reminder of this chat"]
    lines = wording.summary(reminder, SHOWN_CHARS).split("\n")
    if reminder.conversation.scope != approval.conversation.scope:
        lines.append(f"in chat {reminder.conversation.chat_id}")
    if allowed := ", ".join((*reminder.tools, *reminder.hosts)):
        lines.append(f"may use without asking: {shorten(allowed, SHOWN_CHARS)}")
    return lines


def _sub_agent(call: HeldCall, approval: Approval) -> list[str]:
    id_ = str(call.arguments.get("agent_id"))
    agent = tree.find(approval.conversation, id_) if id_.isalnum() and len(id_) <= 40 else None
    return [f"the sub-agent for: {_one_line(agent.task)}" if agent else "no sub-agent of this chat"]


def _message(call: HeldCall, approval: Approval) -> list[str]:
    """Quotes a message of this chat. Another chat's is not quoted, since others may read the request."""
    here = approval.conversation
    id_ = _as_id(call.arguments.get("message_id"))
    if not id_ or call.arguments.get("chat_id") not in (None, here.chat_id):
        return []
    return [f"the message: {_one_line(each.text)}" for each in history.between(here, id_ - 1, id_ + 1, 1)]


def _as_id(value: Any) -> int | None:
    """Reads an id as its tool will, to which "7" and 7.0 are 7. Returns None for one that the tool will refuse."""
    try:
        return TypeAdapter[int](Annotated[int, Field(gt=0, lt=2**53)]).validate_python(value)
    except ValidationError:
        return None


def _one_line(text: str) -> str:
    return shorten(" ".join(text.split()), SHOWN_CHARS)


DESCRIBERS: dict[str, Callable[[HeldCall, Approval], list[str]]] = {
    **dict.fromkeys(("reminder_update", "reminder_run", "reminder_cancel"), _reminder),
    **dict.fromkeys(("telegram_edit_message", "telegram_delete_message", "telegram_stop_poll"), _message),
    "agent_stop": _sub_agent,
}
