"""Lists a mailbox's folders, and finds one by its use or its name."""

from dataclasses import dataclass
from typing import Literal

from imapclient import IMAPClient

from dormouse.sdk import ToolError
from dormouse.text import shorten

Use = Literal["inbox", "sent", "drafts", "trash", "archive", "junk", "all"]

NAMES: dict[Use, str] = {
    "inbox": "inbox",
    "sent": "sent,sent items,sent messages,sent mail,gesendet,gesendete objekte,gesendete elemente,enviados,"
    "elementos enviados,envoyés,éléments envoyés,posta inviata,verzonden items,отправленные,已发送",
    "drafts": "drafts,draft,entwürfe,borradores,brouillons,bozze,concepten,rascunhos,черновики,草稿,草稿箱",
    "trash": "trash,bin,deleted,deleted items,deleted messages,papierkorb,gelöscht,gelöschte elemente,papelera,"
    "elementos eliminados,corbeille,cestino,prullenbak,lixeira,корзина,удаленные,удалённые,已删除",
    "archive": "archive,archives,archiv,archivo,archivio,archief,arquivo,архив,归档",
    "junk": "junk,spam,junk email,junk e-mail,bulk,bulk mail,spamverdacht,correo no deseado,спам,垃圾邮件",
    "all": "all mail",
}
"""What such a folder is called on a server that does not flag it (RFC 6154)."""
MAX_LISTED = 60


@dataclass(frozen=True)
class Folder:
    """A folder that can hold mail."""

    name: str
    """Its whole name, as the server takes it."""
    leaf: str
    """The last part of that name."""
    flags: frozenset[str]
    """Its attributes, in lower case and without their backslash."""


def listed(client: IMAPClient) -> list[Folder]:
    folders = []
    for flags, delimiter, name in client.list_folders():
        words = frozenset(flag.decode(errors="replace").lstrip("\\").lower() for flag in flags)
        if not words & {"noselect", "nonexistent"}:
            leaf = str(name).rpartition(delimiter.decode())[2] if delimiter else str(name)
            folders.append(Folder(str(name), leaf, words))
    return folders


def with_use(folders: list[Folder], use: Use) -> Folder | None:
    """Returns the folder that the server flags for this use, or else the topmost that is named so."""
    flagged = [each for each in folders if use in each.flags]
    named = [each for each in folders if each.leaf.lower() in NAMES[use].split(",")]
    return next(iter(flagged or sorted(named, key=lambda each: len(each.name) - len(each.leaf))), None)


def find(folders: list[Folder], given: str) -> Folder:
    """Returns the folder that an argument names: by its whole name, by its use, or by a last part that is unique."""
    wanted = given.strip().lower()
    use = next((use for use, names in NAMES.items() if wanted in (use, *names.split(","))), None)
    by_leaf = [each for each in folders if each.leaf.lower() == wanted]
    for found in (
        [each for each in folders if each.name == given.strip()],
        [each for each in folders if each.name.lower() == wanted],
        list(filter(None, [with_use(folders, use)])) if use else [],
        by_leaf if len(by_leaf) == 1 else [],
    ):
        if found:
            return found[0]
    names = ", ".join(each.name for each in folders[:MAX_LISTED])
    raise ToolError(f"folder: there is no folder {shorten(given, 80)}. There are: {names}.")
