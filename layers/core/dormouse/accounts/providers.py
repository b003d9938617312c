"""The table of mail providers: their servers, and how one gets a password for them."""

from dataclasses import dataclass
from typing import Literal

from dormouse.accounts.record import Server


@dataclass(frozen=True)
class Provider:
    """The settings of one provider's mail."""

    key: str
    """Its name in stored accounts. Empty for servers that were looked up."""
    title: str
    imap: Server
    smtp: Server
    domains: tuple[str, ...] = ()
    login: Literal["password", "microsoft"] = "password"
    user: str = "{address}"
    """The user name for IMAP, in which `{address}` and `{local}`, the part before the @, are filled in."""
    smtp_user: str = "{address}"
    caldav_url: str = ""
    """Where its calendars are, if the same password opens them."""
    saves_sent: bool = False
    """Whether it puts what is sent over SMTP into the Sent folder itself."""


def _tls(host: str, port: int) -> Server:
    return Server(host=host, port=port, starttls=port == 587)


def _provider(key: str, title: str, imap: str, smtp: str, domains: str, **more: str | bool) -> Provider:
    host, _, port = smtp.partition(":")
    return Provider(key, title, _tls(imap, 993), _tls(host, int(port)), tuple(domains.split()), **more)  # type: ignore[arg-type]


PROVIDERS = {
    each.key: each
    for each in (
        _provider(
            "gmail", "Gmail", "imap.gmail.com", "smtp.gmail.com:465", "gmail.com googlemail.com", saves_sent=True
        ),
        _provider(
            "icloud",
            "iCloud",
            "imap.mail.me.com",
            "smtp.mail.me.com:587",
            "icloud.com me.com mac.com",
            user="{local}",
            caldav_url="https://caldav.icloud.com/",
        ),
        _provider(
            "outlook",
            "Outlook.com",
            "outlook.office365.com",
            "smtp-mail.outlook.com:587",
            "outlook.com hotmail.com live.com msn.com",
            login="microsoft",
            saves_sent=True,
        ),
    )
}


def of_domain(domain: str) -> Provider | None:
    return next((each for each in PROVIDERS.values() if domain.lower() in each.domains), None)


def user_name(pattern: str, address: str) -> str:
    """Returns a provider's `user` or `smtp_user` for an address."""
    return pattern.replace("{address}", address).replace("{local}", address.rpartition("@")[0])
