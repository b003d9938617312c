"""/logs: shows the newest lines of every function's log."""

from datetime import datetime
from zoneinfo import ZoneInfo

from dormouse.credentials import redaction
from dormouse.formats import time_zones
from dormouse.i18n import tr
from dormouse.monitoring import log_reader
from dormouse.text import shorten, well_formed
from dormouse_control.command_io import CommandRequest, UsageError, zone_note

DEFAULT_COUNT = 15
MAX_COUNT = 50
WITHIN_SECONDS = 86_400
ICONS = {"WARNING": "⚠️ ", "ERROR": "❌ ", "CRITICAL": "❌ "}


def logs(request: CommandRequest) -> str:
    request.require_private()
    words = request.argument.lower().split()
    count = "".join(word for word in words if word != "errors") or str(DEFAULT_COUNT)
    if len(words) > 2 or not (count.isdecimal() and len(count) <= 2 and 0 < int(count) <= MAX_COUNT):
        raise UsageError(tr("Send /logs, /logs errors, or either with a number up to {limit}.", limit=MAX_COUNT))
    lines = log_reader.latest(int(count), WITHIN_SECONDS, errors="errors" in words)
    caller = request.entry.caller
    text = "\n\n".join(_format_line(line, time_zones.of(caller)) for line in lines)
    return text + zone_note(caller) if text else tr("Nothing in the last day.")


def _format_line(line: log_reader.LogLine, zone: ZoneInfo) -> str:
    cause = line.exception.strip().rpartition("\n")[2]
    text = redaction.redact(well_formed(" ".join(filter(None, (line.message, cause, line.facts)))))
    when = datetime.fromtimestamp(line.at, zone)
    return f"{ICONS.get(line.level, '')}{when:%H:%M:%S} {line.function}: {shorten(text, 240)}"
