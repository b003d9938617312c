"""Recognises a text that only confirms a change or says that a host was not reached, and so need not mark a chat.

It goes by the words and not by what the sender claims, since a server or an isolated function could claim anything.
No instruction can be written in these words.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from dormouse.policy import links
from dormouse.telegram.pieces import Piece
from dormouse.tools.spec import Effect, ToolSpec
from dormouse.tools.wire import ToolResult
from dormouse_agent.policy.connections import ConnectionTool

MAX_CHARS = 1000
MAX_WORDS = 16
MAX_ID_CHARS = 40  # Together. Two of Gmail's ids fit, and no instruction in hexadecimal.
CONFIRMING = {
    *("ok", "okay", "done", "success", "successful", "successfully", "true", "accepted", "added", "archived"),
    *("booked", "canceled", "cancelled", "closed", "completed", "copied", "created", "declined", "deleted"),
    *("delivered", "drafted", "emptied", "forwarded", "inserted", "labeled", "labelled", "marked", "moved", "noted"),
    *("ordered", "posted", "queued", "removed", "renamed", "replaced", "replied", "saved", "scheduled", "sent"),
    *("stopped", "stored", "trashed", "updated", "written", "wrote", "confirmed", "published"),
    *("erledigt", "gesendet", "gespeichert", "enviado", "guardado", "hecho", "listo"),
    *("готово", "отправлено", "сохранено", "已发送", "已保存", "完成"),
}
FILLING = {
    *("a", "as", "been", "has", "in", "is", "it", "of", "the", "to", "was", "with", "your"),
    *("cell", "cells", "draft", "email", "event", "file", "id", "issue", "item", "lines", "mail", "message"),
    *("messageid", "messages", "note", "result", "status", "task", "thread", "threadid", "workspace"),
    *("bytes", "channel", "comment", "directory", "draftid", "eventid", "inbox", "labelids", "page", "ts", "unread"),
}
ID = re.compile(r"(?=.*[0-9])[a-z]{0,3}[0-9a-f]{1,32}")
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
SEPARATORS = re.compile(r"""[ \n.,:!_#'"(){}\[\]✓✔✅。！-]+""")
NOT_REACHED = (
    r"Refused: {host} is not on the public internet\.",
    r"There is no host {host}, or its name cannot be looked up just now\.",
    r"{host}:[0-9]{{1,5}} does not accept a connection\.",
    r"{host} did not finish answering within [0-9]{{1,3}} s\.",
)
"""What `dormouse.network` says of a host that sent nothing."""
EXPORTED = r"Copied, and not sent yet\. To send it, use the path exports/[0-9a-f]{{8}}/{name}"
"""What `workspace_export` says."""


def holds_outside_content(
    spec: ToolSpec, arguments: Mapping[str, Any], result: ToolResult, *, was_marked: bool
) -> bool:
    """Returns whether a call's result marks the conversation.

    It may repeat the call's arguments, unless those were written with outside content in view.
    """
    if result.outside or not spec.brings_outside_in:
        return result.outside
    if result.is_own:
        return False
    if result.images or len(result.text) > MAX_CHARS:
        return True
    if result.is_error:
        return was_marked or not _says_not_reached(result.text, str(arguments.get("url")))
    if "export" in spec.needs:
        return was_marked or not _says_exported(result.text, str(arguments.get("path")))
    return not (_only_confirms(spec) and is_receipt(result.text, () if was_marked else _texts_in(arguments)))


def is_marked(piece: Piece, *, in_marked_chat: bool) -> bool:
    """Returns whether a message of the bot's is to mark whoever finds it in the history or presses its buttons."""
    if piece.marked is not None:
        return piece.marked
    return in_marked_chat and (bool(piece.buttons) or not is_receipt(piece.text))


def is_receipt(text: str, given: Iterable[str] = ()) -> bool:
    """Returns whether a text is empty or a bare confirmation, apart from a few ids and the `given` texts."""
    if len(text) > MAX_CHARS:
        return False
    for each in sorted(filter(None, given), key=len, reverse=True):
        if each in text:
            text = re.sub(rf"(?<!\w){re.escape(each)}(?!\w)", " ", text, count=2)
    words = [word for word in SEPARATORS.split(UUID.sub(lambda found: found[0].replace("-", ""), text.lower())) if word]
    others = [word for word in words if word not in CONFIRMING and word not in FILLING]
    return len(words) <= MAX_WORDS and sum(map(len, others)) <= MAX_ID_CHARS and all(map(ID.fullmatch, others))


def _only_confirms(spec: ToolSpec) -> bool:
    """Returns whether a tool is called to change something, and not to get a program's output, a page or a file."""
    if isinstance(spec, ConnectionTool):
        return not spec.says_read_only
    fetches = spec.group == "bash" or spec.name.startswith("browser_") or "import" in spec.needs
    return spec.effect is not Effect.READ_ONLY and not fetches


def _says_not_reached(text: str, url: str) -> bool:
    host = links.host_of(url)
    return host is not None and any(re.fullmatch(each.format(host=re.escape(host)), text) for each in NOT_REACHED)


def _says_exported(text: str, path: str) -> bool:
    name = re.sub(r"[^\w.()+-]+", "_", path.rpartition("/")[2])  # As a chat's files are named.
    return re.fullmatch(EXPORTED.format(name=re.escape(name)), text) is not None


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _texts_in(each)
