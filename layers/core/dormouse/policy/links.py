"""Finds and normalises URLs, to tell which host one names and whether it is one that somebody else wrote."""

import hashlib
import html
import re
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

MAX_URL = 8000
MAX_FOUND = 500
HOST = re.compile(r"[a-z0-9_.-]+|[0-9a-f:.]+")
IN_TEXT = re.compile(
    r"https?://[^\s<>\"`]+|(?<![\w@./-])(?:[^\W_][\w-]{0,62}\.){1,8}[^\W\d_]{2,24}\b(?:/[^\s<>\"`]*)?", re.IGNORECASE
)


def host_of(url: str) -> str | None:
    """Returns a URL's host in ASCII, or None unless every parser would find the same one."""
    if len(url) > MAX_URL or not url.isprintable():
        return None
    try:
        parts = urlsplit(_with_scheme(url))
        if parts.scheme not in ("http", "https") or re.search(r"[@\\%\s]", parts.netloc) or parts.port == 0:
            return None
        host = _ascii((parts.hostname or "").rstrip("."))
    except ValueError:
        return None
    return host if HOST.fullmatch(host) else None


def plain(url: str) -> str | None:
    """Returns a URL as `host/path?query#fragment`, without the differences that mean nothing."""
    if (host := host_of(url)) is None:
        return None
    parts = urlsplit(_with_scheme(url))
    port = f":{parts.port}" if parts.port not in (None, 80, 443) else ""
    rest = parts.path.rstrip("/")
    if parts.query:
        rest += f"?{parts.query}"
    if parts.fragment:
        rest += f"#{parts.fragment}"
    return site_of(host) + port + unquote(rest)


def site_of(host: str) -> str:
    """Returns a host without its `www.` prefix."""
    return host.removeprefix("www.")


def find(text: str) -> list[str]:
    """Returns the URLs in a text, also those with no scheme. Each comes with and without the punctuation at its end."""
    found: dict[str, None] = {}
    for match in IN_TEXT.finditer(text):
        url = match[0][:MAX_URL]
        trimmed = url.rstrip(".,;:!?'*»”’")
        while _ends_in_unmatched_bracket(trimmed):
            trimmed = trimmed[:-1].rstrip(".,;:!?'*")
        found |= dict.fromkeys((trimmed, url, trimmed.replace(html.escape("&"), "&")))
        if len(found) >= MAX_FOUND:
            break
    return list(found)


def digest(url: str) -> str | None:
    """Returns a short hash of a URL's plain form.

    Returns None for an invalid one, and for one that asks for a secret to be filled in: no page may vouch for that.
    """
    text = plain(url)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16] if text and "${" not in text else None


def digests(urls: Iterable[str]) -> tuple[str, ...]:
    """Returns the digests that a conversation keeps of the links that it was shown.

    A link may be followed without its fragment, so that form is included.
    """
    return tuple(dict.fromkeys(filter(None, (digest(form) for url in urls for form in (url, url.partition("#")[0])))))


def _ends_in_unmatched_bracket(url: str) -> bool:
    opening = {")": "(", "]": "["}.get(url[-1:])
    return opening is not None and url.count(url[-1]) > url.count(opening)


def _with_scheme(url: str) -> str:
    return url.strip() if re.match(r"\s*[a-zA-Z][\w+.-]*:(?!\d+(?:/|$))", url) else f"https://{url.strip()}"


def _ascii(host: str) -> str:
    # The two IDNA standards turn these four characters into different hosts.
    return "" if re.search("[ßς\u200c\u200d]", host) else host.encode("idna").decode()
