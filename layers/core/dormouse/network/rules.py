"""The owner's web settings, and the network rules that one call gets from them."""

from typing import Literal

from pydantic import Field

from dormouse.identity import Record

WEB = "web"
PROXY_PASSWORD = "PROXY_PASSWORD"

Backend = Literal["anthropic", "duckduckgo", "searxng", "brave", "tavily", "firecrawl"]


class Proxy(Record):
    """The address of an HTTP proxy, and the user to sign in as."""

    host: str
    port: int
    user: str | None = None


class WebSettings(Record):
    """The owner's web settings: the search back end, the allowed and blocked domains, and the proxy."""

    search: Backend = "anthropic"
    search_url: str | None = None
    """The back end's endpoint, if it is not the provider's own."""
    allowed_domains: tuple[str, ...] = ()
    """The only domains that may be reached, or empty for no such limit. A domain covers all below it."""
    blocked_domains: tuple[str, ...] = ()
    proxy: Proxy | None = None

    def refusal(self, host: str) -> str | None:
        """Returns why the lists of domains forbid a host, or None if they do not."""

        def is_in(domains: tuple[str, ...]) -> bool:
            return any(is_within(host, domain) for domain in domains)

        if is_in(self.blocked_domains):
            return f"the owner has blocked {host}."
        if self.allowed_domains and not is_in(self.allowed_domains):
            return f"{host} is not among the owner's allowed domains."
        return None


class NetworkRules(Record):
    """The web settings with the proxy's password, as one call gets them. They are never stored."""

    web: WebSettings = Field(default_factory=WebSettings)
    proxy_password: str = Field(default="", repr=False)


def is_within(host: str, domain: str) -> bool:
    return host == domain or host.endswith(f".{domain}")
