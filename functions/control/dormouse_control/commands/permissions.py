"""The owner's standing rules, and the two switches that change how they apply in a chat."""

import re

from dormouse import clock
from dormouse.policy.allowlist import SUMMARY
from dormouse.policy.rules import DAY, PERMISSIONS, Modes, Permissions, modes_id
from dormouse.storage import config_table
from dormouse.text import duration, shorten
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

PAGE = 20
ROW = 4
YOLO_SECONDS = 3600
LEVELS = {"allow": "allow", "require_approval": "ask about", "deny": "deny"}


def permissions(order: CommandRequest) -> CommandReply:
    order.require_private()
    match order.argument.split():
        case []:
            return _rules(config_table.read(Permissions, PERMISSIONS), 0)
        case ["page", page] if re.fullmatch(r"[1-9][0-9]?", page):
            return _rules(config_table.read(Permissions, PERMISSIONS), int(page) - 1)
        case ["revoke", id_]:
            gone = next((rule for rule in config_table.read(Permissions, PERMISSIONS).rules if rule.id == id_), None)

            def without(old: Permissions) -> Permissions:
                return old.model_copy(update={"rules": tuple(rule for rule in old.rules if rule.id != id_)})

            news = f"Revoked: {LEVELS[gone.level]} {gone.reach}." if gone else "That rule is gone already."
            return _rules(config_table.change(Permissions, PERMISSIONS, without), 0, news)
    raise UsageError("Send /permissions to see the rules, each with a button to revoke it.")


def _rules(all_: Permissions, page: int, news: str = "") -> CommandReply:
    shown = list(enumerate(all_.rules, 1))[page * PAGE : (page + 1) * PAGE]
    lines = [f"{n}. {LEVELS[rule.level].capitalize()} {shorten(rule.reach, 150)}" for n, rule in shown]
    default = f"Where no rule applies, I {LEVELS[all_.default_level]} a call"
    default += (
        ", but ask first if it cannot be undone, or if outside text could have prompted it."
        if all_.default_level == "allow"
        else "."
    )
    parts = [news, "\n".join(lines) or "There are no standing rules.", default]
    if not all_.enabled:
        parts[2] = 'permissions.json has "enabled": false, so none of these applies.'
    keys = [(f"Revoke {n}", f"/permissions revoke {rule.id}") for n, rule in shown]
    keys += [("More", f"/permissions page {page + 2}")] * (len(all_.rules) > (page + 1) * PAGE)
    return CommandReply(
        "\n\n".join(filter(None, parts)), tuple(dict(keys[n : n + ROW]) for n in range(0, len(keys), ROW))
    )


def yolo(order: CommandRequest) -> CommandReply | str:
    word = order.argument.lower()
    if not word:
        if (left := config_table.read(Modes, modes_id(order.here.scope)).yolo_until - clock.now()) > 0:
            return CommandReply(f"YOLO is on here for another {duration(left)}.", ({"Turn off": "/yolo off"},))
        choices = {"15 minutes": "/yolo 15m", "1 hour": "/yolo 1h", "8 hours": "/yolo 8h"}
        return CommandReply(
            "YOLO is off. While it is on, I ask nothing, even if a web page prompts a call.", (choices,)
        )
    if word == "off":
        _set(order, yolo_until=0)
        return "YOLO is off. I ask again."
    given = re.fullmatch(r"([0-9]{1,4}) ?(m|min|minutes?|h|hours?)?", word)
    seconds = int(given[1]) * (3600 if (given[2] or "").startswith("h") else 60) if given else 0
    if not 0 < (seconds := YOLO_SECONDS if word == "on" else seconds) <= DAY:
        raise UsageError("Send /yolo on for an hour, /yolo 30m or /yolo 8h (a day at most), or /yolo off.")
    _set(order, yolo_until=order.entry.received + seconds)
    text = f"YOLO is on here for {duration(seconds)}: I ask nothing before your calls. What is denied stays denied."
    return CommandReply(text, ({"Turn off": "/yolo off"},))


def dryrun(order: CommandRequest) -> CommandReply:
    if (word := order.argument.lower()) not in ("", "on", "off"):
        raise UsageError("Send /dryrun on or /dryrun off.")
    modes = _set(order, dry_run=word == "on") if word else config_table.read(Modes, modes_id(order.here.scope))
    if modes.dry_run:
        return CommandReply(
            "Dry run is on here: I read, and only show what I would change.", ({"Turn off": "/dryrun off"},)
        )
    return CommandReply("Dry run is off here.", ({"Turn on": "/dryrun on"},))


def allowlist(order: CommandRequest) -> CommandReply:
    if (word := order.argument.lower()) not in ("", "on", "off"):
        raise UsageError("Send /allowlist on or /allowlist off.")
    modes = _set(order, allowlist=word == "on") if word else config_table.read(Modes, modes_id(order.here.scope))
    if not modes.allowlist:
        return CommandReply("The allowlist is off here: every command asks.", ({"Turn on": "/allowlist on"},))
    text = f"The allowlist is on here. These only read, and ask nothing within the workspace: {SUMMARY}."
    rules = config_table.read(Permissions, PERMISSIONS)
    if rules.enabled and rules.guards_paths:
        text += "\n\nFor now they do ask, since they could read the paths that permissions.json guards."
    return CommandReply(text, ({"Turn off": "/allowlist off"},))


def _set(order: CommandRequest, **fields: float) -> Modes:
    return config_table.change(Modes, modes_id(order.here.scope), lambda old: old.model_copy(update=fields))
