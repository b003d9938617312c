"""Cuts an iCalendar file into its events before it is parsed.

So a broken event spoils no other, and of a link with ten years of events only those of a few days are parsed.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

from dormouse.formats import time_zones

FLAGS = re.IGNORECASE | re.MULTILINE
LINE_END = re.compile(r"\r\n?")
FOLD = re.compile(r"\n[ \t]")
COMPONENT = re.compile(r"^BEGIN:(VEVENT|VTIMEZONE)[ \t]*\n", FLAGS)
ALARM = re.compile(r"^BEGIN:VALARM[ \t]*\n(?:(?!BEGIN:|END:).*\n)*END:VALARM.*\n", FLAGS)
MARGIN = timedelta(days=2)
"""More than any two zones differ by."""


@dataclass(frozen=True)
class EventText:
    """One event with its changed occurrences, and what it needs of the rest of its file."""

    uid: str
    components: str
    zones: str
    """The definitions of the zones that it names and that are not IANA's, and the file's X-WR-TIMEZONE."""

    @property
    def file(self) -> str:
        return f"BEGIN:VCALENDAR\n{self.zones}{self.components}END:VCALENDAR\n"

    @property
    def repeats(self) -> bool:
        return bool(values(self.components, "RRULE|RDATE|RECURRENCE-ID"))

    def first(self, name: str) -> str:
        return next(iter(values(self.components, name)), "")

    def may_touch(self, first_day: date, last_day: date) -> bool:
        """Returns False only if the event is surely outside these days."""
        if self.repeats or self.first("DURATION"):
            return True
        try:
            days = [date.fromisoformat(each[:8]) for each in (self.first("DTSTART"), *values(self.components, "DTEND"))]
        except ValueError:
            return True
        return min(days) <= last_day + MARGIN and max(days) >= first_day - MARGIN


def split(text: str) -> list[EventText]:
    """Returns the events of a file without their alarms, of which a broken one would spoil its event."""
    lines = FOLD.sub("", LINE_END.sub("\n", text)).split("\n")
    head, *parts = COMPONENT.split("".join(f"{each.rstrip()}\n" for each in lines))
    zones, events = {}, defaultdict(list)
    for kind, rest in zip(parts[::2], parts[1::2], strict=True):
        body = ALARM.sub("", re.split(rf"^END:(?:{kind}|VCALENDAR)", rest, maxsplit=1, flags=FLAGS)[0])
        whole = f"BEGIN:{kind}\n{body}END:{kind}\n"
        if kind.upper() == "VTIMEZONE":
            zones["".join(values(body, "TZID")[:1]).replace("\\", "")] = whole
        else:
            events["".join(values(body, "UID")[:1]) or body].append(whole)
    default = "".join(f"X-WR-TIMEZONE:{each}\n" for each in values(head, "X-WR-TIMEZONE")[:1])
    zones = {name: each for name, each in zones.items() if not time_zones.is_key(name)}
    texts = {uid: "".join(components) for uid, components in events.items()}
    return [
        EventText(uid, each, default + "".join(zone for name, zone in zones.items() if name in each))
        for uid, each in texts.items()
    ]


def values(text: str, names: str) -> list[str]:
    """Returns the raw values of the properties whose names match a pattern."""
    return [each.strip() for each in re.findall(rf'^(?:{names})(?:;(?:"[^"\n]*"|[^":\n])*)?:(.*)', text, FLAGS)]
