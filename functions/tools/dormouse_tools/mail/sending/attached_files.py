"""Finds the chat's files that a mail is to carry."""

import re
from dataclasses import dataclass, replace

from dormouse.formats import csv_files
from dormouse.retention.wording import size as size_in_words
from dormouse.sdk import CallContext, ToolError
from dormouse.storage import bucket, chat_files
from dormouse.tools.wire import NotRunError

MAX_FILES = 20
MAX_BYTES = 25_000_000


@dataclass(frozen=True)
class AttachedFile:
    """A file of the chat, under the name that the recipient sees."""

    name: str
    path: str
    key: str
    size: int
    prepared: csv_files.Prepared | None = None
    """Its content, if it is a CSV file in which formulas had to be looked for."""

    def __str__(self) -> str:
        return f"{self.name} ({size_in_words(self.size)})"

    def read(self) -> bytes:
        if (data := self.prepared.data if self.prepared else bucket.get(self.key)) is None:
            raise _missing(self.path)
        return data


def find(context: CallContext, paths: list[str]) -> tuple[AttachedFile, ...]:
    """Returns the files with their sizes, and reads none of them."""
    if len(paths) > MAX_FILES:
        raise NotRunError(f"attachments: a mail can have {MAX_FILES} at most.")
    files = tuple(_find_one(context, path) for path in dict.fromkeys(map(str.strip, paths)))
    if (total := sum(each.size for each in files)) > MAX_BYTES:
        raise NotRunError(
            f"attachments: they have {size_in_words(total)} in all, and the limit is {MAX_BYTES // 10**6} MB. "
            "Send fewer or smaller files."
        )
    return tuple(map(_without_formulas, files))


def remarks(files: tuple[AttachedFile, ...]) -> str:
    """Returns what the model is to be told of the files that were changed."""
    return "".join(f" {each.name}: {each.prepared.remark}" for each in files if each.prepared and each.prepared.remark)


def _without_formulas(file: AttachedFile) -> AttachedFile:
    """Prepares a CSV file as for sending it in a chat. One that the person sent themselves stays as it is."""
    if not csv_files.extension_of(file.name) or chat_files.scope_of_attachment(file.key) is not None:
        return file
    prepared = csv_files.prepare(file.name, file.read())
    return replace(file, size=len(prepared.data), prepared=prepared)


def _find_one(context: CallContext, path: str) -> AttachedFile:
    try:
        key = chat_files.locate(context, path)
    except ToolError as error:
        raise NotRunError(f"attachments: {str(error).removeprefix('path: ')}") from None
    if not key.startswith(chat_files.key_of(context.conversation.scope, "")):
        raise NotRunError("attachments: only files of this chat can be attached.")
    stored = next(bucket.listed(key), None)
    if stored is None or stored.key != key:
        raise _missing(path)
    name = re.sub(r"^attachments/\d+-(?=.)", "", key.split("/", 2)[2]).rpartition("/")[2]
    # Mail programs would decode an encoded word in a file's name.
    return AttachedFile(name.replace("=?", "=_"), path, key, stored.size)


def _missing(path: str) -> NotRunError:
    return NotRunError(f"attachments: {chat_files.no_file(path)}")
