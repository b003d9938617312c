"""Tells a person what /undo or /retry took back, what stays, and how to take that back too."""

from collections.abc import Mapping

from dormouse.i18n import tr, tr_plural, translatable
from dormouse.text import shorten, well_formed
from dormouse_agent.turn.exchange import Exchange
from dormouse_agent.turn.open_calls import ToolCall

QUOTED_CHARS = 80
MAX_LISTED = 15

SEE_REMINDERS = translatable("/reminders lists your reminders, and cancels them.")
UNDO_MEMORY = translatable("/memory undo with a file's name takes back its last change.")
ASK_TO_DELETE = translatable("Ask me to delete a Telegram message that I sent.")
ASK_TO_CHANGE = translatable("Ask me to change it back.")
WAYS_BACK = {
    SEE_REMINDERS: ("reminder_set",),
    UNDO_MEMORY: ("memory_write", "memory_append"),
    ASK_TO_DELETE: (
        *("telegram_send_message", "telegram_reply_to_message", "telegram_send_document"),
        *("telegram_send_memory_document", "telegram_send_photo", "chart"),
    ),
    ASK_TO_CHANGE: (
        *("reminder_update", "reminder_cancel", "instruction_append", "instruction_rewrite", "skill_write"),
        *("gateway", "settings_set", "mail_update"),
    ),
}
"""The ways to take a change back, each with the tools that it is for."""


def undone(exchange: Exchange) -> str:
    """Returns the first line of the reply to /undo."""
    if words := _one_line(exchange.words):
        return tr("↩️ Undone: “{message}” and my answer are out of our conversation.", message=words)
    return tr("↩️ Undone: my last answer is out of our conversation.")


def consequences(exchange: Exchange, requests: int, agents: int, sentences: Mapping[str, str]) -> list[str]:
    """Returns a paragraph each on the waiting requests and sub-agents that were ended, and on what stays.

    `sentences` has each effect's call in words, by its ref.
    """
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
    if certain := [sentences[each.call.ref] for each in exchange.effects if each.is_certain]:
        paragraphs.append(_listed(tr("This was done, and stays:"), certain))
    if unknown := [sentences[each.call.ref] for each in exchange.effects if not each.is_certain]:
        paragraphs.append(_listed(tr("This began, and I do not know whether it took effect:"), unknown))
    used = {each.call.name for each in exchange.effects}
    if ways_back := [tr(way) for way, tools in WAYS_BACK.items() if used.intersection(tools)]:
        paragraphs.append("\n".join(ways_back))
    return paragraphs


def in_place_of_ids(call: ToolCall) -> dict[str, str]:
    """Returns words for the ids in a call of a mail or calendar tool: its card's, if it had one."""
    for held in call.approval.calls if call.approval else ():
        if held.names and (held.name, held.arguments) == (call.name, call.arguments):
            return held.names
    if ids := call.arguments.get("ids"):
        return {"ids": tr_plural("{count} mail", "{count} mails", len(ids) if isinstance(ids, list) else 1)}
    return {"id": "…"} if "id" in call.arguments else {}


def _listed(heading: str, sentences: list[str]) -> str:
    lines = list(dict.fromkeys(f"• {well_formed(each)}" for each in sentences))
    if (more := len(lines) - MAX_LISTED) > 0:
        lines[MAX_LISTED:] = [tr_plural("… and {count} more.", "… and {count} more.", more)]
    return "\n".join([heading, *lines])


def _one_line(text: str) -> str:
    return shorten(well_formed(" ".join(text.split())), QUOTED_CHARS)
