"""Writes a point in time as the model reads it."""

from datetime import datetime


def local_time(at: float, zone: str | None) -> str:
    """Returns a time such as `Fri 2026-12-25 11:00 Europe/Berlin`."""
    from zoneinfo import ZoneInfo  # Imported late, since most of the webhook's messages hold no time.

    return f"{datetime.fromtimestamp(at, ZoneInfo(zone or 'UTC')):%a %Y-%m-%d %H:%M} {zone or 'UTC (zone not known)'}"
