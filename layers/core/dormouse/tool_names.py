"""The names by which configuration may speak of a tool: ours, other assistants', and those of MCP servers."""

from collections.abc import Collection
from difflib import get_close_matches
from fnmatch import fnmatchcase

MCP = "mcp"
"""As a resolved name, every tool of every MCP server."""
HAMROH = "mcp__hamroh__"
PRESETS = ("composio",)
"""Servers that another assistant has as a tool, and that can therefore be named before they are set up."""

GROUPS = {
    "bash": "run shell commands, git and a project's checks",
    "code": "read, search and edit files in a workspace",
    "subagents": "hand tasks to other agents",
}


def _family(prefix: str, names: str) -> tuple[str, ...]:
    return tuple(prefix + name for name in names.split())


BROWSER = _family(
    "browser_",
    "navigate back reload reset click fill press_key select_option scroll get_text get_html get_attribute list "
    "wait_for screenshot download snapshot act eval",
)

OURS = frozenset(
    (
        *_family("telegram_", "send_message reply_to_message edit_message delete_message add_reaction create_poll"),
        *_family("telegram_", "stop_poll read_attachment send_photo send_memory_document send_document"),
        *_family("memory_", "list search read write append forget"),
        *_family("instruction_", "read append rewrite"),
        *_family("skill_", "list read write"),
        *_family("reminder_", "set list update cancel run runs"),
        *_family("agent_", "spawn send status output stop"),
        *_family("mcp_", "list_resources read_resource status"),
        *BROWSER,
        *_family("", "tts image image_info stay_silent database_query database_get_recent_messages history_search"),
        *_family("", "time_now calculate web_search web_fetch http_request render_html render_latex canvas"),
        *_family("", "read_file write_file edit_file multi_edit delete_file move_file list_dir glob grep"),
        *_family("", "find_symbol analyze_code show_diff notebook_read notebook_edit bash git diagnostics"),
        *_family("workspace_", "import export"),
        *_family("", "tool_list tool_search think todo_write todo_read request_approval check_approval_status"),
        *_family("", "result_read agents_list sessions_list sessions_history session_status"),
        *_family("", "message_send broadcast_message nodes gateway"),
    )
)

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
NARROWER = ("git_status", "diff_workspace", "LSP", "config_reload", "proxy_config", "pushover")
"""These can do less than the tools that they stand for, so allowing one must not allow those."""


class UnknownToolError(ValueError):
    pass


def resolve(name: str, catalogue: Collection[str] = (), servers: Collection[str] = ()) -> tuple[str, ...]:
    """What `name` stands for: our tools, or MCP names. Test a tool against the result with `covers`."""
    plain = name.removeprefix(HAMROH)
    if plain in OURS or plain in catalogue:
        return (plain,)
    if plain in FOREIGN:
        return FOREIGN[plain]
    whole = [f"{MCP}__{server}" for server in dict.fromkeys([*servers, *PRESETS])]
    if any(covers(server, name) for server in whole):
        return (name.removesuffix("*").removesuffix("__"),) if name.endswith("__*") else (name,)
    ours = sorted({*OURS, *catalogue, *whole})
    spellings = {each.lower(): each for each in (*FOREIGN, *ours)}
    close = get_close_matches(plain.lower()[:100], spellings, 1)
    raise UnknownToolError(
        f'there is no tool "{name[:100]}".'
        + (f' Did you mean "{spellings[close[0]]}"?' if close else "")
        + f" The tools are: {', '.join(ours)}. Other assistants' names: {', '.join(sorted(FOREIGN))}."
    )


def covers(resolved: str, tool: str) -> bool:
    """A server's name covers all its tools, and a name may be a pattern."""
    family, *rest = resolved.split("__")
    is_server = family == MCP and len(rest) <= 1
    return tool == resolved or fnmatchcase(tool, resolved) or (is_server and tool.startswith(f"{resolved}__"))
