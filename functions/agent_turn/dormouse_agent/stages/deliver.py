"""The stage that sends replies."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial

from dormouse.messaging import sent_mark
from dormouse.messaging.entry import InboxEntry
from dormouse_agent.policy import receipts
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.ports import Approvals, Channel
from dormouse_agent.turn.state import OutboxItem, State
from dormouse_agent.turn.steps import MessageSent, Step

SEND_SECONDS = 60


@dataclass
class Deliver:
    """Sends the outbox one piece at a time, so that a retry repeats none that arrived."""

    channel: Channel
    approvals: Approvals

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        return Work(partial(self._send, state.outbox[0], state.trust.marked), SEND_SECONDS) if state.outbox else None

    async def _send(self, outgoing: OutboxItem, marked: bool) -> AsyncIterator[Step]:
        expiries = {}
        if outgoing.approval and (expires_at := await self.approvals.restart_clock(outgoing.approval)):
            expiries[outgoing.approval] = expires_at
        with sent_mark.applied(marked=receipts.is_marked(outgoing.piece, in_marked_chat=marked)):
            message_id = await self.channel.send(outgoing.piece, outgoing.reply_to, outgoing.to)
        yield MessageSent(message_id=message_id, expiries=expiries)
        if outgoing.approval and outgoing.to and outgoing.piece.buttons and message_id:
            await self.approvals.note_card(outgoing.approval, outgoing.to.chat_id, message_id)
        await self.channel.clear_progress()
