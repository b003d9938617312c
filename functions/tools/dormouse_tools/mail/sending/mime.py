"""Writes a mail as the bytes that a server takes."""

import email.policy
from datetime import datetime
from email.header import Header
from email.message import EmailMessage
from email.utils import format_datetime
from zoneinfo import ZoneInfo

from dormouse import clock
from dormouse.formats import media_types
from dormouse_tools.mail.sending.outgoing import OutgoingMail

POLICY = email.policy.SMTP.clone(cte_type="7bit")
FOLD = "\r\n "
LONGEST_PLAIN_SUBJECT = 900
"""A line may have 998 bytes, and only an encoded subject can be folded anywhere."""


def write(mail: OutgoingMail, zone: str | None) -> bytes:
    # `EmailMessage` would decode an encoded word in a header's value, so it is given only the content.
    headers = {
        "Date": format_datetime(datetime.fromtimestamp(clock.now(), ZoneInfo(zone or "UTC"))),
        "From": mail.sender.for_header,
        "To": f",{FOLD}".join(each.for_header for each in mail.to),
        "Cc": f",{FOLD}".join(each.for_header for each in mail.cc),
        "Subject": _subject(mail.subject),
        "Message-ID": mail.message_id,
        "In-Reply-To": mail.answers.message_id if mail.answers else "",
        "References": FOLD.join(mail.answers.references) if mail.answers else "",
    }
    return "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value).encode() + _content(mail)


def _subject(text: str) -> str:
    if text.isascii() and "=?" not in text and len(text) <= LONGEST_PLAIN_SUBJECT:
        return text
    return Header(text, "utf-8", maxlinelen=76, header_name="Subject").encode(linesep="\r\n")


def _content(mail: OutgoingMail) -> bytes:
    message = EmailMessage(POLICY)
    message.set_content(mail.body, cte="quoted-printable")
    for each in mail.files:
        media_type = media_types.of_name(each.name)
        # These types may not be in base64, which alone keeps a file's bytes as they are.
        is_container = media_type.startswith(("message/", "multipart/"))
        main, _, sub = (media_types.UNKNOWN if is_container else media_type).partition("/")
        message.add_attachment(each.read(), maintype=main, subtype=sub, filename=each.name)
    return message.as_bytes()
