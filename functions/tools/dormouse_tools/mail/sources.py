"""Fetches a mail's source without its attachments, and without marking it as read."""

import os
import re
from collections.abc import Iterator

from imapclient import IMAPClient

from dormouse_tools.mail.structure import Part

HEADER_BYTES = 64_000
MAX_TEXT_PARTS = 30
KEPT_PARAMETERS = ("charset", "format", "delsp", "smime-type")


def section(client: IMAPClient, uid: int, name: str, most: int | None = None) -> bytes | None:
    """Returns a section of a mail, or its first `most` bytes. Returns None if the mail is gone."""
    item = f"BODY.PEEK[{name}]" + (f"<0.{most}>" if most else "")
    fetched = client.fetch([uid], [item]).get(uid, {})
    return next((value for key, value in fetched.items() if key.startswith(b"BODY[")), None)


class Source:
    """The source of one mail in the open folder, with `room` bytes of text at most."""

    def __init__(self, client: IMAPClient, uid: int, room: int) -> None:
        self._client, self._uid, self._room, self._parts_left = client, uid, room, MAX_TEXT_PARTS
        self.is_cut = False

    def fetch(self, body: Part, size: int) -> bytes | None:
        """Returns the mail as it is if it is all text, and otherwise one that is put together from its text parts."""
        if all(part.is_text and not part.is_mail_file for part in body.leaves()) and size <= self._room:
            return section(self._client, self._uid, "")
        header = section(self._client, self._uid, "HEADER", HEADER_BYTES)
        self._room -= len(header or b"")
        return None if header is None else self._message(header, body)

    def _message(self, header: bytes, body: Part) -> bytes:
        own, _, content = self._written(body).partition(b"\r\n\r\n")
        others = re.sub(rb"(?im)^content-[^\n]*\n(?:[ \t][^\n]*\n)*", b"", header.rstrip() + b"\r\n")
        return own + b"\r\n" + others.lstrip() + b"\r\n" + content

    def _written(self, part: Part) -> bytes:
        if part.type.startswith("multipart/"):
            return b"".join(self._multipart(part))
        if part.children:
            header = self._text(f"{part.section}.HEADER", min(part.size, HEADER_BYTES))
            return b"Content-Type: message/rfc822\r\n\r\n" + self._message(header, part.children[0])
        given = {name: part.parameters.get(name, "") for name in KEPT_PARAMETERS}
        parameters = "".join(f'; {name}="{value}"' for name, value in given.items() if re.fullmatch(r"[\w.:-]+", value))
        if not part.is_text:
            return f"Content-Type: {part.type}{parameters}\r\nContent-Disposition: attachment\r\n\r\n".encode()
        self.is_cut |= part.size > self._room or self._parts_left <= 0
        content = self._text(part.section, part.size)
        if part.is_mail_file:
            return b"Content-Type: message/rfc822\r\n\r\n" + part.decoded(content)
        fields = f"Content-Type: {part.type}{parameters}\r\nContent-Transfer-Encoding: {part.encoding}\r\n\r\n"
        return fields.encode() + content

    def _multipart(self, part: Part) -> Iterator[bytes]:
        boundary = os.urandom(16).hex()
        yield f'Content-Type: {part.type}; boundary="{boundary}"\r\n\r\n'.encode()
        for child in part.children:
            yield f"--{boundary}\r\n".encode() + self._written(child) + b"\r\n"
        yield f"--{boundary}--\r\n".encode()

    def _text(self, name: str, size: int) -> bytes:
        if not size or self._room <= 0 or self._parts_left <= 0:
            return b""
        data = (section(self._client, self._uid, name, self._room) or b"")[: self._room]
        if len(data) == self._room < size:  # Half a line of base64 would spoil all of it.
            data, self._room = data.rpartition(b"\n")[0] or data, 0
        self._room, self._parts_left = self._room - len(data), self._parts_left - 1
        return data
