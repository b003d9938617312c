"""The command handlers, one module for each subject. A handler is found by its name: `help` handles /help."""

import inspect
import pkgutil
from dataclasses import replace
from importlib import import_module

from dormouse.identity import Role
from dormouse.messaging.entry import InboxEntry
from dormouse.telegram.menu import COMMANDS, FOR_OWNER, parse_command
from dormouse_control import joining
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError
from dormouse_control.commands import claim

HANDLERS = {
    name: handler
    for module in (import_module(info.name) for info in pkgutil.iter_modules(__path__, f"{__name__}."))
    for name, handler in vars(module).items()
    if name in COMMANDS and inspect.isfunction(handler) and handler.__module__ == module.__name__
}
PLAIN = frozenset(
    {"allowlist", "dryrun", "help", "keepwarm", "language", "listen", "model", "new", "pause", "policy"}
    | {"quiet", "resume", "rich", "start", "think", "timezone", "tools", "verbose", "yolo"}
)
"""The commands whose replies hold only our own words and settings. Another's reply may say that it `is_plain`."""


async def run(entry: InboxEntry) -> CommandReply:
    """Checks that the sender may use the command in an inbox entry, runs its handler, and returns the reply."""
    command = parse_command(entry.said.text)
    if command is None:
        raise UsageError("I no longer have that command.")
    request = CommandRequest(entry, command.argument)
    if command.name == "start" and joining.is_attempt(request):
        return joining.join(request)
    if entry.caller.role is Role.STRANGER:
        return claim.attempt(request)
    if command.name in FOR_OWNER:
        request.require_owner()
    reply = HANDLERS[command.name](request)
    reply = await reply if inspect.isawaitable(reply) else reply
    reply = reply if isinstance(reply, CommandReply) else CommandReply(reply)
    return replace(reply, is_plain=True) if command.name in PLAIN else reply
