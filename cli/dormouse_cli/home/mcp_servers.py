"""The MCP servers of `plugins.json`, and the values of their variables."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from dormouse.configuration.plugins import MAX_SERVER_NAME, SERVER_NAME, VARIABLE, McpServer, Transport
from dormouse.credentials import parameter_store
from dormouse.credentials.redaction import redact
from dormouse.mcp import management, presets, server_status
from dormouse.mcp.presets import PRESETS
from dormouse.mcp.server_status import CHECKS, ServerChecks
from dormouse.policy.connections import Permission
from dormouse.storage import config_table
from dormouse_cli import env_file
from dormouse_cli.home import validation
from dormouse_cli.home.folder import Folder, HomeError

FIELDS = {"stdio": ("command", "args", "env"), **dict.fromkeys(("http", "sse"), ("url", "headers", "oauth"))}


class SignIn(validation.FileModel):
    """The `oauth` settings of a server in `plugins.json`."""

    issuer: str | None = None
    client_id: str | None = None
    client_secret: str | None = None
    scopes: list[Annotated[str, Field(pattern=r"^[!#-\[\]-~]+$")]] | None = None
    params: dict[str, str] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if self.client_secret and not (self.client_id and VARIABLE.fullmatch(self.client_secret)):
            raise ValueError('"client_secret" must be a ${NAME}, and needs "client_id"')
        if self.client_id and not self.issuer:
            raise ValueError('"client_id" needs "issuer", the provider that it is for. /connect tells you which')
        if self.issuer and not self.issuer.startswith(("https://", "http://")):
            raise ValueError('"issuer" must begin with https://')
        return self


class Server(validation.FileModel):
    """One MCP server in `plugins.json`."""

    name: Annotated[str, Field(pattern=SERVER_NAME, max_length=MAX_SERVER_NAME)]
    type: Transport = "stdio"
    command: str | None = None
    args: list[str] = Field(default_factory=list)
    env: dict[str, str] = Field(default_factory=dict)
    url: str | None = None
    headers: dict[str, str] = Field(default_factory=dict)
    allowed_tools: list[str]
    enabled: bool
    tool_name_prefix: Annotated[str | None, Field(pattern=r"^[A-Za-z0-9_-]{0,32}$")] = None
    timeout_secs: Annotated[validation.Whole, Field(ge=1, le=200)] = 30
    trusted: bool = False
    permission: Permission | None = None
    oauth: SignIn | None = None
    preset: str | None = Field(default=None, exclude=True)

    @model_validator(mode="before")
    @classmethod
    def _with_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not isinstance(preset := given.get("preset"), str):
            return given
        if preset not in PRESETS:
            raise ValueError(validation.no_such("preset", preset, PRESETS))
        return presets.entry(given.get("name", preset), PRESETS[preset] | given)

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        needed, *optional = FIELDS[self.type]
        if not getattr(self, needed):
            raise ValueError(f'a server of type {self.type} needs "{needed}"')
        foreign = {name for names in FIELDS.values() for name in names if getattr(self, name)} - {needed, *optional}
        if foreign:
            raise ValueError(
                f'"{min(foreign)}" is not for type {self.type}, which takes {", ".join(FIELDS[self.type])}'
            )
        if self.url and not self.url.startswith(("https://", "http://", "${")):
            raise ValueError('"url" must begin with https:// or http://')
        if (self.tool_name_prefix or "").startswith("mcp__"):
            raise ValueError('"tool_name_prefix" cannot begin with mcp__, which stands for another server\'s tools')
        if wrong := [name for name in (*self.env, *self.headers) if not re.fullmatch(r"[\w.-]+", name, re.ASCII)]:
            raise ValueError(f'"{wrong[0][:100]}" cannot be the name of a variable or a header')
        whole = f"mcp__{self.name}"
        if wrong := [name for name in self.allowed_tools if not f"{name}__".startswith(f"{whole}__")]:
            raise ValueError(f'"{wrong[0][:100]}" in allowed_tools must be {whole}, or begin with {whole}__')
        given = {"url": self.url or "", "args": " ".join(self.args), **self.env, **self.headers}
        for place, text in given.items():
            if redact(literal := f"{place}: {VARIABLE.sub(' ', text)}") != literal:
                raise ValueError(f"{place[:100]} seems to hold a secret. Write ${{NAME}} there, and NAME=… in .env")
        return self

    @property
    def stored(self) -> McpServer:
        """The server as the bot stores it."""
        allowed = [name.removesuffix("__*") for name in self.allowed_tools]
        return McpServer.model_validate(self.model_dump() | {"allowed_tools": allowed})


def values_of(servers: Iterable[McpServer], folder: Folder) -> dict[str, str]:
    """Returns the enabled servers' variables, from the environment or else from the folder's `.env`."""
    wanted = {name for server in servers if server.enabled for name in server.variables}
    values = env_file.values(folder.root / ".env", wanted)
    if long := [name for name, value in values.items() if not parameter_store.fits(value)]:
        raise HomeError(f"plugins.json: the value of ${{{long[0]}}} is over {parameter_store.MAX_BYTES:,} bytes.")
    return values


def store_values(servers: Iterable[McpServer], folder: Folder) -> Iterator[str]:
    """Stores the variables' values as secrets, and yields a line for each that changed.

    A value that is not given here stays as it was stored.
    """
    enabled = [server for server in servers if server.enabled]
    values = values_of(enabled, folder)
    for server in enabled:
        for name in server.variables:
            stored = parameter_store.read(secret := parameter_store.of_server(server.name, name), fresh=True)
            if name in values and values[name] != stored:
                if stored is not None and name in server.sign_in_variables:
                    server_status.mark_outdated(server.name)
                parameter_store.write(secret, values[name])
                yield f"Stored ${{{name}}} as a secret of {server.name}."


def revoke_outdated() -> tuple[str, ...]:
    """Revokes the tokens of servers that were removed or changed. Returns what became of them."""
    return management.clean_up() if server_status.has_outdated_checks() else ()


def list_tools(servers: Collection[McpServer]) -> Iterator[str]:
    """Lists the servers' tools afresh, and yields lines about what has changed and what is amiss."""
    before = config_table.read(ServerChecks, CHECKS)
    if any(server.enabled for server in servers) or before.servers:
        for status in management.refresh():
            previous = before.of(status.server)
            is_same = (
                previous and status.check and (previous.outcome, previous.listing) == ("ready", status.check.listing)
            )
            if status.server.enabled and not (is_same and status.state == "ready"):
                yield from (status.line, *(f"  {notice}" for notice in status.notices))
