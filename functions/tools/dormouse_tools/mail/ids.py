"""The ids by which the model names mails. An id keeps its meaning while other mails come and go."""

import hashlib
import re
from dataclasses import dataclass

from dormouse.sdk import ToolError
from dormouse.text import shorten

FORM = re.compile(r"([0-9a-f]{6})-([0-9a-f]{5})([0-9a-f]{3})-([1-9][0-9]{0,9})")


@dataclass(frozen=True)
class MailId:
    """A mail's account, a hash of its folder's name, a hash of that folder's UIDVALIDITY, and its UID."""

    account: str
    folder: str
    validity: str
    uid: int

    def __str__(self) -> str:
        return f"{self.account}-{self.folder}{self.validity}-{self.uid}"


def parse(text: str, argument: str = "id") -> MailId:
    if not (found := FORM.fullmatch(text.strip())):
        raise ToolError(f"{argument}: {shorten(text, 40)} is no mail's id. Give one as mail_search showed it.")
    return MailId(found[1], found[2], found[3], int(found[4]))


def folder_hash(name: str) -> str:
    return _hash(name)[:5]


def validity_hash(uid_validity: int) -> str:
    return _hash(str(uid_validity))[:3]


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
