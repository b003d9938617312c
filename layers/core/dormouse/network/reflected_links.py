"""Tells the links that others wrote from those that a site may only have repeated from the model."""

from collections.abc import Iterable
from urllib.parse import unquote_plus

from dormouse.policy import links


def without_reflected(urls: Iterable[str], written: str, source: str) -> tuple[str, ...]:
    """Drops the URLs whose host appears in `written`, the text that the model sent to the page at `source`.

    Links back to that page's own site stay: it has been sent the text already.
    """
    written, own = unquote_plus(written).lower(), links.site_of(links.host_of(source) or "")
    sites = ((url, links.site_of(links.host_of(url) or "")) for url in dict.fromkeys(urls))
    return tuple(url for url, site in sites if site and (site == own or site not in written))
