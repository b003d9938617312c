"""Plans the MCP servers. Every value that could be a secret becomes a `${VAR}`, which the owner is asked to set."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from typing import Any

from pydantic import ValidationError

from dormouse.configuration.plugins import MAX_SERVER_NAME, MAX_SERVERS, PLUGINS, VARIABLE, McpServer, Plugins
from dormouse.credentials.redaction import redact
from dormouse.policy import links
from dormouse.storage import config_table
from dormouse_cli.home.mcp_servers import Server
from dormouse_cli.moving.found import Kind
from dormouse_cli.moving.planning.steps import Planner, Step, left
from dormouse_cli.moving.reading import values
from dormouse_cli.moving.reading.values import SECRET_NAME

KIND: Kind = "MCP servers"
PROGRAMS = ("npx", "npm", "uvx", "uv")
SECRET_FLAGS = ("-k", "-p", "-P", "-H", "--header", "-e", "--env")
PLAIN_VALUE = re.compile(
    r"(?i)|true|false|[0-9]{1,5}|debug|info|warn|warning|error|production|stdio|(application|text)/[\w/, +-]+"
)
RANDOM = re.compile(r"(?=[\w=+-]*[0-9])(?=[\w=+-]*[A-Za-z])[\w=+-]{20,}")
ASSIGNED = re.compile(r"(?i)(password|pwd|secret|token|key) ?[=:]")
LOCAL_PATH = re.compile(r"(^|=)(/|~|\./|[A-Za-z]:\\)")
LOCAL_HOST = re.compile(
    r"localhost|127\.|10\.|192\.168\.|169\.254\.|172\.(1[6-9]|2[0-9]|3[01])\.|\[|::1|0\.0\.0\.0|.*\.(local|internal)$"
)


@dataclass
class _Placeholders:
    """Replaces the values of one server that could be secrets."""

    prefix: str
    secrets: list[str]
    names: list[str] = field(default_factory=list)

    def new(self, hint: str) -> str:
        """Returns a reference that begins with the server's name, so that no two servers are given one value."""
        whole = hint if hint.upper().startswith(f"{self.prefix.upper()}_") else f"{self.prefix}_{hint}"
        name = re.sub(r"[^A-Z0-9]+", "_", whole.upper()).strip("_")[:55]
        name = name if name[:1].isalpha() else f"MCP_{name}"
        self.names.append(name)
        return f"${{{name}{f'_{self.names.count(name)}' if self.names.count(name) > 1 else ''}}}"

    def value(self, name: str, text: str) -> str:
        """Returns a variable's or a header's value. Only references and a few plain words are kept."""
        scheme, rest = re.findall(r"(?is)^((?:bearer|basic|token) )?(.*)", text)[0]
        if VARIABLE.fullmatch(rest) or (PLAIN_VALUE.fullmatch(text) and not SECRET_NAME.search(name)):
            return text
        return str(scheme) + self.new("TOKEN" if scheme else name)

    def url(self, url: str) -> str:
        origin, path, query = re.findall(r"(?s)^([^:/?#]*://[^/?#]*|)([^?#]*)\??([^#]*)", url)[0]
        if "@" in origin or not origin:
            return url if VARIABLE.fullmatch(url) else self.new("URL")
        path = "/".join(
            self.new("KEY") if self._is_secret(part) or self._is_secret(part.replace(".", "")) else part
            for part in path.split("/")
        )
        pairs = [each.partition("=") for each in query.split("&") if each]
        query = "&".join(f"{key}={self.value(key, text)}" if mark else self.new("KEY") for key, mark, text in pairs)
        return f"{origin}{path}?{query}" if query else origin + path

    def arguments(self, given: list[str]) -> list[str]:
        kept = []
        for place, (before, each) in enumerate(zip(["", *given], given, strict=False)):
            name, mark, text = re.findall(r"(?s)^(?:([\w-]+)(=|: ?(?!//)))?(.*)", each)[0]
            is_package = before == "-p" and not any(word[:1] != "-" for word in given[:place])  # As in `npx -p NAME`.
            follows_flag = not is_package and before.startswith("-") and "=" not in before and not each.startswith("-")
            is_named = SECRET_NAME.search(name) or (
                follows_flag and (SECRET_NAME.search(before) or before in SECRET_FLAGS)
            )
            if "://" in text and not is_named:
                text = self.url(text)
            elif is_named or self._is_secret(text):
                text = self.value(name or (before if follows_flag else "key"), text)
            kept.append(f"{name}{mark}{text}")
        return kept

    def _is_secret(self, text: str) -> bool:
        is_words = bool(re.fullmatch(r"[a-z]+[0-9]{0,3}([-_]([a-z]+[0-9]{0,3}|[0-9]{1,4}))+", text))
        return (
            (bool(RANDOM.fullmatch(text)) and not is_words)
            or bool(ASSIGNED.search(text))
            or redact(text) != text
            or any(each in text for each in self.secrets)
        )


def plan(planner: Planner) -> Iterator[Step]:
    stored = {each.name: each for each in config_table.read(Plugins, PLUGINS).mcps}
    brought = []
    for given_name, entry in planner.found.servers.items():
        name = "-".join(re.findall(r"[A-Za-z0-9]+(?:_[A-Za-z0-9]+)*", given_name))[:MAX_SERVER_NAME].rstrip("-_")
        try:
            server, notes = _server(name, entry, planner.secrets)
        except ValidationError as error:
            problem = error.errors()[0]
            yield left(KIND, given_name, f"Its settings are not valid: {problem['msg'].removeprefix('Value error, ')}.")
            continue
        if step := planner.earlier(KIND, given_name, name, server.version):
            yield step
        elif name in stored and stored[name].version != server.version:
            yield left(KIND, given_name, "The bot has another server of that name, which stays.")
        elif name not in stored and len(stored) >= MAX_SERVERS:
            yield left(KIND, given_name, f"The bot holds {MAX_SERVERS} servers at most.")
        else:
            step = planner.bring(
                KIND,
                given_name,
                name,
                server.version,
                ([f"It is called {name} here."] if name != given_name else []) + notes,
            )
            step.detail, step.apply, stored[name] = "on" if server.enabled else "off", partial(_add, server), server
            brought.append(server)
            yield step
    planner.advice += _advice([each for each in brought if each.enabled])


def _server(name: str, entry: dict[str, Any], secrets: list[str]) -> tuple[McpServer, list[str]]:
    hidden, url = _Placeholders(name, secrets), values.text(entry, "url") or values.text(entry, "baseUrl")
    transport = values.text(entry, "transport") or values.text(entry, "type")
    fields: dict[str, Any]
    if url:
        headers = {key: hidden.value(key, values.text(each)) for key, each in values.mapping(entry, "headers").items()}
        is_sse = transport == "sse" or (not transport and url.partition("?")[0].rstrip("/").endswith("/sse"))
        fields = {"type": "sse" if is_sse else "http", "url": hidden.url(url), "headers": headers}
        is_local = bool(LOCAL_HOST.match(links.host_of(url) or ""))
    else:
        line = values.text(entry, "command").split()
        assigned = dict(each.split("=", 1) for each in takewhile(lambda word: "=" in word, line))
        program, *words = line[len(assigned) :] or [""]
        given = [*words, *(map(values.text, entry["args"]) if isinstance(entry.get("args"), list) else ())]
        env = {
            key: hidden.value(key, values.text(each)) for key, each in (assigned | values.mapping(entry, "env")).items()
        }
        known = re.split(r"[/\\]", program)[-1].removesuffix(".cmd")
        fields = {"command": known if known in PROGRAMS else program, "args": hidden.arguments(given), "env": env}
        is_local = known not in PROGRAMS or any(map(LOCAL_PATH.search, given))
    was_on = entry.get("enabled") is not False and entry.get("disabled") is not True
    only = [f"mcp__{name}__{values.text(each)}" for each in values.listing(entry, "tools", "include")]
    tools = list(map(values.text, values.listing(entry, "allowed_tools"))) or only or [f"mcp__{name}"]
    excludes = bool(values.listing(entry, "tools", "exclude"))
    is_on = was_on and not (is_local or excludes)
    server = Server.model_validate({"name": name, "allowed_tools": tools, "enabled": is_on, **fields}).stored
    notes = [
        "It needs a program, a file or an address of the old computer, so it is off." if was_on and is_local else "",
        "It had tools excluded, so it is off until you list the allowed ones in plugins.json."
        if was_on and excludes
        else "",
        f"Set {', '.join(server.variables)}: no value is taken from the configuration." if server.variables else "",
    ]
    return server, list(filter(None, notes))


def _add(server: McpServer) -> None:
    def edit(old: Plugins) -> Plugins:
        return old if old.server(server.name) else old.model_copy(update={"mcps": (*old.mcps, server)})

    config_table.change(Plugins, PLUGINS, edit)


def _advice(servers: list[McpServer]) -> Iterator[str]:
    for server in servers:
        origin = re.match(r"https?://[^/?#$]+(?=[/?#]|$)", server.url or "")
        if origin and (host := links.host_of(origin[0])):
            yield from (f"For {server.name}, send /secret set {name} {host}" for name in server.variables)
        elif server.variables:
            names = ", ".join(server.variables)
            yield f"For {server.name}: `dormouse pull home`, write {names} in home/.env, and `dormouse push home`."
    if servers:
        yield "Send /mcp refresh to connect the MCP servers. One that has you sign in needs /connect NAME."
