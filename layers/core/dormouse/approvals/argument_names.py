"""What the names of tools and arguments say: which is a recipient or a subject, and how each is put in words."""

import re

from dormouse.approvals.shown_text import plain_words
from dormouse.i18n import tr, translatable
from dormouse.tools.tool_names import MCP

NAME_CHARS = 60
RECIPIENT = re.compile(r"(to|recipients?)( (address(es)?|emails?|recipients?|numbers?))?")
COPIED = re.compile(r"(b?cc|attendees?|invitees?|participants?|guests?|channel)( \w+)?")
SUBJECTS = ("subject", "title", "summary", "name", "query")
IDENTIFIER = re.compile(r"(.* )?(u?ids?|paths?|ur[il]s?|keys?|number|source)")
LABELS = {
    "account": translatable("Account"),
    "action": translatable("Action"),
    "alarm_minutes": translatable("Alarm"),
    "approvers": translatable("Who may answer"),
    "attachments": translatable("Attachments"),
    "attendees": translatable("Attendees"),
    "bcc": translatable("Bcc"),
    "body": translatable("Text"),
    "budget_usd": translatable("Dollars for each run"),
    "buttons": translatable("Buttons"),
    "calendar": translatable("Calendar"),
    "caption": translatable("Caption"),
    "cc": translatable("Cc"),
    "chat_id": translatable("Chat"),
    "check": translatable("Runs only when this changes"),
    "command": translatable("Command"),
    "content": translatable("Content"),
    "cron_expr": translatable("Repeats"),
    "cwd": translatable("Folder"),
    "description": translatable("Description"),
    "diff": translatable("Changes"),
    "edits": translatable("Changes"),
    "end": translatable("End"),
    "filename": translatable("File name"),
    "files": translatable("Files"),
    "headers": translatable("Headers"),
    "hosts": translatable("May reach without asking"),
    "location": translatable("Place"),
    "message": translatable("Message"),
    "message_id": translatable("Message"),
    "message_thread_id": translatable("Topic"),
    "minutes": translatable("Minutes"),
    "model": translatable("Model"),
    "name": translatable("Name"),
    "options": translatable("Options"),
    "path": translatable("Path"),
    "paused": translatable("Paused"),
    "question": translatable("Question"),
    "reason": translatable("Reason"),
    "reminder_id": translatable("Reminder"),
    "reply_to": translatable("In reply to"),
    "repeat": translatable("Repeats"),
    "reply_to_message_id": translatable("In reply to"),
    "subject": translatable("Subject"),
    "text": translatable("Text"),
    "timeout": translatable("Time limit in seconds"),
    "timezone": translatable("Time zone"),
    "title": translatable("Title"),
    "to": translatable("To"),
    "tools": translatable("May use without asking"),
    "until": translatable("Until"),
    "url": translatable("Address"),
    "value": translatable("Value"),
    "when": translatable("When"),
    "which": translatable("Applies to"),
}
MAIL_LABELS = ("attachments", "bcc", "body", "cc", "subject", "to")
"""The labels that also fit an MCP server's arguments, whatever titles it gives them."""


def is_recipient(name: str) -> bool:
    return bool(RECIPIENT.fullmatch(_words(name)))


def is_audience(name: str) -> bool:
    """Returns whether an argument names people who get something, also in copy."""
    return is_recipient(name) or bool(COPIED.fullmatch(_words(name)))


def is_subject(name: str) -> bool:
    return _words(name) in SUBJECTS


def is_identifier(name: str) -> bool:
    return bool(IDENTIFIER.fullmatch(_words(name)))


def label(name: str) -> str:
    """Returns the label of an argument of one of the bot's own tools."""
    return tr(LABELS[name]) if name in LABELS else in_words(name)


def server_label(name: str, title: str) -> str:
    """Returns the label of an MCP tool's argument. No title can make a recipient pass for something else."""
    if name in MAIL_LABELS:
        return label(name)
    return in_words(name) if is_audience(name) else plain_words(title, NAME_CHARS) or in_words(name)


def in_words(name: str) -> str:
    """Returns `Send email` for `send_email` or `sendEmail`."""
    return plain_words(_words(name), NAME_CHARS).capitalize() or "?"


def split_tool_name(name: str) -> tuple[str, str]:
    """Returns a tool's MCP server, which is empty for one of the bot's own, and its own name."""
    server, separator, own_name = name.removeprefix(f"{MCP}__").partition("__")
    return (server, own_name) if separator and name.startswith(f"{MCP}__") else ("", name)


def _words(name: str) -> str:
    return " ".join(re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[_.-]", " ", name).lower().split())
