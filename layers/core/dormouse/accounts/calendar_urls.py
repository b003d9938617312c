"""Makes calendar accounts of the addresses that people give."""

import re
from urllib.parse import urlsplit

from dormouse.accounts import record
from dormouse.accounts.record import CalendarAccount, Server
from dormouse.policy import links

HTTPS_PORT = 443


def checked(typed: str) -> str | None:
    """Returns an https:// or webcal:// address as https://, or None if it is neither."""
    url = re.sub(r"(?i)^(?:webcals?|https)://", "https://", typed.strip())
    return url if url.startswith("https://") and " " not in url and links.host_of(url) else None


def server(url: str) -> Server:
    return Server(host=links.host_of(url) or "", port=urlsplit(url).port or HTTPS_PORT)


def caldav_account(url: str, user: str, provider: str = "") -> CalendarAccount:
    name = user or links.host_of(url) or ""
    return CalendarAccount(id=record.id_for("calendar", url, user), name=name, user=user, url=url, provider=provider)


def link_account(link: str) -> CalendarAccount:
    """Returns the account of an iCal link. It gets its name from the calendar, when that is first fetched."""
    origin = f"https://{urlsplit(link).netloc}/"
    return CalendarAccount(id=record.id_for("calendar", link), name="", url=origin, is_link=True)
