"""/audit: what was called, refused and approved."""

from datetime import datetime
from zoneinfo import ZoneInfo

from dormouse.monitoring import audit as record
from dormouse.storage import scopes
from dormouse.text import shorten
from dormouse_control.command_io import CommandRequest, UsageError

SHOWN = 15
MOST = 50
MAX_SCOPES = 100
SIGNS = {"ok": "✓", "error": "✗", "denied": "⛔", "dry run": "🧪", "asked": "🔐", "approved": "✅", "rejected": "🚫"}


def audit(order: CommandRequest) -> str:
    count = order.argument or str(SHOWN)
    if not (count.isdecimal() and len(count) <= 2 and 0 < int(count) <= MOST):
        raise UsageError(f"Send /audit, or /audit and a number up to {MOST}.")
    others = scopes.known("messages")[:MAX_SCOPES] if order.here.is_private else []
    events = [event for scope in {order.here.scope, *others} for event in record.latest(scope, int(count))]
    newest = sorted(events, key=lambda event: event.at)[-int(count) :]
    return "\n\n".join(_line(event, order) for event in newest) or "No tool has been called yet."


def _line(event: record.Event, order: CommandRequest) -> str:
    time = datetime.fromtimestamp(event.at, ZoneInfo(order.entry.caller.timezone or "UTC"))
    where = "" if event.chat_id == order.here.chat_id else f" in {event.chat_id}"
    took = f", {event.ms / 1000:,.2f} s" if event.outcome in ("ok", "error") else ""
    why = f"\n{_brief(event.result)}" if event.outcome in ("error", "denied", "asked") and event.result else ""
    heading = f"{SIGNS.get(event.outcome, '⌛')} {time:%b %d %H:%M} {event.name}{where}: {event.tool}"
    return f"{heading} ({event.outcome}{took})\n{_brief(event.arguments)}{why}"


def _brief(text: str) -> str:
    return shorten(" ".join(text.split()), 120)
