"""Says which features are on in this deployment for one person, and how each of the others is turned on."""

from dataclasses import dataclass

from dormouse import __version__
from dormouse.accounts import store
from dormouse.accounts.record import Accounts
from dormouse.configuration.access import ACCESS, Access
from dormouse.configuration.channels import CHANNELS, Channels
from dormouse.configuration.plugins import PLUGINS, McpServer, Plugins
from dormouse.identity import Caller, Role
from dormouse.mcp.server_status import CHECKS, ServerChecks, ServerState
from dormouse.network.rules import WEB, WebSettings
from dormouse.policy.rules import PERMISSIONS, Permissions
from dormouse.runtime import env_vars
from dormouse.speech.endpoints import SPEECH_TO_TEXT, TEXT_TO_SPEECH
from dormouse.storage import config_table
from dormouse.tools.spec import ToolSpec
from dormouse.tools.tool_names import GROUPS

NEEDS_RULE = "a member also needs a rule of the owner's in permissions.json"
SERVER_STATES = {
    "ready": "ready",
    "off": 'off; "enabled": true in plugins.json turns it on',
    "signed out": "not signed in; /connect {name} signs in",
    "unset": "it lacks a key; /mcp says which",
    "down": "it did not answer; /mcp says why, and /mcp refresh tries again",
    "unchecked": "not asked for its tools yet; /mcp refresh asks",
}
"""Our own words for each state. A server's reason is left out, since it may quote the server."""
CHOICES = {
    "read_freely": "reads ask nothing, and changes ask",
    "always_ask": "every call asks",
    "trust": "nothing asks",
    None: "changes ask, and so do reads once the chat holds outside content",
}


@dataclass(frozen=True)
class Features:
    """The configuration that decides what works for one person."""

    caller: Caller
    access: Access
    plugins: Plugins
    permissions: Permissions
    web: WebSettings
    channels: Channels
    servers: tuple[ServerState, ...]
    accounts: Accounts

    @property
    def is_for_owner(self) -> bool:
        return self.caller.role is Role.OWNER

    def has(self, tool: str, group: str | None = None) -> bool:
        """Returns whether a shipped tool is on, and the owner's rules do not refuse all its use to this person."""
        spec = ToolSpec.model_construct(name=tool, group=group)  # type: ignore[call-arg]  # Only the agent has specs.
        if not self.plugins.is_on(spec):
            return False
        if not self.permissions.enabled:
            return True
        rules = [rule for rule in self.permissions.rules if rule.is_about(spec, self.caller)]
        if any(rule.level == "deny" and rule.pattern in (None, "*") for rule in rules):
            return False
        return self.permissions.default_level != "deny" or any(rule.level != "deny" for rule in rules)

    def report(self) -> str:
        """Returns the state of every feature that can be off, for the model."""
        where = "on the owner's computer (dormouse local)" if is_local() else "in the owner's AWS account"
        who = (
            "This person is the owner. Most of the owner's commands work only in their private chat."
            if self.is_for_owner
            else "This person is a member, who can connect their own mail and calendar. "
            "Only the owner can turn on or connect anything else, so say that."
        )
        lines = [*self._groups(), *self._accounts(), *self._servers(), *_speech(), *self._limits(), *self._others()]
        return "\n".join([f"Now: Dormouse {__version__} runs {where}. {who}", *(f"- {line}" for line in lines)])

    def _groups(self) -> list[str]:
        lines = []
        for group, meaning in GROUPS.items():
            state = "on" if self.plugins.tool_groups.get(group) else f"OFF. The owner's /tools {group} on turns it on"
            needs_rule = not self.is_for_owner and group != "subagents"
            lines.append(f"Tool group {group} ({meaning}): {state}{f'; {NEEDS_RULE}' if needs_rule else ''}.")
        return lines

    def _accounts(self) -> list[str]:
        """Returns a line on mail and one on calendars. They name no account, since a group may be reading."""
        mail, calendars = len(self.accounts.mail), len(self.accounts.calendars)
        links = sum(each.is_link for each in self.accounts.calendars)
        mail_state = f"{mail} connected" if mail else "NOT CONNECTED"
        calendar_state = f"{calendars} connected, {links} of them read-only" if calendars else "NOT CONNECTED"
        return [
            f"This person's mail: {mail_state}. /connect mail adds an account (manual: mail.md).",
            f"This person's calendars: {calendar_state}. /connect calendar adds one.",
            "Those commands and accounts work only in the person's private chat. Never ask for a password.",
        ]

    def _servers(self) -> list[str]:
        if not self.servers:
            return ["Other accounts need an MCP server, and there is none. The owner's /mcp adds one (manual: mcp.md)."]
        if not self.is_for_owner:
            return [f"MCP servers (other accounts): they are the owner's; {NEEDS_RULE}."]
        lines = [
            f"MCP server {each.name}: {SERVER_STATES[each.state].format(name=each.name)}. "
            f"Unless a rule says otherwise, {_when_it_asks(each.server)}."
            for each in self.servers
        ]
        return [*lines, "/permissions for NAME shows exactly what a server asks, with buttons to change that."]

    def _limits(self) -> list[str]:
        """Returns a line for each way in which the owner has narrowed the tools."""
        plugins, permissions, web = self.plugins, self.permissions, self.web
        has_denials = permissions.default_level == "deny" or any(rule.level == "deny" for rule in permissions.rules)
        tools, skills = ", ".join(plugins.disabled_tools), ", ".join(plugins.skills_disabled)
        limits = {
            f"Tools OFF by builtin_tools_disabled in plugins.json: {tools}.": tools,
            "Tools that allowed_tools in plugins.json does not list are OFF.": plugins.allowed_tools is not None,
            f"Skills OFF by skills_disabled in plugins.json: {skills}.": skills,
            "The owner's rules deny some calls; /permissions shows them.": permissions.enabled and has_denials,
            "The owner has limited which sites can be reached, in web.json.": web.allowed_domains
            or web.blocked_domains,
        }
        return [line for line, applies in limits.items() if applies]

    def _others(self) -> list[str]:
        if not self.is_for_owner:
            return [f"The browser, HTTP requests, published pages and other channels: {NEEDS_RULE}."]
        channels = ", ".join(self.channels.secrets) or "NONE. channels.json adds them"
        return [
            f"Web search: {self.web.search}.",
            f"Other channels to send to: {channels}.",
            f"Who is served: {self.access.policy}. /allow lets in a person or a group.",
            "The owner's computers work once paired; /nodes shows and pairs them.",
        ]


def read(caller: Caller) -> Features:
    """Reads the configuration in one round trip."""
    accounts_id = store.document_id(caller.user_id)
    documents = config_table.Snapshot(ACCESS, PLUGINS, PERMISSIONS, WEB, CHANNELS, CHECKS, accounts_id)
    plugins, checks = documents.read(Plugins, PLUGINS), documents.read(ServerChecks, CHECKS)
    return Features(
        caller=caller,
        access=documents.read(Access, ACCESS),
        plugins=plugins,
        permissions=documents.read(Permissions, PERMISSIONS),
        web=documents.read(WebSettings, WEB),
        channels=documents.read(Channels, CHANNELS),
        servers=tuple(ServerState(server, checks.of(server)) for server in plugins.mcps),
        accounts=documents.read(Accounts, accounts_id),
    )


def is_local() -> bool:
    return bool(env_vars.AWS_ENDPOINT.optional())


def can_hear() -> bool:
    """Returns whether voice notes are transcribed."""
    return not is_local() or SPEECH_TO_TEXT.endpoint() is not None


def _when_it_asks(server: McpServer) -> str:
    return CHOICES[server.permission or ("read_freely" if server.trusted else None)]


def _speech() -> list[str]:
    """Returns a line on hearing and one on speaking. AWS's own services do both, but not for a local stack."""
    lines = []
    for what, service, in_aws in (
        ("Hearing voice notes", SPEECH_TO_TEXT, "Amazon Transcribe"),
        ("Speaking", TEXT_TO_SPEECH, "Amazon Polly"),
    ):
        if endpoint := service.endpoint():
            state = f"on, by {endpoint.model} at {'a private address' if endpoint.is_local else endpoint.origin}"
        elif is_local():
            state = f"OFF. {service.url.name} in .env, set to an OpenAI-compatible server, turns it on"
        else:
            state = f"on, by {in_aws}. The parameter {service.parameter}Url chooses another server"
        lines.append(f"{what}: {state} (manual: speech.md).")
    return lines
