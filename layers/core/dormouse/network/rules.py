"""The owner's web settings, and what they come to for one call."""

from typing import Literal

from pydantic import Field

from dormouse.identity import Record

WEB = "web"
PROXY_PASSWORD = "PROXY_PASSWORD"

Backend = Literal["anthropic", "duckduckgo", "searxng", "brave", "tavily", "firecrawl"]


class Proxy(Record):
    host: str
    port: int
    user: str | None = None


class WebSettings(Record):
    search: Backend = "anthropic"
    search_url: str | None = None
    """The back end's endpoint, if it is not the provider's own."""
    allowed_domains: tuple[str, ...] = ()
    """If there are any, no other may be reached. A domain covers all below it."""
    blocked_domains: tuple[str, ...] = ()
    proxy: Proxy | None = None

    def refusal(self, host: str) -> str | None:
        def is_in(domains: tuple[str, ...]) -> bool:
            return any(is_within(host, domain) for domain in domains)

        if is_in(self.blocked_domains):
            return f"the owner has blocked {host}."
        if self.allowed_domains and not is_in(self.allowed_domains):
            return f"{host} is not among the owner's allowed domains."
        return None


class NetworkRules(Record):
    """Never stored."""

    web: WebSettings = Field(default_factory=WebSettings)
    proxy_password: str = Field(default="", repr=False)


def is_within(host: str, domain: str) -> bool:
    return host == domain or host.endswith(f".{domain}")
