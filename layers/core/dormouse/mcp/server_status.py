"""The status of each MCP server, as of the last time that it was asked for its tools."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from dormouse import clock
from dormouse.configuration.plugins import PLUGINS, McpServer, Plugins
from dormouse.i18n import tr, tr_plural, translatable
from dormouse.i18n.times import duration
from dormouse.identity import Record
from dormouse.policy import connections
from dormouse.storage import config_table

CHECKS = "mcp"
FIRST_RETRY_SECONDS = 240  # So that the next sweep finds it due.
LONGEST_RETRY_SECONDS = 86_400
UNCHECKED = translatable("it has not been asked for its tools yet.")

Outcome = Literal["ready", "down", "unset", "signed out"]


class ServerCheck(Record):
    """The result of asking one server for its tools."""

    version: str
    """The `McpServer.version` of the settings that were checked."""
    at: int
    outcome: Outcome
    reason: str = ""
    failures: int = 0
    """How many checks in a row have failed."""
    listing: str | None = None
    """The digest of the tools that are offered."""
    tools: int = 0
    has_resources: bool = False
    notices: tuple[str, ...] = ()
    """Notes on what was adapted or left out."""
    reminded_at: int = 0
    """When the owner was last sent a sign-in link unasked."""
    variables: tuple[str, ...] = ()
    """Every `${VAR}` that the server has had, so that their secrets can be deleted when it is removed."""


class ServerChecks(Record):
    """The document that holds the latest check of each server. This is a stored format."""

    servers: dict[str, ServerCheck] = Field(default_factory=dict)

    def of(self, server: McpServer) -> ServerCheck | None:
        """Returns a server's latest check, or None if it has none with its current settings."""
        check = self.servers.get(server.name)
        return check if check and check.version == server.version else None


@dataclass(frozen=True)
class ServerState:
    """A configured server together with its latest check."""

    server: McpServer
    check: ServerCheck | None

    @property
    def name(self) -> str:
        return self.server.name

    @property
    def state(self) -> Outcome | Literal["off", "unchecked"]:
        if not self.server.enabled:
            return "off"
        return self.check.outcome if self.check else "unchecked"

    @property
    def reason(self) -> str:
        """Why the server cannot be used, and what to do. Empty if it can. It may quote the server."""
        match self.state:
            case "off":
                return tr("plugins.json does not enable it.")
            case "unchecked":
                return tr(UNCHECKED)
            case "signed out":
                return tr("the owner must sign in, with /connect {name}.", name=self.name)
        return self.check.reason if self.check else ""

    @property
    def notices(self) -> tuple[str, ...]:
        return self.check.notices if self.check and self.state == "ready" else ()

    @property
    def line(self) -> str:
        """The server's status in one sentence."""
        if self.state == "off":
            return tr("{name} is off: {reason}", name=self.name, reason=self.reason)
        if self.state != "ready" or not self.check:
            return tr("{name} is skipped: {reason}", name=self.name, reason=self.reason)
        if self.check.has_resources:
            return tr_plural(
                "{name} is ready, with {count} tool and resources.",
                "{name} is ready, with {count} tools and resources.",
                self.check.tools,
                name=self.name,
            )
        return tr_plural(
            "{name} is ready, with {count} tool.",
            "{name} is ready, with {count} tools.",
            self.check.tools,
            name=self.name,
        )

    @property
    def paragraph(self) -> str:
        """The server's status, with its transport, the owner's choice, the age of its check and any notices."""
        server, check = self.server, self.check
        age = tr("asked {time} ago", time=duration(clock.now() - check.at)) if check and server.enabled else None
        trust = tr("trusted") if server.trusted else None
        choice = tr(connections.LABELS[server.permission]) if server.permission else trust
        facts = ", ".join(filter(None, (server.type, choice, age)))
        return "\n".join([f"{self.line} ({facts})", *(f"• {notice}" for notice in self.notices)])

    @property
    def is_due(self) -> bool:
        """Whether it is time for an automatic check: the first, or a retry after failures."""
        if self.state != "down" or not self.check:
            return self.state == "unchecked"
        pause: int = min(FIRST_RETRY_SECONDS * 2 ** max(self.check.failures - 1, 0), LONGEST_RETRY_SECONDS)
        return clock.now() >= self.check.at + pause


def connect_buttons(states: list[ServerState]) -> tuple[dict[str, str], ...]:
    """Returns a row with a button for each server that is signed out."""
    names = (each.name for each in states if each.state == "signed out")
    return tuple({tr("Connect {name}", name=name): f"/connect {name}"} for name in names)


def has_outdated_checks() -> bool:
    """Returns whether a server was removed or changed since `mcp_keeper` last ran, so its tokens may have to go."""
    documents = config_table.Snapshot(PLUGINS, CHECKS)
    versions = {server.name: server.version for server in documents.read(Plugins, PLUGINS).mcps}
    return any(
        check.version != versions.get(name) for name, check in documents.read(ServerChecks, CHECKS).servers.items()
    )


def mark_outdated(name: str) -> None:
    """Makes the sweep look at a server again, for a change that its settings do not show."""

    def change(old: ServerChecks) -> ServerChecks:
        outdated = {name: old.servers[name].model_copy(update={"version": ""})} if name in old.servers else {}
        return ServerChecks(servers=old.servers | outdated)

    config_table.change(ServerChecks, CHECKS, change)


def read() -> list[ServerState]:
    """Returns every configured server, as last checked. `management.refresh` checks them anew."""
    documents = config_table.Snapshot(PLUGINS, CHECKS)
    checks = documents.read(ServerChecks, CHECKS)
    return [ServerState(server, checks.of(server)) for server in documents.read(Plugins, PLUGINS).mcps]
