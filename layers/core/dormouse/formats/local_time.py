"""Writes a point in time as the model reads it."""

import re
from datetime import datetime


def local_time(at: float, zone: str | None) -> str:
    """Returns a time such as `Fri 2026-12-25 11:00 Europe/Berlin`."""
    from zoneinfo import ZoneInfo  # Imported late, since most of the webhook's messages hold no time.

    return f"{datetime.fromtimestamp(at, ZoneInfo(zone or 'UTC')):%a %Y-%m-%d %H:%M} {zone_label(zone)}"


def zone_label(key: str | None) -> str:
    """Returns a zone's name for people. IANA's names for offsets have the sign reversed: Etc/GMT-7 is UTC+7."""
    if not key:
        return "UTC (zone not known)"
    fixed = re.fullmatch(r"Etc/GMT([+-]\d+)", key)
    return f"UTC{-int(fixed[1]):+}" if fixed else key
