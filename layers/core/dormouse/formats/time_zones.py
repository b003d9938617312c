"""Finds IANA time zones from the names that people type."""

from difflib import get_close_matches
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

MAX_NAME_LENGTH = 64


class UnknownZoneError(ValueError):
    """A name is not a time zone. The message suggests a near one, if there is one."""


@cache
def _by_spelling() -> dict[str, str]:
    names = sorted(available_timezones() - {"localtime", "Factory"})
    # Etc/GMT+3 lies three hours west of Greenwich, which nobody who types "GMT+3" means.
    cities = {name.rpartition("/")[2].lower(): name for name in names if not name.startswith("Etc/")}
    return cities | {name.lower(): name for name in names}


def find_zone(name: str) -> ZoneInfo:
    """Returns the zone for a name such as `Europe/Berlin`, `europe/berlin` or `New York`."""
    spelling = name[:MAX_NAME_LENGTH].strip().lower().replace(" ", "_")
    known = _by_spelling()
    if spelling in known:
        return ZoneInfo(known[spelling])
    near = get_close_matches(spelling, known, n=1, cutoff=0.75)
    hint = f"Did you mean {known[near[0]]}?" if near else "Use an IANA name such as Europe/Berlin."
    raise UnknownZoneError(f'"{name[:MAX_NAME_LENGTH]}" is not a time zone. {hint}')
