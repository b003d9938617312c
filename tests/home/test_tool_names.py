import pytest

from dormouse.tools import tool_names
from dormouse.tools.shipped_tools import SHIPPED_TOOLS
from dormouse_agent import catalogue

OTHER_NAMES = """
    tts StructuredOutput memory_store memory_recall memory_search memory_get memory_append memory_read cron_add schedule
    cron_list cron_update cron_remove cron_run cron_runs get_time WebSearch WebFetch fetch_url browser browser_open
    screenshot Read Write Edit MultiEdit file_read file_write Glob Grep LS list_files list_dir tree search_files LSP
    NotebookRead NotebookEdit Bash PowerShell Monitor shell execute_command execute_script git_operations git_status
    diff_workspace diagnostics tool_list ToolSearch TaskCreate TaskGet TaskList TaskUpdate TodoRead TodoWrite Agent
    SendMessage Task TaskOutput sessions_spawn sessions_send subagents delegate agents_list spawn_worker message_agent
    swarm_status ListMcpResourcesTool ReadMcpResourceTool WaitForMcpServers mcp message_send pushover send_message
    broadcast_message composio gateway config_reload proxy_config
"""


def test_every_name_of_another_assistant_stands_for_ours_and_can_be_written_back():
    for name in OTHER_NAMES.split():
        assert (ours := set(tool_names.resolve(name)))
        assert {again for each in ours for again in tool_names.resolve(each)} == ours


@pytest.mark.parametrize(
    ("name", "tool", "is_covered"),
    [
        ("Bash", "bash", True),
        ("Edit", "multi_edit", True),
        ("memory_store", "memory_append", True),
        ("browser", "browser_eval", True),
        ("mcp__hamroh__memory_read", "memory_read", True),
        ("mcp__git__*", "mcp__git__log", True),
        ("mcp", "mcp__git__log", True),
        ("mcp__git", "mcp__github__log", False),
        ("image", "image_info", False),
    ],
)
def test_what_a_name_covers(name, tool, is_covered):
    assert any(tool_names.covers(each, tool) for each in tool_names.resolve(name, servers=["git"])) == is_covered


def test_our_names_are_those_of_the_catalogue():
    assert set(catalogue.load()) == SHIPPED_TOOLS
