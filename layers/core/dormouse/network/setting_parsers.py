"""Parses the web settings as people write them. A bad value raises `ValueError`, whose message never repeats it."""

from typing import Any
from urllib.parse import quote, unquote, urlsplit

from dormouse.network.rules import PROXY_PASSWORD, Proxy
from dormouse.policy import links

MAX_DOMAINS = 1000


def domain(given: str) -> str:
    bare = given.strip().removeprefix("*").removeprefix(".")
    if (host := links.host_of(bare)) is None or links.plain(bare) != links.site_of(host):
        raise ValueError("give a domain alone, such as example.com. Rules in permissions.json can match a path")
    return host


def endpoint(given: str) -> str:
    if "://" not in given or links.host_of(given) is None or set(given) & set("?#"):
        raise ValueError("give an http:// or https:// address, with no password or query")
    return given.strip()


def proxy(given: Any) -> Proxy | None:
    if given in (None, ""):
        return None
    parts = urlsplit(given.strip() if isinstance(given, str) else "")
    if parts.password is not None:
        raise ValueError(f"leave the password out, and set it as the secret {PROXY_PASSWORD}")
    if parts.scheme != "http" or not parts.hostname or parts.path.strip("/"):
        raise ValueError("give an HTTP proxy, as http://host:port or http://user@host:port")
    return Proxy(host=parts.hostname, port=parts.port or 80, user=unquote(parts.username or "") or None)


def proxy_url(given: Proxy) -> str:
    user = f"{quote(given.user, safe='')}@" if given.user else ""
    host = f"[{given.host}]" if ":" in given.host else given.host
    return f"http://{user}{host}:{given.port}"
