"""`plugins.json`: which tools, skills and MCP servers are on."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import Field

from dormouse.configuration.plugins import MAX_SERVERS, PLUGINS, Plugins
from dormouse.library import prompt_content, skills
from dormouse.storage import config_table
from dormouse.tools import tool_names
from dormouse_agent import catalogue
from dormouse_cli.home import mcp_servers, validation
from dormouse_cli.home.document import DocumentPart
from dormouse_cli.home.folder import Folder, HomeError

FILE = "plugins.json"


class PluginsFile(validation.FileModel):
    """The contents of `plugins.json`."""

    tool_groups: dict[str, bool] = Field(default_factory=dict)
    builtin_tools_disabled: list[str] = Field(default_factory=list)
    disallowed_tools: list[str] = Field(default_factory=list)
    allowed_tools: list[str] | None = None
    skills_disabled: list[str] = Field(default_factory=list)
    tool_timeouts: dict[str, Annotated[validation.Whole, Field(ge=1, le=240)]] = Field(default_factory=dict)
    mcps: Annotated[list[mcp_servers.Server], Field(max_length=MAX_SERVERS)] = Field(default_factory=list)


class PluginsPart(DocumentPart[Plugins]):
    """Syncs `plugins.json` with the stored settings, and stores its servers' secrets."""

    file, id, kind = FILE, PLUGINS, Plugins

    def parse(self, given: Any, folder: Folder) -> Plugins:
        file = validation.parse(PluginsFile, FILE, given)
        names = [server.name for server in file.mcps]
        if twice := [index for index, name in enumerate(names) if name in names[:index]]:
            raise HomeError(f'{FILE}: mcps[{twice[0]}].name: an earlier server is named "{names[twice[0]]}" too.')
        _require_known("tool_groups", "group", file.tool_groups, set(tool_names.GROUPS))
        in_folder = {path.split("/")[1] for path in folder.walk("skills") if path.count("/") > 1}
        # A skill that was removed stays disabled, and `push` must accept what `pull` wrote.
        known_skills = {
            *prompt_content.shipped(),
            *in_folder,
            *skills.versions(),
            *config_table.read(Plugins, PLUGINS).skills_disabled,
        }
        _require_known("skills_disabled", "skill", file.skills_disabled, known_skills)

        def tools(key: str, listed: Iterable[str]) -> set[str]:
            return {tool for index, name in enumerate(listed) for tool in resolve(FILE, f"{key}[{index}]", name, names)}

        disabled = tools("builtin_tools_disabled", file.builtin_tools_disabled)
        allowed = tuple(sorted(tools("allowed_tools", file.allowed_tools or ())))
        plugins = Plugins(
            tool_groups={group: True for group, is_on in file.tool_groups.items() if is_on},
            disabled_tools=tuple(sorted(disabled | tools("disallowed_tools", file.disallowed_tools))),
            allowed_tools=None if file.allowed_tools is None else allowed,
            skills_disabled=tuple(sorted(set(file.skills_disabled))),
            timeouts={
                tool: seconds
                for name, seconds in file.tool_timeouts.items()
                for tool in resolve(FILE, "tool_timeouts", name, names)
            },
            mcps=tuple(server.stored for server in file.mcps),
        )
        mcp_servers.values_of(plugins.mcps, folder)
        return plugins

    def dump(self, document: Plugins) -> dict[str, Any]:
        rare = {"allowed_tools": document.allowed_tools, "tool_timeouts": document.timeouts or None}
        return {
            "tool_groups": {group: document.tool_groups.get(group, False) for group in tool_names.GROUPS},
            "builtin_tools_disabled": document.disabled_tools,
            "skills_disabled": document.skills_disabled,
            **{key: value for key, value in rare.items() if value is not None},
            "mcps": [server.model_dump(exclude_defaults=True) for server in document.mcps],
        }

    def finish(self, folder: Folder) -> Iterable[str]:
        plugins = config_table.read(Plugins, PLUGINS)
        yield from mcp_servers.store_values(plugins.mcps, folder)
        yield from mcp_servers.revoke_outdated()
        yield from mcp_servers.list_tools(plugins.mcps)
        for name, seconds in plugins.timeouts.items():
            if (spec := catalogue.load().get(name)) and seconds > spec.timeout:
                yield f"{name} ends after {spec.timeout} s all the same: tool_timeouts can only shorten a call."


def server_names(folder: Folder) -> list[str]:
    """Returns the names of the MCP servers that the bot has, and of those that this folder would give it."""
    documents = [
        config_table.read(Plugins, PLUGINS),
        *(unit.value for unit in PluginsPart().in_folder(folder).values()),
    ]
    return [server.name for document in documents for server in document.mcps]


def resolve(file: str, place: str, name: str, server_names: Iterable[str]) -> tuple[str, ...]:
    """Returns the tools that a name in a file stands for. Raises `HomeError` for an unknown one."""
    try:
        return tool_names.resolve(name, catalogue.load(), list(server_names))
    except tool_names.UnknownToolError as error:
        raise HomeError(f"{file}: {place}: {error}") from None


def _require_known(key: str, kind: str, names: Iterable[str], known: set[str]) -> None:
    if unknown := [name for name in names if name not in known]:
        raise HomeError(f"{FILE}: {key}: {validation.no_such(kind, unknown[0], known)}")
