"""/audit: lists the latest tool calls, refusals and approvals."""

import re
from datetime import datetime

from dormouse.approvals import OTHERS_SIGN
from dormouse.formats import time_zones
from dormouse.i18n import times, tr, translatable
from dormouse.monitoring import audit as audit_log
from dormouse.storage import scopes
from dormouse.text import shorten
from dormouse_control import chat_names
from dormouse_control.command_io import CommandRequest, UsageError, zone_note

DEFAULT_COUNT = 15
MAX_COUNT = 50
MAX_SCOPES = 100
CHAT_ARGUMENT = re.compile(r'(?<="chat_id": )"?(-?[0-9]{1,18})"?(?=[,}])')
ICONS = {"ok": "✓", "error": "✗", "denied": "⛔", "dry run": "🧪", "asked": "🔐", "approved": "✅", "rejected": "🚫"}
OUTCOMES: dict[audit_log.Outcome, str] = {
    "ok": translatable("ok"),
    "error": translatable("error"),
    "denied": translatable("denied"),
    "dry run": translatable("dry run"),
    "asked": translatable("asked"),
    "approved": translatable("approved"),
    "rejected": translatable("rejected"),
    "expired": translatable("expired"),
}


def audit(request: CommandRequest) -> str:
    count = request.argument or str(DEFAULT_COUNT)
    if not (count.isdecimal() and len(count) <= 2 and 0 < int(count) <= MAX_COUNT):
        raise UsageError(tr("Send /audit, or /audit and a number up to {most}.", most=MAX_COUNT))
    others = scopes.known("messages")[:MAX_SCOPES] if request.conversation.is_private else []
    events = [event for scope in {request.conversation.scope, *others} for event in audit_log.latest(scope, int(count))]
    closed = request.closed_chats()
    newest = [event.shown(closed) for event in sorted(events, key=lambda event: event.at)[-int(count) :]]
    named = [int(id_) for event in newest for id_ in CHAT_ARGUMENT.findall(event.arguments)[:1]]
    chats = chat_names.labels([*(event.chat_id for event in newest), *named])
    text = "\n\n".join(_format_event(event, request, chats) for event in newest)
    return text + zone_note(request.entry.caller) if text else tr("No tool has been called yet.")


def _format_event(event: audit_log.Event, request: CommandRequest, chats: dict[int, str]) -> str:
    chat = chats[event.chat_id]
    arguments = CHAT_ARGUMENT.sub(lambda found: chats[int(found[1])], event.arguments, count=1)
    time = datetime.fromtimestamp(event.at, time_zones.of(request.entry.caller))
    if event.chat_id == request.conversation.chat_id:
        who = event.name
    elif event.chat_id == event.user_id:
        who = tr("{name} in their private chat", name=event.name)
    elif event.chat_id > 0:
        who = tr("{name} for {person}", name=event.name, person=chat)
    else:
        who = tr("{name} in {chat}", name=event.name, chat=chat)
    took = f", {event.ms / 1000:,.2f} s" if event.outcome in ("ok", "error") else ""
    why = f"\n{_one_line(event.result)}" if event.outcome in ("error", "denied", "asked") and event.result else ""
    heading = f"{ICONS.get(event.outcome, '⌛')} {times.short_date(time)} {time:%H:%M} {who}: {event.tool}"
    is_own = (event.chat_id, event.user_id) == (request.conversation.chat_id, request.entry.caller.user_id)
    sign = "" if is_own else OTHERS_SIGN
    return f"{sign}{heading} ({tr(OUTCOMES[event.outcome])}{took})\n{_one_line(arguments)}{why}"


def _one_line(text: str) -> str:
    return shorten(" ".join(text.split()), 120)
