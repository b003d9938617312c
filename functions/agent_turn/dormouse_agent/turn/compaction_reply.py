"""Tells a person who sent /compact how it went. Any other compaction is silent."""

from dormouse import i18n
from dormouse.i18n import tr
from dormouse_agent.turn import queued_commands
from dormouse_agent.turn.context_size import ContextSize
from dormouse_agent.turn.ports import Fault
from dormouse_agent.turn.state import Compaction
from dormouse_agent.turn.steps import Block, OutboundMessage


def done(compaction: Compaction, content: list[Block]) -> tuple[OutboundMessage, ...]:
    """Returns the confirmation, with the history's estimated size before and after."""
    if not compaction.asked_in:
        return ()
    before = _tokens([block for message in compaction.messages for block in message["content"]])
    after = _tokens(content)
    with i18n.language(compaction.caller.language):
        text = tr("Compacted. Our conversation was short, so the summary saves no room. Memory and history stay.")
        if after < before:
            text = tr(
                "Compacted. Our conversation went from about {before} tokens to {after}. Memory and history stay.",
                before=before,
                after=after,
            )
    return queued_commands.reply(compaction.asked_in, text)


def failed(compaction: Compaction, fault: Fault | None) -> tuple[OutboundMessage, ...]:
    if not compaction.asked_in:
        return ()
    with i18n.language(compaction.caller.language):
        text = tr("I could not get a summary, so our conversation stays as it is. Try /compact again later.")
        if fault is Fault.CAPPED:
            text = tr("I could not compact, because a spending cap is reached. /usage shows it.")
    return queued_commands.reply(compaction.asked_in, text)


def _tokens(blocks: list[Block]) -> int:
    return round(ContextSize().plus(blocks).tokens, -1)
