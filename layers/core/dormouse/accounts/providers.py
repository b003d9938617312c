"""The table of mail providers: their servers, and how one gets a password for them."""

from dataclasses import dataclass, replace
from typing import Literal

from dormouse.accounts.errors import AccountError
from dormouse.accounts.record import Server
from dormouse.i18n import tr, translatable

GENERAL_HELP = translatable(
    "Use your mailbox's password. With two-step sign-in, create an app password in your provider's security "
    "settings and use that. IMAP may have to be switched on in the mail settings."
)
APP_PASSWORD_HELP = translatable(
    "Your usual password does not work here: you need an app password.\n"
    "1. Open your account's security settings, and find the app passwords.\n"
    "2. Create one named Dormouse, with access to mail and calendars, and copy it."
)
ENABLE_IMAP_HELP = translatable(
    "1. In the webmail's settings, switch on access by IMAP.\n"
    "2. Create an app password in your account's security settings, and copy it. "
    "If there are none, use your usual password."
)
GOOGLE_HELP = translatable(
    "Your usual password does not work here: you need an app password.\n"
    "1. Switch on 2-Step Verification in your Google Account, if it is off.\n"
    "2. Open App passwords, create one named Dormouse, and copy its 16 letters."
)
APPLE_HELP = translatable(
    "Your usual password does not work here: you need an app password.\n"
    "1. In your Apple Account, open Sign-In and Security, then App-Specific Passwords.\n"
    "2. Create one named Dormouse, and copy it."
)
GOOGLE_LINK_HELP = translatable(
    "Open calendar.google.com in a browser (on a phone, as the desktop site). In Settings, choose your calendar, "
    "then Integrate calendar, and copy the secret address in iCal format."
)
MICROSOFT_LINK_HELP = translatable(
    "Open Outlook in a browser. In Settings, choose Calendar, then Shared calendars. "
    "Publish your calendar with all details, and copy the ICS link."
)


@dataclass(frozen=True)
class Provider:
    """The settings of one provider's mail."""

    key: str
    """Its name in stored accounts. Empty for servers that were looked up."""
    title: str
    imap: Server
    smtp: Server
    domains: tuple[str, ...] = ()
    mx_domains: tuple[str, ...] = ()
    """The domains that the MX hosts are in, if it receives the mail of a customer's own domain."""
    login: Literal["password", "microsoft"] = "password"
    user: str = "{address}"
    """The user name for IMAP, in which `{address}` and `{local}`, the part before the @, are filled in."""
    smtp_user: str = "{address}"
    caldav_url: str = ""
    """Where its calendars are, if the same password opens them."""
    saves_sent: bool = False
    """Whether it puts what is sent over SMTP into the Sent folder itself."""
    password_help: str = GENERAL_HELP
    """How to get the password. Pass it to `tr`."""
    password_url: str = ""
    """The page on which `password_help` begins."""
    link_help: str = ""
    """Where the read-only iCal link is, if there is no `caldav_url`. Pass it to `tr`."""


def _imap(host: str) -> Server:
    return Server(host=host, port=993)


def _smtp(host: str, *, starttls: bool = False) -> Server:
    return Server(host=host, port=587 if starttls else 465, starttls=starttls)


def _domains(name: str, endings: str) -> tuple[str, ...]:
    return tuple(f"{name}.{ending}" for ending in endings.split())


def _zoho(ending: str) -> tuple[Provider, Provider]:
    """Returns the rows of one of Zoho's regions: for its own addresses, and for its customers' domains."""
    region = "zohocloud.ca" if ending == "ca" else f"zoho.{ending}"
    personal = Provider(
        f"zoho.{ending}",
        "Zoho Mail",
        _imap(f"imap.{region}"),
        _smtp(f"smtp.{region}"),
        domains=(region, f"zohomail.{ending}"),
        caldav_url=f"https://calendar.{region}/",
        password_help=ENABLE_IMAP_HELP,
        password_url=f"https://accounts.{region}/",
    )
    imap, smtp = _imap(f"imappro.{region}"), _smtp(f"smtppro.{region}")
    return personal, replace(personal, key=f"zohopro.{ending}", imap=imap, smtp=smtp, domains=(), mx_domains=(region,))


_ROWS = (
    Provider(
        "gmail",
        "Gmail",
        _imap("imap.gmail.com"),
        _smtp("smtp.gmail.com"),
        domains=("gmail.com", "googlemail.com"),
        mx_domains=("google.com", "googlemail.com", "smtp.goog"),
        saves_sent=True,
        password_help=GOOGLE_HELP,
        password_url="https://myaccount.google.com/apppasswords",
        link_help=GOOGLE_LINK_HELP,
    ),
    Provider(
        "icloud",
        "iCloud",
        _imap("imap.mail.me.com"),
        _smtp("smtp.mail.me.com", starttls=True),
        domains=("icloud.com", "me.com", "mac.com"),
        mx_domains=("mail.icloud.com",),
        user="{local}",
        caldav_url="https://caldav.icloud.com/",
        password_help=APPLE_HELP,
        password_url="https://account.apple.com/",
    ),
    Provider(
        "fastmail",
        "Fastmail",
        _imap("imap.fastmail.com"),
        _smtp("smtp.fastmail.com"),
        domains=(*_domains("fastmail", "com fm net org us ca de es fr nl se jp in co.uk com.au"), "sent.com"),
        mx_domains=("messagingengine.com",),
        caldav_url="https://caldav.fastmail.com/dav/",
        password_help=APP_PASSWORD_HELP,
        password_url="https://app.fastmail.com/settings/security",
    ),
    Provider(
        "microsoft365",
        "Microsoft 365",
        _imap("outlook.office365.com"),
        _smtp("smtp.office365.com", starttls=True),
        mx_domains=("mail.protection.outlook.com", "mx.microsoft"),
        login="microsoft",
        saves_sent=True,
        link_help=MICROSOFT_LINK_HELP,
    ),
    Provider(
        "outlook",
        "Outlook.com",
        _imap("outlook.office365.com"),
        _smtp("smtp-mail.outlook.com", starttls=True),
        domains=(
            *_domains("outlook", "com at be cl cz de dk es fr ie in it jp pt com.ar com.au com.br com.tr"),
            *_domains("hotmail", "com be ca ch de dk es fi fr it nl no se co.jp co.nz co.uk com.ar com.au com.br"),
            *_domains("live", "com at be ca cl de dk fr ie in it jp nl no ru se co.uk com.ar com.au com.mx com.pt"),
            "msn.com",
            "windowslive.com",
        ),
        mx_domains=("olc.protection.outlook.com",),
        login="microsoft",
        saves_sent=True,
        link_help=MICROSOFT_LINK_HELP,
    ),
    Provider(
        "yahoo",
        "Yahoo Mail",
        _imap("imap.mail.yahoo.com"),
        _smtp("smtp.mail.yahoo.com"),
        # Not yahoo.co.jp, which is another company with other servers.
        domains=(
            *_domains("yahoo", "com ca de dk es fr gr ie in it no pl ro se co.id co.in co.nz co.uk"),
            *_domains("yahoo.com", "ar au br hk mx ph sg tw vn"),
            "ymail.com",
            "rocketmail.com",
        ),
        caldav_url="https://caldav.calendar.yahoo.com/",
        password_help=APP_PASSWORD_HELP,
        password_url="https://login.yahoo.com/account/security",
    ),
    Provider(
        "gmx",
        "GMX",
        _imap("imap.gmx.net"),
        _smtp("mail.gmx.net"),
        domains=_domains("gmx", "net de at ch li eu org info biz"),
        caldav_url="https://caldav.gmx.net/",
        password_help=ENABLE_IMAP_HELP,
        password_url="https://www.gmx.net/",
    ),
    Provider(
        "gmx.com",
        "GMX",
        _imap("imap.gmx.com"),
        _smtp("mail.gmx.com"),
        domains=_domains("gmx", "com us fr es co.uk"),
        caldav_url="https://caldav.gmx.com/",
        password_help=ENABLE_IMAP_HELP,
        password_url="https://www.gmx.com/",
    ),
    Provider(
        "web.de",
        "WEB.DE",
        _imap("imap.web.de"),
        _smtp("smtp.web.de", starttls=True),
        domains=("web.de",),
        user="{local}",
        smtp_user="{local}",
        caldav_url="https://caldav.web.de/",
        password_help=ENABLE_IMAP_HELP,
        password_url="https://web.de/",
    ),
    Provider(
        "mailbox.org",
        "mailbox.org",
        _imap("imap.mailbox.org"),
        _smtp("smtp.mailbox.org"),
        domains=("mailbox.org",),
        mx_domains=("mailbox.org",),
        caldav_url="https://dav.mailbox.org/",
        password_url="https://login.mailbox.org/",
    ),
    Provider(
        "yandex",
        "Yandex Mail",
        _imap("imap.yandex.com"),
        _smtp("smtp.yandex.com"),
        domains=(*_domains("yandex", "com ru by kz ua com.tr"), "ya.ru"),
        mx_domains=("yandex.net", "yandex.ru"),
        caldav_url="https://caldav.yandex.ru/",
        password_help=ENABLE_IMAP_HELP,
        password_url="https://id.yandex.com/security/app-passwords",
    ),
    *(row for ending in ("com", "eu", "in", "com.au", "jp", "ca") for row in _zoho(ending)),
)
PROVIDERS = {each.key: each for each in _ROWS}

PROTON_DOMAINS = ("proton.me", "protonmail.com", "protonmail.ch", "pm.me")
"""Proton has no row: it offers IMAP only through a program on the customer's own computer."""


def of_domain(domain: str) -> Provider | None:
    return next((each for each in _ROWS if domain.lower() in each.domains), None)


def of_imap_host(host: str) -> Provider | None:
    return next((each for each in _ROWS if host.lower() == each.imap.host), None)


def of_smtp_host(host: str) -> Provider | None:
    return next((each for each in _ROWS if host.lower() == each.smtp.host), None)


def of_mx_host(host: str) -> Provider | None:
    """Returns the provider that runs this mail exchanger for its customers' own domains."""
    return next((each for each in _ROWS if is_within(host, each.mx_domains)), None)


def proton_refused() -> AccountError:
    return AccountError(
        tr("Proton Mail cannot be connected: it offers IMAP only through its Bridge, on your own computer.")
    )


def is_within(host: str, domains: tuple[str, ...]) -> bool:
    return any(f".{host.lower()}".endswith(f".{domain}") for domain in domains)


def user_name(pattern: str, address: str) -> str:
    """Returns a provider's `user` or `smtp_user` for an address."""
    return pattern.replace("{address}", address).replace("{local}", address.rpartition("@")[0])
