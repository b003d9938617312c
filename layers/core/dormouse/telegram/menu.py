"""The command menu and webhook settings that the deployment registers with Telegram, and the parser of commands.

`dormouse gen` puts a hash of what is registered in the template.
"""

import re
from dataclasses import dataclass

from dormouse.i18n import language, tr, translatable

ALLOWED_UPDATES = (
    *("message", "edited_message", "message_reaction", "callback_query", "poll", "poll_answer"),
    *("my_chat_member", "stopped_message_generation"),
)

# Telegram's default of 40 would let a backlog take all ten executions of a new account.
MAX_CONNECTIONS = 3

FOR_EVERYONE = {
    "new": translatable("Start a fresh conversation"),
    "stop": translatable("Stop what I am doing"),
    "retry": translatable("Answer your last message again"),
    "undo": translatable("Take back the last exchange"),
    "compact": translatable("Shorten our conversation to a summary"),
    "status": translatable("What I am doing now"),
    "model": translatable("Which model answers in this chat"),
    "think": translatable("How hard I think in this chat, from low to max"),
    "verbose": translatable("How much progress I show: 0, 1 or 2"),
    "rich": translatable("Tables and formulas: on, or off for an old Telegram app"),
    "timezone": translatable("Your time zone"),
    "language": translatable("Your language"),
    "memory": translatable("Your profile, and all else that I remember"),
    "forget": translatable("Remove a text from all that I keep"),
    "reminders": translatable("List, pause or cancel reminders and tasks"),
    "lists": translatable("Your lists, to tick off"),
    "people": translatable("Who else is here, and whom you hear from"),
    "connect": translatable("Connect your mail, calendar and other accounts"),
    "disconnect": translatable("Disconnect an account"),
    "quiet": translatable("Hours in which tasks make no sound"),
    "approve": translatable("Requests that wait for your approval"),
    "usage": translatable("What has been spent, and on what"),
    "retention": translatable("How long messages and files are kept"),
    "help": translatable("What I can do"),
    "start": translatable("Say hello"),
}
FOR_OWNER = {
    "dashboard": translatable("Spending, turns, memory and more, in a browser"),
    "access": translatable("Who may use me"),
    "invite": translatable("A one-time link for someone to join"),
    "allow": translatable("Let in a user or a group"),
    "deny": translatable("Shut out a user or a group"),
    "policy": translatable("owner_only, allowlist or open"),
    "listen": translatable("In a group: hear everything, on or off"),
    "tools": translatable("Turn groups of tools on or off"),
    "skills": translatable("Skills: list, show, turn off, remove, install"),
    "mcp": translatable("MCP servers: show, add, remove, refresh"),
    "permissions": translatable("What asks for approval, and the standing rules"),
    "yolo": translatable("Skip most approvals here, for a while"),
    "dryrun": translatable("Only show what would be done here, on or off"),
    "allowlist": translatable("Commands that only read ask nothing: on or off"),
    "budget": translatable("Show or change the spending caps"),
    "keepwarm": translatable("Keep the model's cache warm in pauses, to save money: on or off"),
    "secret": translatable("Set a key or token without typing it here"),
    "events": translatable("Webhooks that start a task"),
    "nodes": translatable("Pair or revoke your computers"),
    "audit": translatable("Recent tool calls, refusals and approvals"),
    "logs": translatable("The newest log lines, or only errors"),
    "pause": translatable("Hold all messages"),
    "resume": translatable("Answer again"),
    "health": translatable("Check queues and the webhook"),
}
COMMANDS = FOR_EVERYONE | FOR_OWNER
QUEUED = ("retry", "undo", "compact")
"""The commands that change what the model has in view. The agent takes them in order with the messages."""


TICKS = ("/lists tick ", "/lists untick ")
"""How the commands of a list's items begin. People tap many of those in a row."""


def in_language(tag: str | None) -> list[tuple[str, str]]:
    """Returns each command with its description in a language."""
    with language(tag):
        return [(name, tr(description)) for name, description in COMMANDS.items()]


@dataclass(frozen=True)
class Command:
    """A chat command, parsed from a message."""

    name: str
    argument: str
    bot: str | None
    """The bot that `/name@bot` addresses."""


def parse_command(text: str) -> Command | None:
    """Returns the known command that a text is, or None.

    Anything else that starts with a slash, such as a path, is a message for the model.
    """
    found = re.fullmatch(r"/(\w+)(?:@(\w+))?(?:\s+(.*))?", text.strip(), re.DOTALL)
    if found is None or found[1].lower() not in COMMANDS:
        return None
    return Command(found[1].lower(), found[3] or "", found[2])
