"""/yolo, /dryrun and /allowlist: change how the rules apply in a chat."""

import re

from dormouse import clock
from dormouse.i18n import tr
from dormouse.i18n.times import duration
from dormouse.policy import allowlist as reading_commands
from dormouse.policy.rules import DAY, PERMISSIONS, Modes, Permissions, modes_id
from dormouse.storage import config_table
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

YOLO_SECONDS = 3600


def yolo(request: CommandRequest) -> CommandReply | str:
    word = request.argument.lower()
    if not word:
        if (left := _read_modes(request).yolo_until - clock.now()) > 0:
            return CommandReply(
                tr("YOLO is on here for another {time}.", time=duration(left)), ({tr("Turn off"): "/yolo off"},)
            )
        choices = {tr("15 minutes"): "/yolo 15m", tr("1 hour"): "/yolo 1h", tr("8 hours"): "/yolo 8h"}
        return CommandReply(
            tr("YOLO is off. While it is on, I ask almost nothing, even if a web page prompts a call."), (choices,)
        )
    if word == "off":
        _set_modes(request, yolo_until=0)
        return tr("YOLO is off. I ask again.")
    seconds = YOLO_SECONDS if word == "on" else _parse_seconds(word)
    if not 0 < seconds <= DAY:
        raise UsageError(tr("Send /yolo on for an hour, /yolo 30m or /yolo 8h (a day at most), or /yolo off."))
    _set_modes(request, yolo_until=request.entry.received + seconds)
    text = tr(
        "YOLO is on here for {time}: I make your calls without asking, except those that always ask, "
        "such as sending mail. What is denied stays denied.",
        time=duration(seconds),
    )
    return CommandReply(text, ({tr("Turn off"): "/yolo off"},))


def _parse_seconds(text: str) -> int:
    """Returns the seconds in a duration such as `30m` or `8h`, or 0 if the text is not a duration."""
    match = re.fullmatch(r"([0-9]{1,4}) ?(m|min|minutes?|h|hours?)?", text)
    if match is None:
        return 0
    unit_seconds = 3600 if (match[2] or "").startswith("h") else 60
    return int(match[1]) * unit_seconds


def dryrun(request: CommandRequest) -> CommandReply:
    if (word := request.argument.lower()) not in ("", "on", "off"):
        raise UsageError(tr("Send /dryrun on or /dryrun off."))
    modes = _set_modes(request, dry_run=word == "on") if word else _read_modes(request)
    if modes.dry_run:
        return CommandReply(
            tr("Dry run is on here: I read, and only show what I would change."), ({tr("Turn off"): "/dryrun off"},)
        )
    return CommandReply(tr("Dry run is off here."), ({tr("Turn on"): "/dryrun on"},))


def allowlist(request: CommandRequest) -> CommandReply:
    if (word := request.argument.lower()) not in ("", "on", "off"):
        raise UsageError(tr("Send /allowlist on or /allowlist off."))
    modes = _set_modes(request, allowlist=word == "on") if word else _read_modes(request)
    if not modes.allowlist:
        return CommandReply(tr("The allowlist is off here: every command asks."), ({tr("Turn on"): "/allowlist on"},))
    text = tr(
        "The allowlist is on here. These only read, and ask nothing within the workspace: {commands}; find, rg, sort "
        "and uniq without the options that write or run something; sed -n 1,20p; git {git} and branch; python and "
        "node --version.",
        commands=", ".join(reading_commands.ALWAYS),
        git=", ".join(reading_commands.GIT),
    )
    rules = config_table.read(Permissions, PERMISSIONS)
    if rules.enabled and rules.guards_paths:
        text += "\n\n" + tr("For now they do ask, since they could read the paths that permissions.json guards.")
    return CommandReply(text, ({tr("Turn off"): "/allowlist off"},))


def _read_modes(request: CommandRequest) -> Modes:
    return config_table.read(Modes, modes_id(request.conversation.scope))


def _set_modes(request: CommandRequest, **fields: float) -> Modes:
    return config_table.change(Modes, modes_id(request.conversation.scope), lambda old: old.model_copy(update=fields))
