"""The stage that acts on answers to requests for approval."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial

from dormouse import clock
from dormouse.approvals import wording
from dormouse.approvals.record import Answer
from dormouse.messaging.entry import InboxEntry
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.markup import notice
from dormouse_agent.turn.ports import Approvals
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import ApprovalAnswered, Note, Step

OWED = " If another part of what was asked has had no answer yet, give it now."
APPROVED = "Request {} ({}) was approved. Its result follows in approved_call; go on from there." + OWED
DENIED = "Request {} ({}) was denied, and did not run. Do not try it again or in another way unless asked." + OWED
EXPIRED = "Request {} expired unanswered, and did not run." + OWED


@dataclass
class ResumeApproved:
    """Opens a request's calls again if it was approved, and tells the model if it was denied or has expired."""

    approvals: Approvals

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        if state.compaction or not (state.turn or waiting):
            return None
        if waiting and waiting[0].approval:
            return Work(partial(self._resume, waiting[0], waiting[0].approval, state))
        late = next((id_ for id_, each in state.pending.items() if each.expires_at <= clock.now()), None)
        return Work(partial(self._expire, late)) if late else None

    async def _resume(self, entry: InboxEntry, id_: str, state: State) -> AsyncIterator[Step]:
        approval = await self.approvals.find(id_)
        if approval is None or (answer := approval.answer) is None:
            yield Note(reason="no such approval", entries=(entry.id,), settles=(id_,))
            return
        if answer.choice == "expired" and not approval.conversation.job:  # A person will speak again; a job must go on.
            note = EXPIRED.format(id_) if id_ in state.pending else ""
            yield Note(reason="expired", entries=(entry.id,), settles=(id_,), note=note)
            return
        yield ApprovalAnswered(
            entries=(entry.id,),
            settles=(id_,),
            content=[notice(_notice_for(answer).format(id_, wording.names(approval)))],
            approval=approval,
            at=entry.received,
            awaited=answer.approves or answer.user_id != approval.caller.user_id,
        )

    async def _expire(self, id_: str) -> AsyncIterator[Step]:
        has_expired = await self.approvals.expire(id_)
        yield Note(reason="expired", settles=(id_,), note=EXPIRED.format(id_) if has_expired else None)


def _notice_for(answer: Answer) -> str:
    if answer.choice == "expired":
        return EXPIRED
    return APPROVED if answer.approves else DENIED
