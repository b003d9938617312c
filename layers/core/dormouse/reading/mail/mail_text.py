"""Writes one mail as text: its headers, a list of its attachments, and what its reader would see."""

import re
from collections import Counter
from collections.abc import Iterator
from email.errors import CloseBoundaryNotFoundDefect
from email.message import Message

from dormouse.reading import members
from dormouse.reading.mail import mail_parts
from dormouse.reading.mail.mail_parts import MESSAGE_TYPES

HEADERS = (
    *("From", "Sender", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject"),
    *("Resent-From", "Resent-To", "Resent-Date", "Importance", "X-Gmail-Labels", "Snapshot-Content-Location"),
)
SHOWN_TYPES = ("text/plain", "text/html", "application/xhtml+xml", "text/rfc822-headers", "text/enriched")
CALENDAR = "text/calendar"
REPORTS = ("message/delivery-status", "message/disposition-notification", "message/feedback-report")
MAX_LISTED = 50
ENCRYPTED = "[The message is encrypted, so only its recipient's mail program can read it.]"
SIGNED = "[The text is packed with its S/MIME signature, and cannot be read. Ask for it to be forwarded.]"


class Mail:
    """One message. `place` starts the name of each member, if the message is itself one.

    An invitation's times are also given in `zone`.
    """

    def __init__(self, data: bytes, place: str = "", zone: str = "") -> None:
        self._message = mail_parts.parse(data)
        self._place = place
        self._zone = zone
        self._enclosed: dict[Message, Message] = {}
        self.attachments = {part: _name(part) for part in self._leaves(self._message, deep=True) if _is_attached(part)}
        """Each attachment with its name, also those of the messages that it encloses."""
        counts = Counter(self.attachments.values())
        self._choices = {
            part: name if counts[name] == 1 and _can_be_typed(name) else str(number)
            for number, (part, name) in enumerate(self.attachments.items(), 1)
        }

    def text(self) -> str:
        return self._written(self._message)

    def _written(self, message: Message) -> str:
        parts = list(self._leaves(message, deep=False))
        charset = next(filter(None, (part.get_content_charset() for part in parts)), "")
        lines = [
            f"{name}: {value}"
            for name in HEADERS
            for raw in message.get_all(name, ())
            if (value := mail_parts.header(raw, charset))
        ]
        lines += self._listing([part for part in parts if part in self.attachments])
        if any(isinstance(flaw, CloseBoundaryNotFoundDefect) for flaw in message.defects):
            lines.append("[The message has no proper end, so it may be cut short.]")
        body = self._body(message) or "[The message has no text.]"
        return "\n".join([*lines, "", body]).strip("\n")

    def _leaves(self, part: Message, *, deep: bool) -> Iterator[Message]:
        if part.get_content_type() in MESSAGE_TYPES:
            if part not in self._enclosed:
                self._enclosed[part] = mail_parts.enclosed(part)
            yield from self._leaves(self._enclosed[part], deep=True) if deep else ()
        elif not part.is_multipart():
            yield part
        elif part.get_content_type() not in REPORTS:
            for child in mail_parts.children(part):
                yield from self._leaves(child, deep=deep)

    def _listing(self, parts: list[Message]) -> Iterator[str]:
        for part in parts[:MAX_LISTED]:
            size, choice = len(mail_parts.content(part)), self._choices[part]
            name = f"{self.attachments[part]}, " if choice != self.attachments[part] else ""
            if size:
                yield f'Attachment: {name}member="{self._place}{choice}" ({part.get_content_type()}, {size:,} bytes)'
            else:
                yield f"Attachment: {self.attachments[part]} (empty, or not saved with the message)"
        if len(parts) > MAX_LISTED:
            yield f"[{len(parts) - MAX_LISTED} more attachments are not listed. member takes their numbers.]"

    def _body(self, part: Message, css: str = "") -> str:
        kind, children = part.get_content_type(), mail_parts.children(part)
        if kind in MESSAGE_TYPES:
            return f"[Enclosed message]\n{self._written(self._enclosed[part])}\n[End of the enclosed message]"
        if kind in REPORTS:
            return "\n".join(f"{name}: {mail_parts.header(value)}" for each in children for name, value in each.items())
        if kind == CALENDAR:
            return _invitation(part, self._zone)
        if kind == "multipart/encrypted":
            return ENCRYPTED
        if kind == "multipart/alternative" and children:
            return self._best_of(children)
        if kind == "multipart/related":
            css = "\n".join(mail_parts.plain_text(each) for each in children if each.get_content_type() == "text/css")
        return _joined([self._body(child, css) for child in children]) if children else _leaf_text(part, css)

    def _best_of(self, alternatives: list[Message]) -> str:
        """Returns the last form, which is what mail programs show, with any invitation.

        The plain form is added if it has far more words, since either form may be a stub.
        """
        calendars = [self._body(part) for part in alternatives if part.get_content_type() == CALENDAR]
        forms = sorted(
            (part for part in alternatives if part.get_content_type() != CALENDAR),
            key=lambda part: part.get_content_type() != "text/plain",
        )
        texts = [text for part in forms if (text := self._body(part))]
        if len(texts) > 1 and _letters(texts[0]) > 2 * _letters(texts[-1]):
            return _joined([texts[-1], f"[The message's plain form says:]\n{texts[0]}", *calendars])
        return _joined([*texts[-1:], *calendars])


def _is_attached(part: Message) -> bool:
    """Returns whether a part that holds no others is a file. One whose boundary is missing is shown as text."""
    if part.get_content_disposition() == "attachment" or mail_parts.file_name(part):
        return True
    return part.get_content_type() not in (*SHOWN_TYPES, CALENDAR) and part.get_content_maintype() != "multipart"


def _name(part: Message) -> str:
    location = mail_parts.header(part.get("Content-Location", "")).partition("?")[0]
    return mail_parts.file_name(part) or re.split(r"[/\\]", location)[-1][:80] or "unnamed"


def _can_be_typed(name: str) -> bool:
    return '"' not in name and members.SEPARATOR not in name and not name.isdecimal()


def _leaf_text(part: Message, css: str) -> str:
    kind = part.get_content_type()
    if kind.endswith("pkcs7-mime"):
        return SIGNED if part.get_param("smime-type") == "signed-data" else ENCRYPTED
    if _is_attached(part) and (kind not in SHOWN_TYPES or part.get_content_disposition() != "inline"):
        return ""
    if "html" not in kind:
        return mail_parts.plain_text(part).strip("\n").rstrip()
    from dormouse.reading.html import html

    location = part.get("Content-Location", "")
    page = mail_parts.plain_text(part) if part.get_content_charset() else html.decode(mail_parts.content(part))
    return html.text_of(page, location if location.startswith(("http:", "https:")) else "", css)


def _invitation(part: Message, zone: str) -> str:
    """Returns a calendar part as the calendar reader writes it, or as it is if that finds nothing."""
    from dormouse.reading.organizer import ics

    text = mail_parts.plain_text(part).strip()
    return f"[Calendar entry]\n{''.join(ics.source(text.encode(), '', zone).pieces()).strip() or text}"


def _letters(text: str) -> int:
    return len(re.sub(r"https?://\S+|\W+", "", text))


def _joined(texts: list[str]) -> str:
    return "\n\n".join(filter(None, texts))
