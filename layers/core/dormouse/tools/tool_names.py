"""Resolves the tool names that configuration may use: Dormouse's own, other assistants', and those of MCP servers."""

from collections.abc import Collection
from difflib import get_close_matches
from fnmatch import fnmatchcase

from dormouse.i18n import translatable
from dormouse.tools.shipped_tools import NEWER_TOOLS, SHIPPED_TOOLS

MCP = "mcp"
"""The prefix of MCP tools' names. As a resolved name, it stands for every tool of every MCP server."""
HAMROH_REMINDER = "<THIS IS A REMINDER>"
"""The first line of a reminder in hamroh, where each one runs the model."""
BUILT_IN = "dormouse_"
"""The prefix that one of `NEWER_TOOLS` takes when an owner's or an MCP server's tool has its name."""
HAMROH = "mcp__hamroh__"
PRESETS = ("composio",)
"""Servers that another assistant has as a tool, and that can therefore be named before they are set up."""

GROUPS = {
    "bash": translatable("run shell commands, git and a project's checks"),
    "code": translatable("read, search and edit files in a workspace"),
    "subagents": translatable("hand tasks to other agents"),
}

BROWSER = tuple(sorted(name for name in SHIPPED_TOOLS if name.startswith("browser_")))

_STANDS_FOR = {
    "stay_silent": "StructuredOutput",
    "memory_write": "memory_store",
    "memory_append": "memory_store",
    "memory_search": "memory_recall",
    "memory_read": "memory_get",
    "reminder_set": "cron_add schedule",
    "reminder_list": "cron_list",
    "reminder_update": "cron_update",
    "reminder_cancel": "cron_remove",
    "reminder_run": "cron_run",
    "reminder_runs": "cron_runs",
    "time_now": "get_time",
    "web_search": "WebSearch",
    "web_fetch": "WebFetch fetch_url",
    "http_request": "fetch_url",
    **dict.fromkeys(BROWSER, "browser"),
    "browser_navigate": "browser browser_open",
    "browser_screenshot": "browser screenshot",
    "read_file": "Read file_read",
    "write_file": "Write file_write",
    "edit_file": "Edit",
    "multi_edit": "Edit MultiEdit",
    "list_dir": "LS list_files tree",
    "glob": "Glob search_files",
    "grep": "Grep",
    "find_symbol": "LSP",
    "analyze_code": "LSP",
    "diagnostics": "LSP",
    "notebook_read": "NotebookRead",
    "notebook_edit": "NotebookEdit",
    "bash": "Bash PowerShell Monitor shell execute_command execute_script",
    "git": "git_operations git_status diff_workspace",
    "tool_search": "ToolSearch",
    "todo_write": "TodoWrite TaskCreate TaskUpdate",
    "todo_read": "TodoRead TaskGet TaskList",
    "agent_spawn": "Agent Task sessions_spawn delegate spawn_worker",
    "agent_send": "SendMessage sessions_send subagents message_agent",
    "agent_status": "subagents swarm_status",
    "agent_output": "TaskOutput",
    "agent_stop": "subagents",
    "mcp_list_resources": "ListMcpResourcesTool mcp",
    "mcp_read_resource": "ReadMcpResourceTool mcp",
    "mcp_status": "WaitForMcpServers mcp",
    MCP: "mcp",
    "mcp__composio": "composio",
    "message_send": "pushover send_message",
    "gateway": "config_reload proxy_config",
}
FOREIGN = {
    foreign: tuple(ours for ours, names in _STANDS_FOR.items() if foreign in names.split())
    for foreign in " ".join(_STANDS_FOR.values()).split()
}
"""The tools that each name of another assistant stands for."""
NARROWER = ("git_status", "diff_workspace", "LSP", "config_reload", "proxy_config", "pushover")
"""The foreign names that can do less than the tools that they stand for, so allowing one must not allow those."""


class UnknownToolError(ValueError):
    """A name stands for no tool. The message lists the names that do."""


def resolve(name: str, catalogue: Collection[str] = (), servers: Collection[str] = ()) -> tuple[str, ...]:
    """Returns what `name` stands for: our tools, or MCP names. Test a tool against the result with `covers`."""
    plain = name.removeprefix(HAMROH)
    if plain in SHIPPED_TOOLS or plain in catalogue or plain.removeprefix(BUILT_IN) in NEWER_TOOLS:
        return (plain,)
    if plain in FOREIGN:
        return FOREIGN[plain]
    whole = [f"{MCP}__{server}" for server in dict.fromkeys([*servers, *PRESETS])]
    if any(covers(server, name) for server in whole):
        return (name.removesuffix("*").removesuffix("__"),) if name.endswith("__*") else (name,)
    ours = sorted({*SHIPPED_TOOLS, *catalogue, *whole})
    spellings = {each.lower(): each for each in (*FOREIGN, *ours)}
    close = get_close_matches(plain.lower()[:100], spellings, 1)
    raise UnknownToolError(
        f'there is no tool "{name[:100]}".'
        + (f' Did you mean "{spellings[close[0]]}"?' if close else "")
        + f" The tools are: {', '.join(ours)}. Other assistants' names: {', '.join(sorted(FOREIGN))}."
    )


def mcp_tool_name(server: str, tool: str) -> str:
    return f"{MCP}__{server}__{tool}"


def covers(resolved: str, tool: str) -> bool:
    """Returns whether a resolved name covers a tool.

    A server's name covers all its tools, and a name may be a pattern.
    """
    family, *rest = resolved.split("__")
    is_server = family == MCP and len(rest) <= 1
    return tool == resolved or fnmatchcase(tool, resolved) or (is_server and tool.startswith(f"{resolved}__"))
