"""Looks up what a held call's ids and times stand for, since a person cannot judge "reminder 7" by its number.

A call that names what is not there raises a `ToolError`, and nobody is asked about it.
"""

from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from dormouse import clock
from dormouse.agents import tree
from dormouse.approvals.record import HeldCall
from dormouse.configuration import contacts
from dormouse.formats.time_zones import UnknownZoneError, find_zone
from dormouse.i18n import tr
from dormouse.messaging import history
from dormouse.reminders import changes, times, wording
from dormouse.reminders.record import Reminder
from dormouse.text import shorten
from dormouse.tools.shipped_tools import SHIPPED_TOOLS
from dormouse.tools.wire import CallContext, ToolError

SHOWN_CHARS = 100
MAX_LISTED_CHARS = 200


def described(call: HeldCall, context: CallContext) -> HeldCall:
    """Returns the call with words for the chats, people, reminders, sub-agents and messages that it names."""
    if call.server:
        return call
    named = {name for sentence in call.sentences for name in sentence.placeholders}
    given = {name: each for name, each in call.arguments.items() if call.name in SHIPPED_TOOLS or name in named}
    names, reminder = call.names | _chats_and_people(call, context), None
    if id_ := _as_id(given.get("reminder_id")):
        find = changes.visible if call.name == "reminder_runs" else changes.changeable
        reminder = find(id_, context.caller, context.conversation, context.closed_chats)
        names["reminder_id"] = wording.title(reminder, SHOWN_CHARS)
        call = call.model_copy(update={"targets": (*call.targets, *_about_reminder(reminder, context))})
    if given.get("agent_id") not in (None, "parent"):
        names["agent_id"] = _sub_agent(str(given["agent_id"]), context)
    for name in ("message_id", "reply_to_message_id"):
        if text := _message(given.get(name), call, context):
            names[name] = text
    schedule = _schedule(call, reminder, context) if "when" in named or call.name == "reminder_update" else {}
    return call.model_copy(update={"names": names} | schedule)


def _chats_and_people(call: HeldCall, context: CallContext) -> dict[str, str]:
    """Returns names for the ids of other chats and of approvers. What is no id stays as it is."""
    given = {"chat_id": call.names["chat_id"].split(", ")} if "chat_id" in call.names else {}
    chat_id = _as_id(call.arguments.get("chat_id")) if call.name in SHIPPED_TOOLS else None
    if chat_id and chat_id not in context.conversation.chat_ids:
        given["chat_id"] = [str(chat_id)]
    if call.name == "request_approval" and call.arguments.get("approvers"):
        given["approvers"] = list(map(str, call.arguments["approvers"]))
    ids = {text: id_ for texts in given.values() for text in texts if (id_ := _as_id(text))}
    known = contacts.names(ids.values()) if ids else {}
    words = {text: known.get(id_) or _unnamed(id_) for text, id_ in ids.items()}
    return {name: ", ".join(words.get(text, text) for text in texts) for name, texts in given.items()}


def _unnamed(id_: int) -> str:
    return tr("user {id}", id=id_) if id_ > 0 else tr("group {id}", id=id_)


def _about_reminder(reminder: Reminder, context: CallContext) -> list[str]:
    _, when, *settings = wording.summary(reminder, MAX_LISTED_CHARS).split("\n")
    lines = [tr("so far: {when}", when=when), *settings]
    if (chat_id := reminder.conversation.chat_id) not in context.conversation.chat_ids:
        lines.append(tr("in the chat with {name}", name=contacts.names([chat_id]).get(chat_id) or _unnamed(chat_id)))
    if allowed := ", ".join((*reminder.tools, *reminder.hosts)):
        lines.append(tr("may use without asking: {tools}", tools=shorten(allowed, MAX_LISTED_CHARS)))
    return lines


def _sub_agent(id_: str, context: CallContext) -> str:
    if not id_.isalnum() or (agent := tree.find(context.conversation, id_)) is None:
        raise ToolError("agent_id: this chat has no such sub-agent. agent_status lists them.")
    return _one_line(agent.task)


def _message(given: Any, call: HeldCall, context: CallContext) -> str:
    """Quotes a message of this chat. Another chat's is not quoted, since others may read the request."""
    here, id_ = context.conversation, _as_id(given)
    if not id_ or id_ < 0 or call.arguments.get("chat_id") not in (None, here.chat_id):
        return ""
    return "".join(_one_line(each.text) for each in history.between(here, id_ - 1, id_ + 1, 1))


def _schedule(call: HeldCall, reminder: Reminder | None, context: CallContext) -> dict[str, Any]:
    """Returns the fields of a `HeldCall` that say when a reminder will fire."""
    at, cron, until = (str(call.arguments.get(name) or "") for name in ("trigger_at", "cron_expr", "until"))
    seconds, now, zone = _as_id(call.arguments.get("in_seconds")), clock.now(), _zone(call, reminder, context)
    if at and seconds:
        raise ToolError("trigger_at, in_seconds: give only one of them.")
    if call.name == "reminder_set" and not (at or seconds or cron):
        raise ToolError("Give trigger_at, in_seconds or cron_expr.")
    due = times.to_timestamp(times.parse("trigger_at", at), zone) if at else seconds and now + seconds
    if due and due <= now:
        raise ToolError(f"trigger_at: that is in the past. It is now {times.format_time(now, zone)}.")
    cron = cron and times.normalise_cron(cron)
    if cron and (reminder.mode if reminder else call.arguments.get("mode")) == "task":
        times.require_task_period(cron, now)
    ends_at = times.to_timestamp(times.parse("until", until, day_ends=True), zone) if until else 0
    return {"due": due or 0, "cron": cron, "zone": zone, "ends_at": ends_at}


def _zone(call: HeldCall, reminder: Reminder | None, context: CallContext) -> str:
    if not (given := call.arguments.get("timezone")):
        return reminder.zone if reminder else context.caller.timezone or "UTC"
    try:
        return find_zone(str(given)).key
    except UnknownZoneError as error:
        raise ToolError(f"timezone: {error}") from None


def _as_id(value: Any) -> int | None:
    """Reads a number as its tool will, to which "7" and 7.0 are 7. Returns None for one that the tool will refuse."""
    try:
        return TypeAdapter[int](Annotated[int, Field(gt=-(2**53), lt=2**53)]).validate_python(value)
    except ValidationError:
        return None


def _one_line(text: str) -> str:
    return shorten(" ".join(text.split()), SHOWN_CHARS)
