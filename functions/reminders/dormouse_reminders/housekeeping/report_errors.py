"""Tells the owner of errors in the log, and stores the time of this sweep.

Each kind of error is reported once, until it has stayed away for a day.
"""

import hashlib
import re
from collections import Counter
from itertools import islice

from dormouse import clock, i18n
from dormouse.configuration import contacts
from dormouse.configuration.access import ACCESS, Access
from dormouse.i18n import tr, tr_plural
from dormouse.identity import Conversation
from dormouse.monitoring import log_reader
from dormouse.monitoring.log_reader import LogLine
from dormouse.monitoring.problems import SWEEP_STATE, SweepState
from dormouse.storage import config_table
from dormouse.telegram.errors import UnavailableError
from dormouse.text import shorten
from dormouse_reminders.sending import send_notice

LAG_SECONDS = 60  # A line takes a while to reach CloudWatch.
MAX_LOOKBACK_SECONDS = 3600
QUIET_SECONDS = 86_400
MAX_LINES = 2000
MAX_KINDS = 200
MAX_SHOWN = 5
REPORTED_ELSEWHERE = ("Dead letter",)


def run() -> None:
    now, state = clock.now(), config_table.read(SweepState, SWEEP_STATE)
    start, end = max(state.read_until, now - MAX_LOOKBACK_SECONDS), now - LAG_SECONDS
    lines = islice(log_reader.matching(start, end, errors=True), MAX_LINES) if start < end else ()
    counts = Counter(_error_kind(line) for line in lines if _is_news(line))
    seen = {key: at for key, at in state.seen.items() if now - at < QUIET_SECONDS}
    new = [(kind, count) for kind, count in counts.most_common() if _key(kind) not in seen]
    if new and (owner_id := config_table.read(Access, ACCESS).owner_id):
        with i18n.language(contacts.language_of(owner_id)):
            send_notice(Conversation(chat_id=owner_id), _format_report(new))
    seen |= dict.fromkeys(map(_key, counts), now)
    kept = dict(sorted(seen.items(), key=lambda each: each[1])[-MAX_KINDS:])
    config_table.change(
        SweepState, SWEEP_STATE, lambda _: SweepState(swept_at=now, read_until=max(end + 0.001, start), seen=kept)
    )


def _is_news(line: LogLine) -> bool:
    """Returns False for an error that is told otherwise, or that only had Lambda try again while Telegram was down."""
    return line.message not in REPORTED_ELSEWHERE and UnavailableError.__name__ not in line.message


def _format_report(counts: list[tuple[str, int]]) -> str:
    lines = [
        "• "
        + (tr_plural("{error} ({count} time)", "{error} ({count} times)", count, error=kind) if count > 1 else kind)
        for kind, count in counts[:MAX_SHOWN]
    ]
    if len(counts) > MAX_SHOWN:
        lines.append(tr("… and {count} more", count=len(counts) - MAX_SHOWN))
    closing = tr("I won't report these again while they go on. /logs errors shows more.")
    return "\n".join([tr("⚠️ Something went wrong:"), *lines, closing])


def _error_kind(line: LogLine) -> str:
    """Returns a line's kind of error: its text without the ids and figures that differ from one time to the next."""
    if ending := re.search(r"Task timed out|Status: (timeout|error)", line.message):
        return f"{line.function}: {'it died' if ending[1] == 'error' else 'it ran out of time'}"
    words = re.sub(r"[\w-]*\d[\w:.-]*", "…", (line.message.splitlines() or [""])[0][:200])
    about = ", ".join(str(line.details[key]) for key in ("tool", "exception_name") if key in line.details)
    if about:
        words += f" ({about})"
    return shorten(f"{line.function}: {words}", 160)


def _key(kind: str) -> str:
    return hashlib.sha256(kind.encode(errors="replace")).hexdigest()[:12]
