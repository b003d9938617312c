"""The command menu and webhook settings that the deployment registers with Telegram, and the parser of commands.

`dormouse gen` puts a hash of what is registered in the template.
"""

import re
from dataclasses import dataclass

ALLOWED_UPDATES = (
    *("message", "edited_message", "message_reaction", "callback_query", "poll", "poll_answer"),
    *("my_chat_member", "stopped_message_generation"),
)

# Telegram's default of 40 would let a backlog take all ten executions of a new account.
MAX_CONNECTIONS = 3

FOR_EVERYONE = {
    "new": "Start a fresh conversation",
    "stop": "Stop what I am doing",
    "status": "What I am doing now",
    "model": "Which model answers in this chat",
    "think": "How hard I think in this chat, from low to max",
    "verbose": "How much progress I show: 0, 1 or 2",
    "rich": "Tables and formulas: on, or off for an old Telegram app",
    "timezone": "Your time zone",
    "memory": "Your profile, and all else that I remember",
    "forget": "Remove a text from all that I keep",
    "reminders": "List, pause or cancel reminders and tasks",
    "quiet": "Hours in which tasks make no sound",
    "approve": "Requests that wait for your approval",
    "usage": "What has been spent, and on what",
    "retention": "How long messages and files are kept",
    "help": "What I can do",
    "start": "Say hello",
}
FOR_OWNER = {
    "dashboard": "Spending, turns, memory and more, in a browser",
    "access": "Who may use me",
    "allow": "Let in a user or a group",
    "deny": "Shut out a user or a group",
    "policy": "owner_only, allowlist or open",
    "listen": "In a group: hear everything, on or off",
    "tools": "Turn groups of tools on or off",
    "mcp": "MCP servers: show, add, remove, refresh",
    "connect": "Sign in to an MCP server",
    "disconnect": "Sign out of an MCP server",
    "permissions": "Show and revoke standing rules",
    "yolo": "Ask for no approval here, for a while",
    "dryrun": "Only show what would be done here, on or off",
    "allowlist": "Commands that only read ask nothing: on or off",
    "budget": "Show or change the spending caps",
    "keepwarm": "Keep the model's cache warm in pauses, to save money: on or off",
    "secret": "Set a key or token without typing it here",
    "events": "Webhooks that start a task",
    "nodes": "Pair or revoke your computers",
    "audit": "Recent tool calls, refusals and approvals",
    "logs": "The newest log lines, or only errors",
    "pause": "Hold all messages",
    "resume": "Answer again",
    "health": "Check queues and the webhook",
}
COMMANDS = FOR_EVERYONE | FOR_OWNER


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
