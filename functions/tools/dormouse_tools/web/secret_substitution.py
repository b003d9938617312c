"""Puts named secrets into a request, and takes every trace of them out of the response."""

import base64
import html
import json
import re
from collections.abc import Callable, Iterator
from urllib.parse import quote

from dormouse.sdk import ToolError
from dormouse.tools.handover import SECRET_REFERENCE, Secrets

PIECE_CHARS = 12
"""The length of the pieces of a secret that are looked for, since a server may repeat only part of one."""
MAX_PIECES = 100


class SecretSubstitution:
    """Fills in `${NAME}` for one request to one host, and remembers the secrets used, to scrub them."""

    def __init__(self, secrets: Secrets | None, host: str, *, is_encrypted: bool) -> None:
        self._secrets, self._host, self._is_encrypted = secrets, host, is_encrypted
        self.used: dict[str, str] = {}

    def fill(self, text: str, escape: Callable[[str], str] = str) -> str:
        """Replaces each `${NAME}` with that secret, passed through `escape`."""
        return SECRET_REFERENCE.sub(lambda found: found[0][1:] if found[1] else escape(self._value(found[2])), text)

    def scrub(self, text: str) -> str:
        """Replaces each used secret with "[secret]", whether whole, in part or encoded."""
        pieces = {piece for value in self.used.values() for form in _encoded_forms(value) for piece in _pieces(form)}
        spans = sorted(found.span() for piece in pieces for found in re.finditer(re.escape(piece), text))
        kept, position = list[str](), 0
        for start, end in spans:
            if start > position or not kept:
                kept += [text[position:start], "[secret]"]
            position = max(position, end)
        return "".join(kept) + text[position:]

    def _value(self, name: str) -> str:
        if self._secrets is None or self._secrets.target != self._host:
            raise ToolError(f"Not sent: {name} was not released for {self._host}.")
        if name not in self._secrets.values:
            raise ToolError(self._secrets.refusals.get(name, f"Not sent: {name} was not released."))
        if not self._is_encrypted:
            raise ToolError(f"Not sent: {name} goes only over https.")
        self._secrets.conceal()
        self.used[name] = self._secrets.values[name]
        return self.used[name]


def _encoded_forms(value: str) -> Iterator[str]:
    """Yields the encodings in which a server might repeat a secret."""
    data, in_json = value.encode(), json.dumps(value)[1:-1]
    in_json_again = (in_json.replace("/", "\\/"), json.dumps(in_json)[1:-1])
    for form in (value, quote(value), quote(value, safe=""), html.escape(value), in_json, *in_json_again):
        yield from (form, form.lower(), form.upper())
    yield from (data.hex(), data.hex().upper())
    for skip in range(3):  # Base64 depends on where in a group of three bytes the secret begins.
        groups = data[skip:][: (len(data) - skip) // 3 * 3]
        yield from (base64.b64encode(groups).decode(), base64.urlsafe_b64encode(groups).decode())


def _pieces(form: str) -> Iterator[str]:
    starts = range(0, len(form) - PIECE_CHARS, len(form) // MAX_PIECES + 1)
    yield from (form, form[-PIECE_CHARS:], *(form[start : start + PIECE_CHARS] for start in starts))
