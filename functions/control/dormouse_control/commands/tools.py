"""/tools: turns groups of tools on and off, for every chat."""

from dormouse.configuration.plugins import PLUGINS, Plugins
from dormouse.storage import config_table
from dormouse.tools.tool_names import GROUPS
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError


def tools(request: CommandRequest) -> CommandReply:
    match request.argument.lower().split():
        case []:
            return _overview(config_table.read(Plugins, PLUGINS), "Groups of tools, for every chat:")
        case [group, "on" | "off" as state] if group in GROUPS:

            def switch(old: Plugins) -> Plugins:
                return old.model_copy(update={"tool_groups": old.tool_groups | {group: state == "on"}})

            return _overview(config_table.change(Plugins, PLUGINS, switch), f"From the next turn, {group} is {state}.")
    raise UsageError(f"Send /tools GROUP on, or /tools GROUP off. The groups are {', '.join(GROUPS)}.")


def _overview(plugins: Plugins, heading: str) -> CommandReply:
    lines, rows = [heading, ""], []
    for group, meaning in GROUPS.items():
        now, other = ("on", "off") if plugins.tool_groups.get(group) else ("off", "on")
        lines.append(f"{group} ({now}) – {meaning}")
        rows.append({f"Turn {group} {other}": f"/tools {group} {other}"})
    if plugins.disabled_tools:
        lines += ["", f"plugins.json turns off: {', '.join(plugins.disabled_tools)}"]
    if plugins.allowed_tools is not None:
        lines += ["", f"plugins.json allows only: {', '.join(plugins.allowed_tools)}"]
    return CommandReply("\n".join(lines), tuple(rows))
