"""/logs: the newest lines of every function's log."""

from datetime import datetime
from zoneinfo import ZoneInfo

from dormouse.credentials import redaction
from dormouse.monitoring import log_reader
from dormouse.text import shorten, well_formed
from dormouse_control.command_io import CommandRequest, UsageError

SHOWN = 15
MOST = 50
WITHIN_SECONDS = 86_400
SIGNS = {"WARNING": "⚠️ ", "ERROR": "❌ ", "CRITICAL": "❌ "}


def logs(order: CommandRequest) -> str:
    order.require_private()
    words = order.argument.lower().split()
    count = "".join(word for word in words if word != "errors") or str(SHOWN)
    if len(words) > 2 or not (count.isdecimal() and len(count) <= 2 and 0 < int(count) <= MOST):
        raise UsageError(f"Send /logs, /logs errors, or either with a number up to {MOST}.")
    lines = log_reader.latest(int(count), WITHIN_SECONDS, errors="errors" in words)
    zone = ZoneInfo(order.entry.caller.timezone or "UTC")
    return "\n\n".join(_shown(line, zone) for line in lines) or "Nothing in the last day."


def _shown(line: log_reader.LogLine, zone: ZoneInfo) -> str:
    cause = line.exception.strip().rpartition("\n")[2]
    text = redaction.redact(well_formed(" ".join(filter(None, (line.message, cause, line.facts)))))
    when = datetime.fromtimestamp(line.at, zone)
    return f"{SIGNS.get(line.level, '')}{when:%H:%M:%S} {line.function}: {shorten(text, 240)}"
