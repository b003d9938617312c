"""Telling the owner of errors in the log: each kind once, until it has stayed away for a day."""

import hashlib
import re
from collections import Counter
from itertools import islice

from dormouse import clock
from dormouse.configuration.access import ACCESS, Access
from dormouse.identity import Conversation
from dormouse.monitoring import log_reader
from dormouse.monitoring.log_reader import LogLine
from dormouse.monitoring.problems import WATCH, SweepState
from dormouse.storage import config_table
from dormouse.text import shorten
from dormouse_reminders.sending import tell

LAG_SECONDS = 60  # A line takes a while to reach CloudWatch.
LONGEST_LOOK = 3600
QUIET_SECONDS = 86_400
MAX_LINES = 2000
MAX_KINDS = 200
MAX_SHOWN = 5
TOLD_ELSEWHERE = ("Dead letter",)


def report() -> None:
    now, watch = clock.now(), config_table.read(SweepState, WATCH)
    start, end = max(watch.read_until, now - LONGEST_LOOK), now - LAG_SECONDS
    lines = islice(log_reader.matching(start, end, errors=True), MAX_LINES) if start < end else ()
    counts = Counter(_kind(line) for line in lines if line.message not in TOLD_ELSEWHERE)
    seen = {key: at for key, at in watch.seen.items() if now - at < QUIET_SECONDS}
    new = [kind + f" ({count} times)" * (count > 1) for kind, count in counts.most_common() if _key(kind) not in seen]
    if new and (owner_id := config_table.read(Access, ACCESS).owner_id):
        shown = [f"• {kind}" for kind in new[:MAX_SHOWN]] + [f"… and {len(new) - MAX_SHOWN} more"] * (
            len(new) > MAX_SHOWN
        )
        closing = "I won't report these again while they go on. /logs errors shows more."
        tell(Conversation(chat_id=owner_id), "\n".join(["⚠️ Something went wrong:", *shown, closing]))
    seen |= dict.fromkeys(map(_key, counts), now)
    kept = dict(sorted(seen.items(), key=lambda each: each[1])[-MAX_KINDS:])
    config_table.change(
        SweepState, WATCH, lambda _: SweepState(swept_at=now, read_until=max(end + 0.001, start), seen=kept)
    )


def _kind(line: LogLine) -> str:
    """Without the ids and figures that differ from one time to the next."""
    if ending := re.search(r"Task timed out|Status: (timeout|error)", line.message):
        return f"{line.function}: {'it died' if ending[1] == 'error' else 'it ran out of time'}"
    words = re.sub(r"[\w-]*\d[\w:.-]*", "…", (line.message.splitlines() or [""])[0][:200])
    about = ", ".join(str(line.details[key]) for key in ("tool", "exception_name") if key in line.details)
    return shorten(f"{line.function}: {words}" + f" ({about})" * bool(about), 160)


def _key(kind: str) -> str:
    return hashlib.sha256(kind.encode(errors="replace")).hexdigest()[:12]
