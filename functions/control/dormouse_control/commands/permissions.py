"""/permissions lists and revokes the standing rules. /yolo, /dryrun and /allowlist change how they apply in a chat."""

import re

from dormouse import clock
from dormouse.policy.allowlist import SUMMARY
from dormouse.policy.rules import DAY, PERMISSIONS, Modes, Permissions, modes_id
from dormouse.storage import config_table
from dormouse.text import duration, shorten
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

PAGE_SIZE = 20
BUTTONS_PER_ROW = 4
YOLO_SECONDS = 3600
LEVELS = {"allow": "allow", "require_approval": "ask about", "deny": "deny"}


def permissions(request: CommandRequest) -> CommandReply:
    request.require_private()
    match request.argument.split():
        case []:
            return _list_rules(config_table.read(Permissions, PERMISSIONS), 0)
        case ["page", page] if re.fullmatch(r"[1-9][0-9]?", page):
            return _list_rules(config_table.read(Permissions, PERMISSIONS), int(page) - 1)
        case ["revoke", id_]:
            revoked = next((rule for rule in config_table.read(Permissions, PERMISSIONS).rules if rule.id == id_), None)

            def without(old: Permissions) -> Permissions:
                return old.model_copy(update={"rules": tuple(rule for rule in old.rules if rule.id != id_)})

            heading = f"Revoked: {LEVELS[revoked.level]} {revoked.reach}." if revoked else "That rule is gone already."
            return _list_rules(config_table.change(Permissions, PERMISSIONS, without), 0, heading)
    raise UsageError("Send /permissions to see the rules, each with a button to revoke it.")


def _list_rules(stored: Permissions, page: int, heading: str = "") -> CommandReply:
    shown = list(enumerate(stored.rules, 1))[page * PAGE_SIZE : (page + 1) * PAGE_SIZE]
    lines = [f"{n}. {LEVELS[rule.level].capitalize()} {shorten(rule.reach, 150)}" for n, rule in shown]
    default = f"Where no rule applies, I {LEVELS[stored.default_level]} a call"
    default += (
        ", but ask first if it cannot be undone, or if outside text could have prompted it."
        if stored.default_level == "allow"
        else "."
    )
    parts = [heading, "\n".join(lines) or "There are no standing rules.", default]
    if not stored.enabled:
        parts[2] = 'permissions.json has "enabled": false, so none of these applies.'
    buttons = [(f"Revoke {n}", f"/permissions revoke {rule.id}") for n, rule in shown]
    if len(stored.rules) > (page + 1) * PAGE_SIZE:
        buttons.append(("More", f"/permissions page {page + 2}"))
    return CommandReply(
        "\n\n".join(filter(None, parts)),
        tuple(dict(buttons[n : n + BUTTONS_PER_ROW]) for n in range(0, len(buttons), BUTTONS_PER_ROW)),
    )


def yolo(request: CommandRequest) -> CommandReply | str:
    word = request.argument.lower()
    if not word:
        if (left := _read_modes(request).yolo_until - clock.now()) > 0:
            return CommandReply(f"YOLO is on here for another {duration(left)}.", ({"Turn off": "/yolo off"},))
        choices = {"15 minutes": "/yolo 15m", "1 hour": "/yolo 1h", "8 hours": "/yolo 8h"}
        return CommandReply(
            "YOLO is off. While it is on, I ask nothing, even if a web page prompts a call.", (choices,)
        )
    if word == "off":
        _set_modes(request, yolo_until=0)
        return "YOLO is off. I ask again."
    seconds = YOLO_SECONDS if word == "on" else _parse_seconds(word)
    if not 0 < seconds <= DAY:
        raise UsageError("Send /yolo on for an hour, /yolo 30m or /yolo 8h (a day at most), or /yolo off.")
    _set_modes(request, yolo_until=request.entry.received + seconds)
    text = f"YOLO is on here for {duration(seconds)}: I ask nothing before your calls. What is denied stays denied."
    return CommandReply(text, ({"Turn off": "/yolo off"},))


def _parse_seconds(text: str) -> int:
    """Returns the seconds in a duration such as `30m` or `8h`, or 0 if the text is not a duration."""
    match = re.fullmatch(r"([0-9]{1,4}) ?(m|min|minutes?|h|hours?)?", text)
    if match is None:
        return 0
    unit_seconds = 3600 if (match[2] or "").startswith("h") else 60
    return int(match[1]) * unit_seconds


def dryrun(request: CommandRequest) -> CommandReply:
    if (word := request.argument.lower()) not in ("", "on", "off"):
        raise UsageError("Send /dryrun on or /dryrun off.")
    modes = _set_modes(request, dry_run=word == "on") if word else _read_modes(request)
    if modes.dry_run:
        return CommandReply(
            "Dry run is on here: I read, and only show what I would change.", ({"Turn off": "/dryrun off"},)
        )
    return CommandReply("Dry run is off here.", ({"Turn on": "/dryrun on"},))


def allowlist(request: CommandRequest) -> CommandReply:
    if (word := request.argument.lower()) not in ("", "on", "off"):
        raise UsageError("Send /allowlist on or /allowlist off.")
    modes = _set_modes(request, allowlist=word == "on") if word else _read_modes(request)
    if not modes.allowlist:
        return CommandReply("The allowlist is off here: every command asks.", ({"Turn on": "/allowlist on"},))
    text = f"The allowlist is on here. These only read, and ask nothing within the workspace: {SUMMARY}."
    rules = config_table.read(Permissions, PERMISSIONS)
    if rules.enabled and rules.guards_paths:
        text += "\n\nFor now they do ask, since they could read the paths that permissions.json guards."
    return CommandReply(text, ({"Turn off": "/allowlist off"},))


def _read_modes(request: CommandRequest) -> Modes:
    return config_table.read(Modes, modes_id(request.conversation.scope))


def _set_modes(request: CommandRequest, **fields: float) -> Modes:
    return config_table.change(Modes, modes_id(request.conversation.scope), lambda old: old.model_copy(update=fields))
