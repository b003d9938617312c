"""Stores requests for approval, and chooses who is asked."""

import asyncio
from dataclasses import dataclass

from dormouse import clock
from dormouse.approvals import store, wording
from dormouse.approvals.record import Answer, Approval
from dormouse.identity import Conversation, Role
from dormouse.monitoring import audit
from dormouse.policy.rules import LONGEST_WAIT
from dormouse_agent.adapters.stores import approval_targets
from dormouse_agent.adapters.stores.turn_config import StoredTurnConfig
from dormouse_agent.turn.steps import OutboundMessage

SHORTEST_WAIT = 60
LATE_SECONDS = 30


@dataclass
class StoredApprovals:
    """The requests for approval in the approvals table."""

    config: StoredTurnConfig

    async def open(self, approval: Approval, seconds: int | None) -> tuple[Approval, list[OutboundMessage]]:
        permissions, access = self.config.permissions, self.config.access
        lasts = min(max(seconds or permissions.approval_seconds, SHORTEST_WAIT), LONGEST_WAIT)
        named = {each for rule in permissions.rules for each in rule.approvers}
        approvers = tuple(
            each
            for each in approval.approvers
            if each in named and access.role_of(each, Conversation(chat_id=each)) is not Role.STRANGER
        )
        now = clock.now()
        approval = approval.model_copy(update={"asked_at": now, "expires_at": now + lasts, "approvers": approvers})
        approval = await asyncio.to_thread(approval_targets.described, approval)
        approval = await asyncio.to_thread(store.add, approval)
        await asyncio.to_thread(audit.note_approval, approval, "asked")
        messages = []
        for user_id in approval.approvers or (access.owner_id or approval.caller.user_id,):
            to = approval.conversation if user_id == approval.caller.user_id else Conversation(chat_id=user_id)
            pieces = wording.request(approval, to, to_owner=user_id == access.owner_id)
            messages += [OutboundMessage(to=to, piece=piece, approval=approval.id) for piece in pieces]
        return approval, messages

    async def find(self, id_: str) -> Approval | None:
        return await asyncio.to_thread(store.find, id_)

    async def restart_clock(self, id_: str) -> float | None:
        if (approval := await self.find(id_)) is None or approval.answer:
            return None
        if (late := clock.now() - approval.asked_at) > LATE_SECONDS:
            moved = {"asked_at": approval.asked_at + late, "expires_at": approval.expires_at + late}
            await asyncio.to_thread(store.replace, approval := approval.model_copy(update=moved))
        return approval.expires_at

    async def expire(self, id_: str) -> bool:
        answer = await asyncio.to_thread(store.answer, id_, Answer(choice="expired", at=clock.now()))
        if answer and answer.choice != "expired":
            return False
        if approval := await self.find(id_):
            await asyncio.to_thread(audit.note_approval, approval, "expired")
        return True
