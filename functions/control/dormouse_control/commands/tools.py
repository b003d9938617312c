"""/tools: turns groups of tools on and off, for every chat."""

from dormouse.configuration.plugins import PLUGINS, Plugins
from dormouse.i18n import tr
from dormouse.storage import config_table
from dormouse.tools.tool_names import GROUPS
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError


def tools(request: CommandRequest) -> CommandReply:
    match request.argument.lower().split():
        case []:
            return _overview(config_table.read(Plugins, PLUGINS), tr("Groups of tools, for every chat:"))
        case [group, "on" | "off" as state] if group in GROUPS:

            def switch(old: Plugins) -> Plugins:
                return old.model_copy(update={"tool_groups": old.tool_groups | {group: state == "on"}})

            if state == "on":
                heading = tr("From the next turn, {group} is on.", group=group)
            else:
                heading = tr("From the next turn, {group} is off.", group=group)
            return _overview(config_table.change(Plugins, PLUGINS, switch), heading)
    raise UsageError(
        tr("Send /tools GROUP on, or /tools GROUP off. The groups are {groups}.", groups=", ".join(GROUPS))
    )


def _overview(plugins: Plugins, heading: str) -> CommandReply:
    lines, rows = [heading, ""], []
    for group, meaning in GROUPS.items():
        if plugins.tool_groups.get(group):
            lines.append(tr("{group} (on) – {meaning}", group=group, meaning=tr(meaning)))
            rows.append({tr("Turn {group} off", group=group): f"/tools {group} off"})
        else:
            lines.append(tr("{group} (off) – {meaning}", group=group, meaning=tr(meaning)))
            rows.append({tr("Turn {group} on", group=group): f"/tools {group} on"})
    if plugins.disabled_tools:
        lines += ["", tr("plugins.json turns off: {tools}", tools=", ".join(plugins.disabled_tools))]
    if plugins.allowed_tools is not None:
        lines += ["", tr("plugins.json allows only: {tools}", tools=", ".join(plugins.allowed_tools))]
    return CommandReply("\n".join(lines), tuple(rows))
