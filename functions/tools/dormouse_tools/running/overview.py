"""How the bot is doing and how it is set up, in words. Nothing here reads a secret."""

from dormouse import __version__, config, preferences, queues, settings, vault
from dormouse.access import ACCESS, Access
from dormouse.channels import CHANNELS, Channels
from dormouse.hooks import HOOKS, Hooks
from dormouse.money import budget, report
from dormouse.money.budget import ALL, BUDGET, Budget
from dormouse.money.prices import dollars
from dormouse.plugins import PLUGINS, Plugins
from dormouse.policy.rules import PERMISSIONS, Permissions
from dormouse.tools import grants
from dormouse_tools.running import changes

QUEUES = {"Turns": settings.TURNS_QUEUE, "Jobs": settings.JOBS_QUEUE, "DeadLetter": settings.DEAD_LETTER_QUEUE}
GRANTS = grants.table("spending", "Query") + tuple(
    grants.Grant(("sqs:GetQueueAttributes",), f"${{{name}Queue.Arn}}") for name in QUEUES
)


def version() -> str:
    return f"Dormouse {__version__}, stack {settings.STACK()}"


def status(zone: str | None) -> str:
    documents, day = config.Snapshot(ACCESS, BUDGET, preferences.GENERAL), budget.today(zone)
    month = report.month(f"{day:%Y-%m}")
    lines = [
        f"{version()}: {'paused' if documents.read(Access, ACCESS).paused_at else 'running'}",
        f"Model: {documents.read(preferences.General, preferences.GENERAL).model}",
    ]
    for cap in documents.read(Budget, BUDGET).caps_of(ALL, day):
        span = "today" if cap.span == "day" else "this month"
        lines.append(f"Spent {span}: {dollars(month.spent(cap))} of {dollars(cap.limit)}")
    for name, url in QUEUES.items():
        lines.append(f"{name} queue: {queues.depth(url())}")
    return "\n".join(lines)


def all_settings(zone: str | None) -> str:
    documents = config.Snapshot(ACCESS, BUDGET, PLUGINS, PERMISSIONS, CHANNELS, HOOKS)
    access, plugins = documents.read(Access, ACCESS), documents.read(Plugins, PLUGINS)
    permissions, caps = documents.read(Permissions, PERMISSIONS), documents.read(Budget, BUDGET)
    rules = f"{len(permissions.rules)} rules, default {permissions.default_level}" if permissions.enabled else "off"
    fixed = {
        "time zone (/timezone)": zone,
        "access (/access)": f"{access.policy}, {len(access.allowed)} allowed, {len(access.denied)} denied",
        "caps (/budget)": f"${caps.usual(ALL, 'day'):g} a day, ${caps.usual(ALL, 'month'):g} a month",
        "permissions (permissions.json)": rules,
        "disabled tools (plugins.json)": ", ".join(plugins.disabled_tools),
        "MCP servers (plugins.json)": ", ".join(server.name for server in plugins.mcps if server.enabled),
        "recipients (channels.json)": documents.read(Channels, CHANNELS).summary,
        "events with hooks (hooks.json)": ", ".join(documents.read(Hooks, HOOKS).by_event),
        "names of secrets (/secret)": ", ".join(vault.listed()),
    }
    return "\n".join(
        [
            "action=set changes these:",
            *(f"{name}: {value}" for name, value in changes.current().items()),
            "\nOnly the owner changes these, with the command or file named:",
            *(f"{name}: {value or 'none'}" for name, value in fixed.items()),
        ]
    )
