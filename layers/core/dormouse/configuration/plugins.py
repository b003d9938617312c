"""Which tools, skills and MCP servers are on: the config table's copy of `plugins.json`.

Every tool name in it has been resolved to Dormouse's own.
"""

import hashlib
import re
from typing import Literal

from pydantic import Field

from dormouse.identity import Record
from dormouse.policy.connections import Permission
from dormouse.tools.spec import ToolSpec

PLUGINS = "plugins"
NEEDED = ("result_read", "stay_silent")
"""The tools that stay on when a list of allowed tools omits them, since the prompt and cut results name them."""
MAX_SERVERS = 30
SERVER_NAME = r"^[A-Za-z0-9]+([_-][A-Za-z0-9]+)*$"
MAX_SERVER_NAME = 32
INSTALLERS = ("npx", "npm", "uvx", "uv")
INSTALL_SECONDS = 90
MARGIN_SECONDS = 25
"""The time that an MCP call is given for Dormouse's own part in it."""
LONGEST_CALL = 240
VARIABLE = re.compile(r"\$\{([A-Z_][A-Z0-9_]*)\}")

Transport = Literal["stdio", "http", "sse"]


class OAuth(Record):
    """An MCP server's OAuth settings, for a provider that lets no client register itself or needs to be told more."""

    issuer: str | None = None
    client_id: str | None = None
    client_secret: str | None = None
    scopes: tuple[str, ...] | None = None
    params: dict[str, str] = Field(default_factory=dict)
    """Query parameters that are added to the sign-in link."""


class McpServer(Record):
    """The settings of one MCP server.

    They hold no secret: `args`, `env`, `url` and `headers` keep their `${VAR}`. See `parameter_store.of_server`.
    """

    name: str
    type: Transport = "stdio"
    command: str | None = None
    args: tuple[str, ...] = ()
    env: dict[str, str] = Field(default_factory=dict)
    url: str | None = None
    headers: dict[str, str] = Field(default_factory=dict)
    allowed_tools: tuple[str, ...]
    """The tools that may be used: `mcp__NAME` for all of them, or `mcp__NAME__TOOL`."""
    enabled: bool
    tool_name_prefix: str | None = None
    """What the model sees in place of `mcp__NAME__`."""
    timeout_secs: int = 30
    trusted: bool = False
    """Whether the server is believed when it says that a tool only reads."""
    permission: Permission | None = None
    """The owner's choice of when its tools ask, if they have made one."""
    oauth: OAuth | None = None

    @property
    def is_believed(self) -> bool:
        """Whether a tool counts as read-only when the server says that it is."""
        return self.trusted or self.permission in ("read_freely", "trust")

    @property
    def variables(self) -> list[str]:
        """The name of every `${VAR}` in the settings, sorted."""
        texts = (*self.args, *self.env.values(), self.url or "", *self.headers.values())
        client = (self.oauth.client_id or "", self.oauth.client_secret or "") if self.oauth else ()
        return sorted({name for text in (*texts, *client) for name in VARIABLE.findall(text)})

    @property
    def sign_in_variables(self) -> list[str]:
        """The variables that decide which address and client its tokens belong to."""
        client_id = self.oauth.client_id if self.oauth else None
        return VARIABLE.findall(f"{self.url or ''} {client_id or ''}")

    @property
    def version(self) -> str:
        """A digest of the settings. A stored list of tools counts only while this stays the same."""
        unlisted = {"enabled", "timeout_secs", "trusted", "permission"}
        settings = self.model_dump_json(exclude=unlisted, exclude_defaults=True)
        return hashlib.sha256(settings.encode()).hexdigest()[:16]

    @property
    def start_seconds(self) -> int:
        """The time that a stdio server has to answer its first request. It may have to be downloaded first."""
        wanted = self.timeout_secs
        if self.command in INSTALLERS:
            wanted += INSTALL_SECONDS
        return min(wanted, LONGEST_CALL - MARGIN_SECONDS - self.timeout_secs) if self.type == "stdio" else 0

    @property
    def longest_call(self) -> int:
        """The most seconds that one call can take, the server's start included."""
        return self.start_seconds + self.timeout_secs + MARGIN_SECONDS

    @property
    def signs_in(self) -> bool:
        """Whether this server may use OAuth. A server that is given a key has no use for it."""
        has_key = any(name.lower() == "authorization" or VARIABLE.search(text) for name, text in self.headers.items())
        return self.type != "stdio" and (self.oauth is not None or not has_key)


class Plugins(Record):
    """The document that says which tools, skills and MCP servers are on."""

    tool_groups: dict[str, bool] = Field(default_factory=dict)
    """Whether each group of tools is on. A group that is not named here is off."""
    disabled_tools: tuple[str, ...] = ()
    allowed_tools: tuple[str, ...] | None = None
    """The only tools that may be on, or None for no such limit."""
    skills_disabled: tuple[str, ...] = ()
    timeouts: dict[str, int] = Field(default_factory=dict)
    """The owner's time limits in seconds, by tool.

    One may exceed its tool's own timeout, if that tool was not there to be checked.
    """
    mcps: tuple[McpServer, ...] = ()

    def is_disabled(self, spec: ToolSpec) -> bool:
        """Returns whether a tool is turned off by its name, as opposed to with its group."""
        return any(map(spec.is_restricted_by, self.disabled_tools)) or (
            self.allowed_tools is not None and not any(map(spec.goes_by, (*self.allowed_tools, *NEEDED)))
        )

    def server(self, name: str) -> McpServer | None:
        return next((server for server in self.mcps if server.name == name), None)

    def is_on(self, spec: ToolSpec) -> bool:
        return not self.is_disabled(spec) and (spec.group is None or self.tool_groups.get(spec.group, False))
