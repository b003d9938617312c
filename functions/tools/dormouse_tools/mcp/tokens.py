"""Stores one server's OAuth tokens and unfinished sign-ins, for the SDK.

They are secrets, so they live in SSM, which has neither a conditional write nor room for more than 4 KB. Each new
state, an edition, is therefore written in parts under a new name, and the table says which name is the current one.
"""

import asyncio
import base64
import json
import re
import time
import uuid
import zlib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field

from botocore.exceptions import BotoCoreError, ClientError
from mcp.client.oauth import RegisteredClient, StoredTokens, StoreKey, Tokens

from dormouse import clock, log
from dormouse.credentials import parameter_store
from dormouse.mcp import token_parameters
from dormouse.storage.table import ConflictError, Table

FOLDER = token_parameters.FOLDER
MAX_SHORT_LIVED = 6
MAX_MISSES = 3
CLIENT = StoreKey(kind="configured_client")
NOTICE = StoreKey(kind="notice")
"""The key of what the owner is still to be told about tokens that were deleted."""
SECRET_FIELD = re.compile(r'"(?:access_token|refresh_token|id_token|client_secret)":"([^"]+)"')

Values = dict[str, tuple[str, float | None]]
"""The stored texts by key, each with the time at which it expires, if it does."""


@dataclass(frozen=True)
class _StoredVersion:
    """One version of everything stored for a server. It takes `parts` SSM parameters."""

    id: str = ""
    parts: int = 0
    values: Values = field(default_factory=dict, repr=False)

    @property
    def live(self) -> Values:
        """The values that have not expired."""
        return {key: (text, until) for key, (text, until) in self.values.items() if not until or clock.now() < until}


@dataclass(frozen=True)
class SavedTokens:
    """The tokens of one sign-in, with the address that they are for and their stored text."""

    key: StoreKey
    url: str
    tokens: Tokens
    is_being_refreshed: bool
    text: str = field(repr=False)


class TokenStore:
    """The SDK's key-value store for one server, with methods for revocation and cleanup."""

    def __init__(self, server: str) -> None:
        self._server, self._table, self._known = server, Table("signins"), _StoredVersion()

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

    def saved_tokens(self) -> list[SavedTokens]:
        """Returns the stored tokens: one set for each address that the server had at a sign-in."""
        found = []
        for text in (text for key, (text, _) in self._load().live.items() if "/tokens/" in key):
            stored = StoredTokens.model_validate_json(text)
            if stored.tokens:
                key, lock = StoreKey(kind="tokens", context=stored.context), json.loads(text).get("lock")
                is_locked = bool(lock) and clock.now() < lock["expires_at"]
                found.append(SavedTokens(key, stored.context.server_url, stored.tokens, is_locked, text))
        return found

    def delete_tokens(self, saved: SavedTokens, notice: str) -> bool:
        """Replaces the tokens with `notice` in one write, so that no crash loses the notice.

        Returns False if anything has changed since they were read.
        """
        values = (old := self._load()).live
        if values.pop(str(saved.key), (None,))[0] != saved.text:
            return False
        earlier, _ = values.get(str(NOTICE), ("", None))
        return self._replace(old, values | {str(NOTICE): (f"{earlier}\n{notice}".strip(), None)})

    async def save_client(self, client: RegisteredClient) -> None:
        """Keeps the owner's own client with its secret, which revoking needs once the settings are gone."""
        if (old := await self.get(CLIENT)) != (new := client.model_dump_json()):
            await self.compare_and_set(CLIENT, old, new, None)

    def saved_client(self, wanted: RegisteredClient) -> RegisteredClient | None:
        """Returns the saved client, if it has the id and issuer of `wanted`."""
        if (entry := self._load().live.get(str(CLIENT))) is None:
            return None
        client = RegisteredClient.model_validate_json(entry[0])
        return client if (client.client_id, client.issuer) == (wanted.client_id, wanted.issuer) else None

    def erase(self, parameters: Collection[str]) -> None:
        """Deletes everything, and with it this server's `parameters`, which were listed before the call."""
        while (old := self._current()).parts and not self._replace(old, {}):
            pass
        for name in parameters:
            parameter_store.delete(name)

    def delete_orphans(self, parameters: Collection[str]) -> None:
        """Deletes those of `parameters` that a crash left behind.

        They could also be the parts of a write that is under way. Writing a new edition first makes that one fail.
        """
        current = self._load()
        is_readable = current.values or not current.parts
        if set(parameters) - set(self._names(current)) and is_readable and self._replace(current, current.live):
            for name in parameters:
                parameter_store.delete(name)

    def _current(self) -> _StoredVersion:
        """Returns the current edition's id and number of parts, without its values."""
        item = self._table.get({"server": self._server})
        return _StoredVersion(item["edition"], item["parts"]) if item else _StoredVersion()

    def _load(self) -> _StoredVersion:
        """Returns the current edition with its values, trying again while a part is missing.

        A part is missing if someone has just replaced the edition, or if SSM has not caught up with it.
        """
        missed: list[str] = []
        while True:
            if (current := self._current()).id == (known := self._known).id:
                return known
            parts = [parameter_store.read(name, fresh=True, conceal=False) for name in self._names(current)]
            if all(parts):
                packed = base64.b64decode("".join(filter(None, parts)))
                self._remember(
                    _StoredVersion(current.id, current.parts, json.loads(zlib.decompress(packed)) if parts else {})
                )
                return self._known
            if (misses := missed.count(current.id)) == MAX_MISSES:
                return current  # They were deleted by hand, or the table was restored without them.
            missed.append(current.id)
            time.sleep(0.3 * misses)

    def _replace(self, old: _StoredVersion, values: Values) -> bool:
        """Writes `values` as a new edition and discards `old`. Returns False if `old` is no longer current."""
        text = base64.b64encode(zlib.compress(json.dumps(values).encode())).decode() if values else ""
        parts = [text[at : at + parameter_store.MAX_BYTES] for at in range(0, len(text), parameter_store.MAX_BYTES)]
        new = _StoredVersion(uuid.uuid4().hex, len(parts), values)
        for name, part in zip(self._names(new), parts, strict=True):
            parameter_store.write(name, part)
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

    def _remember(self, edition: _StoredVersion) -> None:
        """Caches the edition, and keeps its secrets out of logs and results."""
        self._known = edition
        for text, _ in edition.values.values():
            for secret in SECRET_FIELD.findall(text):
                log.conceal(secret)

    def _discard(self, edition: _StoredVersion) -> None:
        with suppress(BotoCoreError, ClientError):
            for name in self._names(edition):
                parameter_store.delete(name)

    def _names(self, edition: _StoredVersion) -> list[str]:
        return [f"{FOLDER}/{self._server}/{edition.id}-{number}" for number in range(edition.parts)]
