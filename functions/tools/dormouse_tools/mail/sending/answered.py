"""Looks up the mail that a reply answers. Only its envelope and the ids in its headers are read."""

import re
from dataclasses import dataclass

from imapclient.imapclient import ANSWERED

from dormouse.accounts.masking import for_card
from dormouse.tools.wire import NotRunError
from dormouse_tools.mail import envelopes, ids
from dormouse_tools.mail.ids import MailId
from dormouse_tools.mail.mailbox import Mailbox, gone

MESSAGE_ID = re.compile(rb"<([!-;=?-~]{1,900})>")
MAX_REFERENCES = 20
REFERENCES = "BODY.PEEK[HEADER.FIELDS (REFERENCES)]"


@dataclass(frozen=True)
class AnsweredMail:
    """The mail that a reply answers."""

    id: MailId
    sender: str
    subject: str
    message_id: str
    """With its angle brackets. Empty if it has none that can be used."""
    references: tuple[str, ...]
    """The reply's References: the thread's first id, and its latest ones."""


def parse_id(reply_to: str) -> MailId:
    if "@" in reply_to:
        raise NotRunError(
            "reply_to: this is for the id of the mail that is answered, as mail_search shows it, and not for an "
            "address or a Message-ID. Leave it out for a new mail."
        )
    return ids.parse(reply_to, "reply_to")


def look_up(mailbox: Mailbox, mail: MailId) -> AnsweredMail:
    mailbox.select_for(mail)
    fetched = mailbox.client.fetch([mail.uid], ["ENVELOPE", REFERENCES]).get(mail.uid, {})
    if (envelope := fetched.get(b"ENVELOPE")) is None:
        raise gone(mail)
    # Servers differ in how they spell the section's name in their answer.
    header = next((value for key, value in fetched.items() if key.upper().startswith(b"BODY[")), None)
    given = (envelope.message_id or b"").strip()
    own = (_ids_in(given) or _ids_in(b"<" + given + b">"))[:1]
    earlier = _ids_in(header) or _ids_in(envelope.in_reply_to)[:1]
    thread = [*(each for each in dict.fromkeys(earlier) if each not in own), *own]
    return AnsweredMail(
        id=mail,
        sender=", ".join(envelopes.people(envelope.from_)),
        subject=for_card(envelopes.text(envelope.subject)),
        message_id="".join(own),
        references=(*thread[:1], *thread[1:][1 - MAX_REFERENCES :]),
    )


def mark(mailbox: Mailbox, mail: MailId) -> None:
    mailbox.select_for(mail, to_change=True)
    mailbox.client.add_flags([mail.uid], [ANSWERED], silent=True)


def _ids_in(header: bytes | None) -> list[str]:
    # An id with an encoded word in it could be decoded into anything by whoever reads the reply.
    return [f"<{each.decode()}>" for each in MESSAGE_ID.findall(header or b"") if not re.search(rb"=\?.*\?=", each)]
