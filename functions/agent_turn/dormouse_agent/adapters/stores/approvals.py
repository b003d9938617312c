"""Stores requests for approval, chooses who is asked, and takes the buttons off the cards that are settled."""

import asyncio
import contextlib
from dataclasses import dataclass, field
from typing import Literal

from dormouse import clock, i18n
from dormouse.approvals import editing, store, wording
from dormouse.approvals.record import Answer, Approval, HeldCall
from dormouse.approvals.sentences import Reader
from dormouse.configuration import contacts, preferences
from dormouse.identity import Caller, Conversation, Role
from dormouse.messaging.entry import InboxEntry
from dormouse.monitoring import audit
from dormouse.policy.rules import LONGEST_WAIT
from dormouse.storage import config_table
from dormouse.telegram import bot
from dormouse.telegram.errors import RefusedError, UnavailableError
from dormouse.telegram.pieces import Piece
from dormouse.tools.spec import ToolSpec
from dormouse.tools.wire import CallContext, ToolResult
from dormouse_agent.adapters.dispatch import previews
from dormouse_agent.adapters.stores import approval_targets
from dormouse_agent.adapters.stores.turn_config import StoredTurnConfig
from dormouse_agent.turn.steps import OutboundMessage

SHORTEST_WAIT = 60
LATE_SECONDS = 30


@dataclass
class StoredApprovals:
    """The requests for approval in the approvals table."""

    config: StoredTurnConfig
    _people: dict[int, Caller] = field(default_factory=dict)

    async def people_asked(self, caller: Caller, approvers: tuple[int, ...], *, is_private: bool) -> list[Caller]:
        if is_private:
            return [caller]
        ids = self._allowed(approvers) or (self.config.access.owner_id or caller.user_id,)
        return [await self._person(each, caller) for each in ids]

    async def describe(self, call: HeldCall, context: CallContext) -> HeldCall:
        return await asyncio.to_thread(approval_targets.described, call, self.config.with_closed_chats(context))

    async def preview(
        self, call: HeldCall, spec: ToolSpec, context: CallContext, start_by: float
    ) -> HeldCall | ToolResult:
        return await previews.described(call, spec, self.config.with_closed_chats(context), start_by)

    async def open(self, approval: Approval, seconds: int | None) -> tuple[Approval, list[OutboundMessage]]:
        lasts = min(max(seconds or self.config.permissions.approval_seconds, SHORTEST_WAIT), LONGEST_WAIT)
        now, here = clock.now(), approval.conversation
        titles = {} if here.is_private else await asyncio.to_thread(contacts.names, [here.chat_id])
        approval = approval.model_copy(
            update={
                "asked_at": now,
                "expires_at": now + lasts,
                "approvers": self._allowed(approval.approvers),
                "chat_name": titles.get(here.chat_id, ""),
            }
        )
        approval = await asyncio.to_thread(store.add, approval)
        await asyncio.to_thread(audit.note_approval, approval, "asked")
        messages = []
        for person in await self.people_asked(approval.caller, approval.approvers, is_private=approval.is_private):
            to = here if person.user_id == approval.caller.user_id else Conversation(chat_id=person.user_id)
            with i18n.language(person.language):
                is_owner = person.user_id == self.config.access.owner_id
                pieces = wording.request(approval, to, to_owner=is_owner, reader=Reader(person, to))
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

    async def note_card(self, id_: str, chat_id: int, message_id: int) -> None:
        await asyncio.to_thread(store.note_card, id_, chat_id, message_id)

    async def expire(self, id_: str) -> bool:
        if (approval := await self.find(id_)) and editing.was_relayed(approval):
            return False
        answer = await asyncio.to_thread(store.answer, id_, Answer(choice="expired", at=clock.now()))
        if answer and answer.choice != "expired":
            return False
        if approval:
            await asyncio.to_thread(audit.note_approval, approval.model_copy(update={"answer": answer}), "expired")
        return True

    async def retire(self, approval: Approval, why: Literal["replaced", "withdrawn"]) -> Answer | None:
        given = Answer(choice=why, at=clock.now())
        answer = approval.answer or await asyncio.to_thread(store.answer, approval.id, given)
        if answer is None or answer.choice != why:
            return answer
        await asyncio.to_thread(audit.note_approval, approval.model_copy(update={"answer": answer}), "rejected")
        for chat_id, message_id in await asyncio.to_thread(store.cards, approval.id):
            is_here = chat_id == approval.conversation.chat_id
            place = approval.conversation if is_here else Conversation(chat_id=chat_id)
            reader = Reader(approval.caller if is_here else await self._person(chat_id, approval.caller), place)
            with i18n.language(reader.person.language):
                text = wording.retired(approval, reader, is_replaced=why == "replaced")
            piece = Piece(text=text) if approval.is_plain else Piece(text=text, marked=True)
            with contextlib.suppress(RefusedError, UnavailableError):  # A tap is refused all the same.
                await bot.edit(chat_id, message_id, piece)
        return answer

    async def remove_buttons(self, approval: Approval) -> None:
        pressed = approval.answer and approval.answer.message_id
        cards = await asyncio.to_thread(store.cards, approval.id)
        # The control function sees to the card that was pressed.
        await asyncio.gather(*(_remove_buttons(*card) for card in cards if len(cards) > 1 or card[1] != pressed))

    async def relay_change(self, id_: str, entry: InboxEntry) -> bool:
        if approval := await asyncio.to_thread(store.find_awaiting_change, id_, entry.id):
            is_outside = entry.caller.role is not Role.OWNER and entry.caller.user_id != approval.caller.user_id
            await asyncio.to_thread(
                editing.end_relay, approval, entry.said.text, message=entry.id, is_outside=is_outside
            )
        return approval is not None

    def _allowed(self, approvers: tuple[int, ...]) -> tuple[int, ...]:
        """Returns those of these approvers whom a rule names, and whom the bot serves."""
        named = {each for rule in self.config.permissions.rules for each in rule.approvers}
        role_of = self.config.access.role_of
        return tuple(
            each
            for each in approvers
            if each in named and role_of(each, Conversation(chat_id=each)) is not Role.STRANGER
        )

    async def _person(self, user_id: int, caller: Caller) -> Caller:
        """Returns an approver with their zone and language."""
        if user_id == caller.user_id:
            return caller
        if user_id not in self._people:
            person, language = await asyncio.gather(
                asyncio.to_thread(config_table.read, preferences.PersonPreferences, preferences.person_id(user_id)),
                asyncio.to_thread(contacts.language_of, user_id),
            )
            role = self.config.access.role_of(user_id, Conversation(chat_id=user_id))
            zone = person.zone or self.config.owners_zone
            self._people[user_id] = Caller(user_id=user_id, name="", role=role, timezone=zone, language=language)
        return self._people[user_id]


async def _remove_buttons(chat_id: int, message_id: int) -> None:
    with contextlib.suppress(RefusedError, UnavailableError):
        await bot.call(lambda api: api.edit_message_reply_markup(chat_id, message_id), patience=0)
