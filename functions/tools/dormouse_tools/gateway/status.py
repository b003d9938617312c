"""Describes the bot's status and settings as text. Nothing here reads a secret."""

from dormouse import __version__, i18n
from dormouse.configuration import preferences
from dormouse.configuration.access import ACCESS, Access
from dormouse.configuration.channels import CHANNELS, Channels
from dormouse.configuration.hooks import HOOKS, Hooks
from dormouse.configuration.plugins import PLUGINS, Plugins
from dormouse.credentials import named_secrets
from dormouse.formats.local_time import zone_label
from dormouse.money import budget, report
from dormouse.money.budget import ALL, BUDGET, Budget
from dormouse.money.prices import dollars
from dormouse.monitoring import queue_depth
from dormouse.policy.rules import PERMISSIONS, Permissions
from dormouse.retention import wording
from dormouse.retention.settings import RETENTION, Retention
from dormouse.runtime import env_vars
from dormouse.sdk import grants
from dormouse.storage import config_table
from dormouse_tools.gateway import config_changes

QUEUES = {"Turns": env_vars.TURNS_QUEUE, "Jobs": env_vars.JOBS_QUEUE, "DeadLetter": env_vars.DEAD_LETTER_QUEUE}
GRANTS = grants.table("spending", "Query") + tuple(
    grants.Grant(("sqs:GetQueueAttributes",), f"${{{name}Queue.Arn}}") for name in QUEUES
)


def version() -> str:
    return f"Dormouse {__version__}, stack {env_vars.STACK()}"


def own_model_note(chat_id: int) -> str:
    """Returns a sentence on the model that a chat has in place of the bot's, or nothing if it has none."""
    bot, chat = preferences.of_chat(chat_id)
    if not chat.chosen_model:
        return ""
    return f"\nThis chat has its own model, {chat.model(bot)}, until the owner sends /model default here."


def status(zone: str | None, chat_id: int) -> str:
    """Describes whether the bot is running, its model, its spending against the caps, and its queues."""
    documents, day = config_table.Snapshot(ACCESS, BUDGET, preferences.GENERAL), budget.today(zone)
    month = report.month(f"{day:%Y-%m}")
    lines = [
        f"{version()}: {'paused' if documents.read(Access, ACCESS).paused_at else 'running'}",
        f"Model: {documents.read(preferences.BotPreferences, preferences.GENERAL).model}{own_model_note(chat_id)}",
    ]
    for cap in documents.read(Budget, BUDGET).caps_of(ALL, day):
        span = "today" if cap.span == "day" else "this month"
        lines.append(f"Spent {span}: {dollars(month.spent(cap))} of {dollars(cap.limit)}")
    for name, url in QUEUES.items():
        lines.append(f"{name} queue: {queue_depth.depth(url())}")
    return "\n".join(lines)


@i18n.language(i18n.ENGLISH)
def all_settings(zone: str | None) -> str:
    """Lists the settings that `gateway` can change, then those that only the owner can."""
    documents = config_table.Snapshot(ACCESS, BUDGET, PLUGINS, PERMISSIONS, CHANNELS, HOOKS, RETENTION)
    access, plugins = documents.read(Access, ACCESS), documents.read(Plugins, PLUGINS)
    permissions, caps = documents.read(Permissions, PERMISSIONS), documents.read(Budget, BUDGET)
    rules = f"{len(permissions.rules)} rules, default {permissions.default_level}" if permissions.enabled else "off"
    fixed = {
        "time zone (/timezone)": zone and zone_label(zone),
        "access (/access)": f"{access.policy}, {len(access.allowed)} allowed, {len(access.denied)} denied",
        "caps (/budget)": f"${caps.usual(ALL, 'day'):g} a day, ${caps.usual(ALL, 'month'):g} a month",
        "what is kept (/retention)": wording.periods(documents.read(Retention, RETENTION)),
        "permissions (permissions.json)": rules,
        "disabled tools (plugins.json)": ", ".join(plugins.disabled_tools),
        "MCP servers (plugins.json)": ", ".join(server.name for server in plugins.mcps if server.enabled),
        "recipients (channels.json)": documents.read(Channels, CHANNELS).summary,
        "events with hooks (hooks.json)": ", ".join(documents.read(Hooks, HOOKS).by_event),
        "names of secrets (/secret)": ", ".join(named_secrets.listed()),
    }
    return "\n".join(
        [
            "action=set changes these:",
            *(f"{name}: {value}" for name, value in config_changes.current().items()),
            "\nOnly the owner changes these, with the command or file named:",
            *(f"{name}: {value or 'none'}" for name, value in fixed.items()),
        ]
    )
