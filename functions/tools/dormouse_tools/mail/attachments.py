"""Stores a thread's attachments among the chat's files, where the document tools open them."""

import html
import re
import time
from pathlib import PurePosixPath

from imapclient import IMAPClient

from dormouse.accounts.masking import masked
from dormouse.formats import media_types, text_encoding
from dormouse.sdk import grants
from dormouse.storage import bucket, chat_files
from dormouse_tools.mail import sources
from dormouse_tools.mail.ids import MailId
from dormouse_tools.mail.structure import Part

FOLDER = "mail"
GRANTS = grants.files(f"{chat_files.PREFIX}*/{FOLDER}/", "PutObject")
MB = 2**20
MAX_BYTES = 20 * MB
"""The largest file that the document tools open."""
MAX_TOTAL_BYTES = 50 * MB
OTHERS_BYTES = MB // 2
"""How much is fetched, in all, of the mails that were not asked for."""
MAX_FILES, OTHERS_MAX_FILES = 50, 5
SECONDS = 40
"""After this long no further download begins."""
LIKE_A_BODY = ("text/plain", "text/html", "application/xhtml+xml")
CHECKED_BYTES = 200_000
"""How much of such a file is searched for codes."""


class Attachments:
    """The attachments of one call."""

    def __init__(self, client: IMAPClient, scope: int) -> None:
        self._client, self._scope, self._deadline = client, scope, time.monotonic() + SECONDS
        self._room = {True: MAX_TOTAL_BYTES, False: OTHERS_BYTES}

    def store(self, mail: MailId, body: Part, *, is_asked_for: bool, shows_codes: bool) -> list[str]:
        """Stores what there is room for of a mail in the open folder, and returns a line for each attachment."""
        files = sorted((part for part in body.leaves() if part.is_file), key=lambda part: part.is_decoration)
        named = list(zip(files, _distinct_names(files), strict=True))
        listed = [(part, name) for part, name in named if is_asked_for or not part.is_decoration]
        most = MAX_FILES if is_asked_for else OTHERS_MAX_FILES
        lines = [
            f"Attachment: {self._store(mail, part, name, is_asked_for, shows_codes)}" for part, name in listed[:most]
        ]
        return lines + ([f"[{len(listed) - most} more attachments are not listed.]"] if len(listed) > most else [])

    def _store(self, mail: MailId, part: Part, name: str, is_asked_for: bool, shows_codes: bool) -> str:
        unstored = f"{name} ({part.type}, {_size(part.file_size)})"
        too_large = f"{unstored} is too large to open: the limit is {MAX_BYTES // MB} MB. A mail program can open it."
        if part.file_size > MAX_BYTES:
            return too_large
        if part.file_size > self._room[is_asked_for] or time.monotonic() > self._deadline:
            way = "this mail's attachments are too large together" if is_asked_for else "mail_read with this id gets it"
            return f"{unstored} was not fetched: {way}."
        self._room[is_asked_for] -= part.file_size
        data = part.decoded(sources.section(self._client, mail.uid, part.section) or b"")
        if not 0 < len(data) <= MAX_BYTES:
            return too_large if data else f"{name} is empty."
        if not shows_codes and _holds_code(part, name, data):
            return f"{unstored} holds a code or a sign-in link: mail_read with this id and show_codes gets it."
        path = f"{FOLDER}/{mail}/{name}"
        bucket.put(chat_files.key_of(self._scope, path), data)
        return f"{path} ({part.type}, {_size(len(data))})"


def _holds_code(part: Part, name: str, data: bytes) -> bool:
    """Returns whether a text or HTML file has something to mask. No parser may run here, beside the passwords."""
    if part.type not in LIKE_A_BODY and media_types.of_name(name) not in LIKE_A_BODY:
        return False
    text, _ = text_encoding.decode(data[:CHECKED_BYTES], part.parameters.get("charset", ""))
    text = re.sub(r"""(?i)<a\s[^<>]{0,500}?href=["']?([^"'\s<>]++)[^<>]*+>""", r" \1 ", text)
    text = re.sub(r"(?i)</?(p|div|br|td|h\d)\b[^<>]*+>", "\n", text)
    text = html.unescape(re.sub(r"(?i)<(?!http)[^<>]*+>", "", text))
    return masked(text) != text


def _distinct_names(parts: list[Part]) -> list[str]:
    names: dict[str, str] = {}
    for part in parts:
        given = chat_files.safe_name(part.name).strip("._") or f"unnamed{media_types.extension_of(part.type)}"
        name, path, number = given, PurePosixPath(given), 1
        while name.lower() in names:
            number += 1
            name = f"{path.stem}-{number}{path.suffix}"
        names[name.lower()] = name
    return list(names.values())


def _size(count: int) -> str:
    return f"{count / MB:.1f} MB" if count >= MB else f"{count:,} bytes"
