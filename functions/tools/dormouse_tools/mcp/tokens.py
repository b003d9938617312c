"""One server's tokens and unfinished sign-ins, as the SDK's store.

They are secrets, so they live in SSM, which has neither a conditional write nor room for more than 4 KB. Each new
state is therefore written in parts under a new name, and the table says which name is the current one.
"""

import asyncio
import base64
import json
import re
import time
import uuid
import zlib
from contextlib import suppress
from dataclasses import dataclass, field

from botocore.exceptions import BotoCoreError, ClientError
from mcp.client.oauth import StoreKey

from dormouse import clock, log, secrets
from dormouse.table import ConflictError, Table

FOLDER = "sign-ins"
MAX_SHORT_LIVED = 6
MAX_MISSES = 3
SECRET_FIELD = re.compile(r'"(?:access_token|refresh_token|id_token|client_secret)":"([^"]+)"')

Values = dict[str, tuple[str, float | None]]
"""Each with when it expires."""


@dataclass(frozen=True)
class _Edition:
    id: str = ""
    parts: int = 0
    values: Values = field(default_factory=dict, repr=False)

    @property
    def live(self) -> Values:
        return {key: (text, until) for key, (text, until) in self.values.items() if not until or clock.now() < until}


class TokenStore:
    def __init__(self, server: str) -> None:
        self._server, self._table, self._known = server, Table("signins"), _Edition()

    async def get(self, key: StoreKey, /) -> str | None:
        return (await asyncio.to_thread(self._load)).live.get(str(key), (None,))[0]

    async def compare_and_set(self, key: StoreKey, expected: str | None, value: str | None, ttl: int | None, /) -> bool:
        old = await asyncio.to_thread(self._load)
        values = old.live
        if values.pop(str(key), (None,))[0] != expected:
            return False
        if value is not None:
            values[str(key)] = (value, clock.now() + ttl if ttl else None)
        for stale in [name for name, (_, until) in values.items() if until][:-MAX_SHORT_LIVED]:
            del values[stale]
        return await asyncio.to_thread(self._replace, old, values)

    def has_tokens(self) -> bool:
        return any("tokens/" in key for key in self._load().live)

    def erase(self) -> None:
        while (old := self._current()).parts and not self._replace(old, {}):
            pass

    def _current(self) -> _Edition:
        item = self._table.get({"server": self._server})
        return _Edition(item["edition"], item["parts"]) if item else _Edition()

    def _load(self) -> _Edition:
        """A part is missing if someone has just replaced the edition, or if SSM has not caught up with it."""
        missed: list[str] = []
        while True:
            if (current := self._current()).id == (known := self._known).id:
                return known
            parts = [secrets.read(name, fresh=True, conceal=False) for name in self._names(current)]
            if all(parts):
                packed = base64.b64decode("".join(filter(None, parts)))
                self._remember(
                    _Edition(current.id, current.parts, json.loads(zlib.decompress(packed)) if parts else {})
                )
                return self._known
            if (misses := missed.count(current.id)) == MAX_MISSES:
                return current  # They were deleted by hand, or the table was restored without them.
            missed.append(current.id)
            time.sleep(0.3 * misses)

    def _replace(self, old: _Edition, values: Values) -> bool:
        text = base64.b64encode(zlib.compress(json.dumps(values).encode())).decode() if values else ""
        parts = [text[at : at + secrets.MAX_BYTES] for at in range(0, len(text), secrets.MAX_BYTES)]
        new = _Edition(uuid.uuid4().hex, len(parts), values)
        for name, part in zip(self._names(new), parts, strict=True):
            secrets.write(name, part)
        try:
            item: dict[str, str | int] = {"server": self._server, "edition": new.id, "parts": new.parts}
            # A request that is sent again must recognise its own write.
            self._table.put(item, "attribute_not_exists(#server) OR #edition IN (:old, :new)", old=old.id, new=new.id)
        except ConflictError:
            self._discard(new)
            return False
        self._remember(new)
        self._discard(old)
        return True

    def _remember(self, edition: _Edition) -> None:
        self._known = edition
        for text, _ in edition.values.values():
            for secret in SECRET_FIELD.findall(text):
                log.conceal(secret)

    def _discard(self, edition: _Edition) -> None:
        with suppress(BotoCoreError, ClientError):
            for name in self._names(edition):
                secrets.delete(name)

    def _names(self, edition: _Edition) -> list[str]:
        return [f"{FOLDER}/{self._server}/{edition.id}-{number}" for number in range(edition.parts)]
