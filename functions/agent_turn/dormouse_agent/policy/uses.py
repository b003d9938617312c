"""The uses of the built-in tools that /permissions lists, each with sample calls to put to the policy.

Nothing here says what the policy answers.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

from dormouse.i18n import tr, translatable
from dormouse.tools.spec import Effect, ToolSpec

KNOWN_SITE = "known.invalid"
KNOWN_URL = f"https://{KNOWN_SITE}/"
NEW_URL = "https://new.invalid/"
OTHER_CHAT = 1
UNLISTED = ("request_approval", "mcp_list_resources", "mcp_read_resource")
"""A question for a person is no use of a tool, and resources are listed with their connection."""


@dataclass(frozen=True)
class Use:
    """Something that people have the bot do."""

    label: str
    calls: Mapping[str, Mapping[str, Any]]
    """The arguments of a sample call, by the names or patterns of its tools, separated by spaces."""
    page: str = field(default=KNOWN_URL, kw_only=True)
    """The address that the browser is at."""


USES = (
    Use(translatable("search the web and follow links"), {"web_search": {}, "web_fetch image": {"url": KNOWN_URL}}),
    Use(translatable("open addresses that nobody gave me"), {"web_fetch browser_navigate": {"url": NEW_URL}}),
    Use(translatable("send data to a site"), {"http_request": {"url": KNOWN_URL, "method": "POST"}}),
    Use(
        translatable("use the browser on sites that you named"),
        {"browser_navigate browser_download": {"url": KNOWN_URL}, "browser_*": {}},
    ),
    Use(translatable("click and type on other sites"), {"browser_click browser_fill": {}}, page=NEW_URL),
    Use(translatable("remember"), {"memory_write memory_append todo_write": {}}),
    Use(translatable("delete memory files"), {"memory_forget": {}}),
    Use(translatable("set reminders"), {"reminder_set": {}}),
    Use(
        translatable("set tasks and change reminders"),
        {"reminder_set": {"mode": "task"}, "reminder_update reminder_cancel reminder_run": {}},
    ),
    Use(translatable("give a task tools of its own"), {"reminder_set": {"mode": "task", "tools": ["web_fetch"]}}),
    Use(
        translatable("send things to this chat"),
        {"telegram_send_* telegram_reply_* telegram_create_poll telegram_add_reaction tts render_* forget": {}},
    ),
    Use(translatable("make documents and charts"), {"table_query chart document_create pdf_*": {}}),
    Use(translatable("edit or delete messages"), {"telegram_edit_* telegram_delete_* telegram_stop_poll": {}}),
    Use(
        translatable("write to other chats"),
        {"telegram_send_message": {"chat_id": OTHER_CHAT}, "message_send broadcast_message": {}},
    ),
    Use(translatable("keep lists"), {"list_add list_show list_update": {}}),
    Use(translatable("share lists and pass messages on"), {"list_share tell_person": {}}),
    Use(translatable("read your mail"), {"mail_search mail_read": {}}),
    Use(translatable("sort your mail"), {"mail_update": {}}),
    Use(translatable("save drafts"), {"mail_draft": {}}),
    Use(translatable("send mail"), {"mail_send": {}}),
    Use(translatable("read your calendar"), {"calendar_events calendar_free": {}}),
    Use(translatable("remind you before meetings"), {"calendar_remind": {}}),
    Use(translatable("add events"), {"calendar_create": {}}),
    Use(translatable("change events"), {"calendar_update": {}}),
    Use(translatable("delete events"), {"calendar_delete": {}}),
    Use(translatable("publish pages"), {"canvas": {}}),
    Use(
        translatable("change my instructions and skills"),
        {"instruction_append instruction_rewrite skill_write": {}},
    ),
    Use(translatable("change my settings"), {"gateway": {"action": "set", "name": "search", "value": "default"}}),
    Use(translatable("use your computers"), {"nodes": {"action": "run"}}),
    Use(translatable("use sub-agents"), {"agent_spawn agent_send agent_output agent_status agents_list": {}}),
    Use(
        translatable("read workspace files"),
        {"read_file list_dir glob grep find_symbol analyze_code notebook_read show_diff workspace_*": {}},
    ),
    Use(
        translatable("change workspace files"),
        {"write_file edit_file multi_edit move_file delete_file notebook_edit": {}},
    ),
    Use(translatable("run commands that only read"), {"bash": {"command": "ls"}}),
    Use(translatable("run other commands"), {"bash diagnostics": {}, "git": {"operation": "push"}}),
)
OWN_USE = {
    "browser_reset": translatable("sign the browser out"),
    "settings_set": translatable("change your time zone, language and the like"),
    "agent_stop": translatable("stop sub-agents"),
}
"""The tools that belong to no wider use."""
LOOKING_UP = translatable("look things up in memory, history and files")


@dataclass(frozen=True)
class Sample:
    """One call that stands for a use."""

    use: str
    spec: ToolSpec
    arguments: Mapping[str, Any] = field(default_factory=dict)
    page: str = KNOWN_URL


def samples(tools: Mapping[str, ToolSpec]) -> list[Sample]:
    """Returns calls of all these tools. One that changes something and is in no use is listed under its own name."""
    grouped = [spec for spec in tools.values() if spec.name not in OWN_USE]
    found = [sample for use in USES for sample in _samples_of(use, grouped)]
    placed = {*UNLISTED, *(sample.spec.name for sample in found)}
    rest = [spec for spec in tools.values() if spec.name not in placed]
    reads = [Sample(tr(LOOKING_UP), spec) for spec in rest if spec.effect is Effect.READ_ONLY]
    changes = [spec for spec in rest if spec.effect is not Effect.READ_ONLY]
    return [*reads, *found, *(Sample(tr(OWN_USE.get(spec.name, spec.name)), spec) for spec in changes)]


def _samples_of(use: Use, specs: list[ToolSpec]) -> Iterator[Sample]:
    for spec in specs:
        for names, arguments in use.calls.items():
            if any(fnmatchcase(spec.name, name) for name in names.split()):
                yield Sample(tr(use.label), spec, arguments, use.page)
                break
