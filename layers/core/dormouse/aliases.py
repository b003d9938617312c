"""The old import paths and names of `dormouse.*`, which keep working for owners' own tools.

Add a row whenever a module or a name here changes. Our own code uses the new names: mypy knows no others. An old name
must be imported by name: `import *` and `python -m` know only the new ones.
"""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from operator import attrgetter
from types import ModuleType
from typing import Any

MOVED = {
    "access": "configuration.access",
    "api_tokens": "credentials.api_tokens",
    "audit": "monitoring.audit",
    "aws": "runtime.aws",
    "bedrock": "llm.bedrock",
    "bedrock_errors": "llm.bedrock_errors",
    "canvas": "storage.canvas",
    "capacity": "runtime.memory_limits",
    "channels": "configuration.channels",
    "chat_files": "storage.chat_files",
    "claude": "llm.claude",
    "config": "storage.config_table",
    "entry": "messaging.entry",
    "eventloop": "runtime.event_loop",
    "events": "configuration.event_sources",
    "files": "storage.bucket",
    "front_matter": "formats.front_matter",
    "history": "messaging.history",
    "hooks": "configuration.hooks",
    "inbox": "messaging.inbox",
    "inquiries": "monitoring.dashboard_requests",
    "jobs": "messaging.jobs",
    "library.shelf": "library.prompt_content",
    "log_reading": "monitoring.log_reader",
    "mcp.errands": "mcp.management",
    "mcp.states": "mcp.server_status",
    "media_types": "formats.media_types",
    "money.tab": "money.call_usage",
    "network.echoes": "network.reflected_links",
    "network.spelling": "network.setting_parsers",
    "network.stored": "network.rule_store",
    "nodes.wire": "nodes.protocol",
    "owner": "configuration.owner",
    "pictures": "formats.pictures",
    "plugins": "configuration.plugins",
    "preferences": "configuration.preferences",
    "programs": "runtime.subprocesses",
    "queues": "monitoring.queue_depth",
    "reading.docx": "reading.word.docx",
    "reading.docx_lists": "reading.word.docx_lists",
    "reading.xlsx": "reading.sheets.xlsx",
    "reading.confined": "reading.parser_process",
    "reading.kinds": "reading.file_types",
    "redaction": "credentials.redaction",
    "reminders.seeds": "reminders.default_tasks",
    "scopes": "storage.scopes",
    "secrets": "credentials.parameter_store",
    "settings": "runtime.env_vars",
    "side_model": "llm.cheap_model",
    "table": "storage.table",
    "telegram.failures": "telegram.errors",
    "tickets": "credentials.tickets",
    "tool_names": "tools.tool_names",
    "tools.lent": "tools.presigned_urls",
    "tools.runtime": "tools.lambda_handler",
    "troubles": "monitoring.problems",
    "unpacking": "runtime.program_archive",
    "vault": "credentials.named_secrets",
    "words": "formats.search_terms",
    "zones": "formats.time_zones",
}
"""Each old module, and where it is now."""

RENAMED = {
    "agents.tree": {"picture": "describe"},
    "approvals.answering": {"give": "apply_answer"},
    "approvals.store": {"release": "notify_conversation"},
    "approvals.wording": {"reach": "describe_rules", "JOINERS": "approvals.shown_text:JOINERS"},
    "configuration.access": {"Held": "HeldConversations"},
    "configuration.hooks": {"Batch": "EventBatch", "Inquiry": "CommandCheck"},
    "configuration.preferences": {
        "General": "BotPreferences",
        "Person": "PersonPreferences",
        "Chat": "ChatPreferences",
    },
    "credentials.named_secrets": {"Listing": "SecretListing"},
    "credentials.parameter_store": {
        "proves": "verify",
        "reload": "credentials.secret_cache:reload",
        "reloaded_at": "credentials.secret_cache:reloaded_at",
    },
    "library": {"Shelf": "PromptContent", "Listing": "SkillSummary"},
    "library.documents": {"kept": "describe_kept_versions"},
    "library.prompt_content": {"Shelf": "PromptContent", "Listing": "SkillSummary"},
    "mcp.listing": {"Listing": "ToolListing", "full_name": "mcp_tool_name"},
    "mcp.management": {"Errand": "ManagementRequest", "Outcome": "ManagementResponse"},
    "mcp.server_status": {"Check": "ServerCheck", "Checks": "ServerChecks"},
    "memory": {"Place": "MemoryLocation", "reach": "locate_for_call", "Listed": "MemorySummary"},
    "memory.paths": {"Place": "MemoryLocation", "reach": "locate_for_call"},
    "memory.store": {"Listed": "MemorySummary"},
    "messaging.entry": {"Said": "MessageContent", "Line": "HistoryMessage", "Entry": "InboxEntry"},
    "messaging.jobs": {"as_now": "with_current_role"},
    "money.budget": {"Payer.pots": "cap_groups"},
    "money.ledger": {
        "Hold": "Reservation",
        "CappedError": "CapReachedError",
        "is_first": "claim_notice",
        "take_back": "release_notice",
        "Pot": "CapGroup",
        "Reservation.pots": "cap_groups",
    },
    "money.prices": {"Use": "Usage"},
    "money.report": {"Month": "MonthlyReport", "MonthlyReport.pots": "counters"},
    "monitoring.audit": {"kept": "redact_and_shorten"},
    "monitoring.dashboard_requests": {"Inquiry": "DashboardRequest"},
    "monitoring.log_reader": {"Line": "LogLine"},
    "monitoring.problems": {"Letter": "DeadLetter", "Watch": "SweepState", "WATCH": "SWEEP_STATE"},
    "monitoring.queue_depth": {"Depth": "QueueDepth"},
    "network.reflected_links": {"without_echoes": "without_reflected"},
    "network.rules": {"Web": "WebSettings", "Rules": "NetworkRules"},
    "nodes.protocol": {
        "Order": "NodeCommand",
        "Answer": "NodeResult",
        "Job": "NodeJob",
        "Bell": "QueuePoll",
        "Briefing": "CheckInResponse",
        "Paired": "PairingResponse",
    },
    "nodes.registry": {"BELL_SECONDS": "QUEUE_POLL_SECONDS", "note_silence": "mark_offline"},
    "policy.allowlist": {"SUMMARY": "retired_names:ALLOWLIST_SUMMARY"},
    "policy.commands": {"suspects": "possible_commands", "prefix_of": "retired_names:command_prefix"},
    "reading.paging": {"way_on": "continuation_hint", "chosen": "parse_ranges", "written": "format_ranges"},
    "reading.pdf": {
        name: f"reading.pdf.pdf:{name}"
        for name in ("GARBLED", "LITTLE_TEXT", "LONGEST_SIDE", "MANY_SHAPES", "MAX_PICTURES", "read")
    },
    "reading.plain_text": {
        "MARKED": "retired_names:MARKED_ENCODINGS",
        "UNSURE": "retired_names:UNSURE_CONFIDENCE",
        "WESTERN": "retired_names:WESTERN_ENCODING",
    },
    "reading.word.docx": {
        "MAX_PART_BYTES": "reading.zip_files:MAX_PART_BYTES",
        "SIGNS": "reading.word.docx_runs:SIGNS",
    },
    "reading.word.docx_lists": {"ROMAN": "reading.rich_text.list_labels:ROMAN"},
    "reminders.changes": {"Order": "ScheduleRequest", "follow": "move_to_zone", "armed": "request_schedule_update"},
    "reminders.default_tasks": {
        "Seed": "DefaultTask",
        "Seeds": "DefaultTasks",
        "SEEDS": "DEFAULT_TASKS",
        "MAX_SEEDS": "MAX_DEFAULT_TASKS",
    },
    "reminders.record": {"Reminder.seed": "default_task_name"},
    "reminders.times": {"moment": "to_timestamp", "checked": "normalise_cron", "written": "format_time"},
    "runtime.subprocesses": {"Ended": "ProcessResult"},
    "storage.config_table": {"Bot": "BotIdentity"},
    "tools.declaration": {"MAX_PROBLEMS": "tools.definition:MAX_PROBLEMS"},
    "tools.handover": {
        "Part": "DiskArchive",
        "Shelved": "DiskAccess",
        "Change": "DiskChange",
        "Live": "LiveOutput",
        "Document": "ObjectAccess",
    },
    "tools.tool_names": {"OURS": "SHIPPED_TOOLS"},
}
"""For each module as it is called now, its old names and their new ones.

`CLASS.NAME` is an old member of a class, and `MODULE:NAME` a new name in another module.
"""


class AliasFinder:
    """The import hook that serves both tables. It imports nothing until an old name is used."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        if package != "dormouse":
            return None
        if module in MOVED:
            return ModuleSpec(name, _MovedLoader(name, ""))
        if module in RENAMED and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _RenamedLoader(name, spec.origin)
            return spec
        return None


class _MovedLoader(SourceFileLoader):
    """Makes an old path a second name of the module itself, so that both share its state."""

    def exec_module(self, module: ModuleType) -> None:
        moved = sys.modules[self.name] = import_module(f"dormouse.{MOVED[self.name.removeprefix('dormouse.')]}")
        # A thread that waited for this import is handed the placeholder.
        vars(module)["__getattr__"] = partial(getattr, moved)


class _RenamedLoader(SourceFileLoader):
    """Loads a module as usual, and has it answer to its old names too."""

    def exec_module(self, module: ModuleType) -> None:
        renamed = RENAMED[self.name.removeprefix("dormouse.")]

        def by_old_name(name: str) -> Any:
            if name not in renamed:
                raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
            home, _, new_name = renamed[name].rpartition(":")
            return getattr(import_module(f"dormouse.{home}") if home else module, new_name)

        super().exec_module(module)
        vars(module)["__getattr__"] = by_old_name
        for old, new in renamed.items():
            if "." in old:
                class_name, member = old.split(".")
                setattr(getattr(module, class_name), member, property(attrgetter(new)))
