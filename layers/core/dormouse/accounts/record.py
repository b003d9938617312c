"""The records of a person's mail and calendar accounts. These are stored formats, and hold no secret."""

import hashlib
from typing import Literal

from dormouse.accounts.kinds import AccountKind, Requirement
from dormouse.identity import Record


class Server(Record):
    """An IMAP or SMTP server. No connection is ever made without TLS."""

    host: str
    port: int
    starttls: bool = False
    """Whether TLS begins with the STARTTLS command, and not at once."""

    @property
    def authority(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


class Account(Record):
    """What mail and calendar accounts have in common."""

    id: str
    """A short hash, which stays the same when the account is connected again."""
    name: str
    """What the person and the model call it: a mail address, or a calendar's user or host."""
    user: str = ""
    provider: str = ""
    """Its key in `providers.PROVIDERS`, if it has one."""
    ca_certificates: str = ""
    """The authorities that are trusted for it in place of the usual ones, as PEM."""
    private_hosts: tuple[str, ...] = ()
    """Each `host:port` that the owner named at a terminal, and that may therefore be private."""


class MailAccount(Account):
    """A mailbox. Its `name` is its address."""

    kind: Literal["mail"] = "mail"
    imap: Server
    smtp: Server
    smtp_user: str = ""
    """The user for SMTP, if it is not the one for IMAP."""
    login: Literal["password", "microsoft"] = "password"
    client_id: str = ""
    """The Microsoft app that its refresh token belongs to."""
    signed_in_at: float = 0
    """When the person last signed in at Microsoft."""


class CalendarAccount(Account):
    """A CalDAV account with all its calendars, or one read-only iCal link."""

    kind: Literal["calendar"] = "calendar"
    url: str
    """The CalDAV address. Of a link only the origin is here, since the whole of it is the secret."""
    is_link: bool = False


class Accounts(Record):
    """One person's accounts, in the order of connecting. The first of a kind is the default."""

    mail: tuple[MailAccount, ...] = ()
    calendars: tuple[CalendarAccount, ...] = ()
    latest_sign_in: str = ""
    """A random id of the last Microsoft sign-in that was begun. Any other stops waiting."""

    @property
    def all(self) -> tuple[MailAccount | CalendarAccount, ...]:
        return (*self.mail, *self.calendars)

    def meet(self, requirement: Requirement | None) -> bool:
        """Returns whether the person has what a tool requires."""
        if requirement == "mail":
            return bool(self.mail)
        if requirement == "calendar":
            return bool(self.calendars)
        if requirement == "writable calendar":
            return any(not each.is_link for each in self.calendars)
        return True


class Holders(Record):
    """The people whose private chats are closed to everyone else."""

    user_ids: tuple[int, ...] = ()

    def closed_to(self, user_id: int | None) -> tuple[int, ...]:
        """Returns the chats that this person may not look into. A private chat's id is its person's."""
        return tuple(each for each in self.user_ids if each != user_id)


def id_for(kind: AccountKind, *identity: str) -> str:
    """Returns the id of the account that these texts identify, such as its address."""
    return hashlib.sha256("\n".join((kind, *identity)).encode(errors="replace")).hexdigest()[:6]
