"""Tells a person what /undo or /retry took back, what stays, and how to take that back too."""

import re
from string import Formatter

from dormouse.i18n import tr, tr_plural, translatable
from dormouse.text import shorten, well_formed
from dormouse_agent.turn.effects import LastingEffect
from dormouse_agent.turn.exchange import Exchange
from dormouse_agent.turn.open_calls import ToolCall

QUOTED_CHARS = 80
MAX_LISTED = 15
MAX_VALUES = 3
NO_WAY_BACK = ""

SEE_REMINDERS = translatable("/reminders lists your reminders, and cancels them.")
UNDO_MEMORY = translatable("/memory undo with a file's name takes back its last change.")
ASK_TO_DELETE = translatable("Ask me to delete a Telegram message that I sent.")
ASK_TO_CHANGE = translatable("Ask me to change it back.")
SAVED = translatable("Saved to memory: {path}")
SENT = translatable("Sent a message: “{text}”")
SENT_FILE = translatable("Sent a file: {path}")
CHANGED_FILE = translatable("Changed a file: {path}")
CHANGED_INSTRUCTIONS = translatable("Changed my instructions")

WORDING = {
    "reminder_set": (translatable("Set a reminder: “{text}”"), SEE_REMINDERS),
    "reminder_update": (translatable("Changed reminder {reminder_id}"), ASK_TO_CHANGE),
    "reminder_cancel": (translatable("Cancelled reminder {reminder_id}"), ASK_TO_CHANGE),
    "memory_write": (SAVED, UNDO_MEMORY),
    "memory_append": (SAVED, UNDO_MEMORY),
    "memory_forget": (translatable("Deleted from memory: {path}"), NO_WAY_BACK),
    "instruction_append": (CHANGED_INSTRUCTIONS, ASK_TO_CHANGE),
    "instruction_rewrite": (CHANGED_INSTRUCTIONS, ASK_TO_CHANGE),
    "skill_write": (translatable("Wrote a skill: {name}"), ASK_TO_CHANGE),
    "gateway": (translatable("Changed a setting: {name}"), ASK_TO_CHANGE),
    "telegram_send_message": (SENT, ASK_TO_DELETE),
    "telegram_reply_to_message": (SENT, ASK_TO_DELETE),
    "telegram_send_document": (SENT_FILE, ASK_TO_DELETE),
    "telegram_send_memory_document": (SENT_FILE, ASK_TO_DELETE),
    "telegram_send_photo": (SENT_FILE, ASK_TO_DELETE),
    "message_send": (translatable("Sent a message to {recipient}: “{content}”"), NO_WAY_BACK),
    "bash": (translatable("Ran a command: {command}"), NO_WAY_BACK),
    "write_file": (CHANGED_FILE, NO_WAY_BACK),
    "edit_file": (CHANGED_FILE, NO_WAY_BACK),
    "delete_file": (translatable("Deleted a file: {path}"), NO_WAY_BACK),
    "agent_spawn": (translatable("Started a sub-agent, whose own changes stay too: “{task}”"), NO_WAY_BACK),
}
"""For the common tools: what a call did, with its arguments as placeholders, and the way to take that back."""


def undone(exchange: Exchange) -> str:
    """Returns the first line of the reply to /undo."""
    if words := _one_line(exchange.words):
        return tr("↩️ Undone: “{message}” and my answer are out of our conversation.", message=words)
    return tr("↩️ Undone: my last answer is out of our conversation.")


def consequences(exchange: Exchange, requests: int, agents: int) -> list[str]:
    """Returns a paragraph each on the waiting requests and sub-agents that were ended, and on what stays."""
    paragraphs = []
    if requests:
        withdrawn = tr_plural(
            "I withdrew {count} request for approval. Its buttons do nothing now.",
            "I withdrew {count} requests for approval. Their buttons do nothing now.",
            requests,
        )
        paragraphs.append(withdrawn)
    if agents:
        paragraphs.append(tr_plural("I stopped {count} sub-agent too.", "I stopped {count} sub-agents too.", agents))
    if certain := [each for each in exchange.effects if each.is_certain]:
        paragraphs.append(_listed(tr("This was done, and stays:"), certain))
    if unknown := [each for each in exchange.effects if not each.is_certain]:
        paragraphs.append(_listed(tr("This began, and I do not know whether it took effect:"), unknown))
    ways = dict.fromkeys(WORDING[each.call.name][1] for each in exchange.effects if each.call.name in WORDING)
    if ways_back := [tr(way) for way in ways if way]:
        paragraphs.append("\n".join(ways_back))
    return paragraphs


def _listed(heading: str, effects: list[LastingEffect]) -> str:
    lines = list(dict.fromkeys(f"• {_name(each.call)}" for each in effects))
    if (more := len(lines) - MAX_LISTED) > 0:
        lines[MAX_LISTED:] = [tr_plural("… and {count} more.", "… and {count} more.", more)]
    return "\n".join([heading, *lines])


def _name(call: ToolCall) -> str:
    """Returns one line that says what a call did."""
    values = {name: _one_line(value) for name, value in call.arguments.items() if value not in (None, "", [], {})}
    sentence, _ = WORDING.get(call.name, ("", NO_WAY_BACK))
    needed = {name for _, name, _, _ in Formatter().parse(sentence) if name}
    if sentence and needed <= values.keys():
        return tr(sentence, **{name: values[name] for name in needed})
    title = re.sub("_+", " ", call.name.removeprefix("mcp__")).capitalize()
    return f"{title}: {' · '.join(list(values.values())[:MAX_VALUES])}" if values else title


def _one_line(value: object) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
    return shorten(well_formed(" ".join(text.split())), QUOTED_CHARS)
