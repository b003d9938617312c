"""Reads a mail's sender, recipients and subject from its envelope, which the server has parsed."""

from collections.abc import Sequence

from imapclient.response_types import Address

from dormouse.reading.mail import mail_parts


def text(raw: bytes | None) -> str:
    """Returns a subject or a name on one line, with its encoded words decoded."""
    return mail_parts.header((raw or b"").decode("latin-1"))


def people(addresses: Sequence[Address] | None) -> list[str]:
    """Returns each address as `Name <user@host>`. The marks of a group are left out."""
    return [
        f"{name} <{address}>" if (name := text(each.name)) else address
        for each in addresses or ()
        if each.host and (address := f"{text(each.mailbox)}@{text(each.host)}")
    ]
