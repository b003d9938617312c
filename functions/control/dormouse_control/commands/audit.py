"""/audit: lists the latest tool calls, refusals and approvals."""

from datetime import datetime

from dormouse.approvals import OTHERS_SIGN
from dormouse.formats import time_zones
from dormouse.monitoring import audit as audit_log
from dormouse.storage import scopes
from dormouse.text import shorten
from dormouse_control.command_io import CommandRequest, UsageError, zone_note

DEFAULT_COUNT = 15
MAX_COUNT = 50
MAX_SCOPES = 100
ICONS = {"ok": "✓", "error": "✗", "denied": "⛔", "dry run": "🧪", "asked": "🔐", "approved": "✅", "rejected": "🚫"}


def audit(request: CommandRequest) -> str:
    count = request.argument or str(DEFAULT_COUNT)
    if not (count.isdecimal() and len(count) <= 2 and 0 < int(count) <= MAX_COUNT):
        raise UsageError(f"Send /audit, or /audit and a number up to {MAX_COUNT}.")
    others = scopes.known("messages")[:MAX_SCOPES] if request.conversation.is_private else []
    events = [event for scope in {request.conversation.scope, *others} for event in audit_log.latest(scope, int(count))]
    newest = sorted(events, key=lambda event: event.at)[-int(count) :]
    text = "\n\n".join(_format_event(event, request) for event in newest)
    return text + zone_note(request.entry.caller) if text else "No tool has been called yet."


def _format_event(event: audit_log.Event, request: CommandRequest) -> str:
    time = datetime.fromtimestamp(event.at, time_zones.of(request.entry.caller))
    where = "" if event.chat_id == request.conversation.chat_id else f" in {event.chat_id}"
    took = f", {event.ms / 1000:,.2f} s" if event.outcome in ("ok", "error") else ""
    why = f"\n{_one_line(event.result)}" if event.outcome in ("error", "denied", "asked") and event.result else ""
    heading = f"{ICONS.get(event.outcome, '⌛')} {time:%b %d %H:%M} {event.name}{where}: {event.tool}"
    sign = OTHERS_SIGN if where or event.user_id != request.entry.caller.user_id else ""
    return f"{sign}{heading} ({event.outcome}{took})\n{_one_line(event.arguments)}{why}"


def _one_line(text: str) -> str:
    return shorten(" ".join(text.split()), 120)
