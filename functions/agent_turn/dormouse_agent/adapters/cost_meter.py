"""Counts what each model call, tool call and transcription costs, and enforces the spending caps."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import date

from botocore.exceptions import BotoCoreError, ClientError

from dormouse.identity import Caller, Conversation, Role
from dormouse.log import logger
from dormouse.money import budget, ledger
from dormouse.money.budget import ALL, Cap, Payer
from dormouse.money.ledger import CapReachedError, Reservation
from dormouse.money.prices import MILLION, Usage, dollars
from dormouse.telegram import bot
from dormouse.telegram.errors import RefusedError, UnavailableError
from dormouse.telegram.pieces import Piece, keyboard
from dormouse_agent.adapters.stores.turn_config import StoredTurnConfig
from dormouse_agent.turn.state import State

WARN_AT = 0.8


@dataclass
class Charge:
    """What one paid action used. The caller fills it in."""

    uses: Sequence[Usage] | None = None
    """The actual usage. While this is None, the estimate is charged."""


@dataclass
class CostMeter:
    """Counts what a conversation spends, and tells the owner when a cap is near or reached."""

    conversation: Conversation
    config: StoredTurnConfig
    state: State = field(default_factory=State)

    def cost(self, *uses: Usage) -> int:
        """Returns the price of this usage, in millionths of a dollar."""
        return sum(map(self.config.prices.cost, uses))

    @asynccontextmanager
    async def charge(self, caller: Caller, purpose: str, estimate: int) -> AsyncIterator[Charge]:
        """Reserves the estimate before the body, and corrects it afterwards.

        Raises `CapReachedError` instead of running the body if a cap is spent. What is expected to be free is charged,
        but not checked.
        """
        payer, day = self._payer(caller), budget.today(self.config.owners_zone)
        charge = Charge()
        reservation = await self._reserve(payer, day, purpose, estimate) if estimate else None
        try:
            yield charge
        finally:
            if reservation or charge.uses:
                await self._settle(payer, day, purpose, reservation, charge)

    def _payer(self, caller: Caller) -> Payer:
        job, turn = self.state.job, self.state.turn
        if turn and turn.has_owner:  # The caps of a member who spoke in it too must not silence the owner.
            caller = caller.model_copy(update={"role": Role.OWNER})
        run = Cap(self.conversation.key, "run", "", round(job.budget * MILLION)) if job else None
        return Payer(caller, budget.account_of(self.conversation.key, job), run)

    async def _reserve(self, payer: Payer, day: date, purpose: str, estimate: int) -> Reservation:
        try:
            return await asyncio.to_thread(ledger.reserve, payer.cap_groups(self.config.budget, day), estimate)
        except CapReachedError as error:
            if purpose != ledger.RENEWALS:  # Nobody is waiting for one.
                await self._report_reached(error.cap, payer, purpose)
            raise

    async def _report_reached(self, cap: Cap, payer: Payer, purpose: str) -> None:
        if self._leaves_it_to_the_reply(payer):
            if purpose == "answers" and not self.state.job:  # The reply follows now, so no task need repeat it.
                await asyncio.to_thread(ledger.claim_notice, cap, "reached")
        elif cap.owners_share:
            kept = f"The last {dollars(cap.owners_share)} of my {cap.name} is kept for you"
            await self._tell_owner(cap, "share", f"⚠️ {kept}, so members and events must wait.")
        elif cap.whose == ALL:
            await self._tell_owner(cap, "reached", f"🛑 My {cap.name} is spent. Tasks wait until there is room.")
        else:
            await self._tell_owner(cap, "reached", f"🛑 {payer.caller.name}'s {cap.name} is spent.")

    def _leaves_it_to_the_reply(self, payer: Payer) -> bool:
        """Returns whether the owner's own chat will meet this cap next, and say so in its reply.

        That holds for their voice note, tool call, compaction or sub-agent as for the answer itself. A task, and a
        turn that nobody waits for, give no such reply.
        """
        job, turn = self.state.job, self.state.turn
        if payer.caller.role is not Role.OWNER:
            return False
        if self.conversation.job:
            return job is not None and job.origin == "agent"
        return turn is None or turn.awaited or self.state.compaction is not None

    async def _settle(
        self, payer: Payer, day: date, purpose: str, reservation: Reservation | None, charge: Charge
    ) -> None:
        amount = reservation.amount if reservation and charge.uses is None else self.cost(*charge.uses or ())
        try:
            cap_groups = payer.cap_groups(self.config.budget, day)
            reservation = reservation or await asyncio.to_thread(ledger.reserve, cap_groups, amount, checks=False)
            totals, _ = await asyncio.gather(
                asyncio.to_thread(ledger.settle, reservation, amount),
                asyncio.to_thread(ledger.itemise, day, payer.account, purpose, amount, charge.uses or ()),
            )
            at_a_cap = {cap.whose for cap, spent in totals if spent >= cap.limit}  # Too late for an early warning.
            for cap, spent in totals:
                if spent >= cap.limit * WARN_AT and cap.whose not in at_a_cap:
                    who = "I have" if cap.whose == ALL else f"{payer.caller.name} has"
                    await self._tell_owner(cap, "near", f"⚠️ {who} spent {dollars(spent)} of the {cap.name}.")
        except (BotoCoreError, ClientError):
            logger.exception("A charge stays at its estimate")  # What was paid for must still reach the journal.

    async def _tell_owner(self, cap: Cap, news: str, text: str) -> None:
        owner_id = self.config.access.owner_id
        if cap.span == "run" or not owner_id or not await asyncio.to_thread(ledger.claim_notice, cap, news):
            return
        try:
            await bot.send(
                Conversation(chat_id=owner_id),
                Piece(text=f"{text} /usage shows on what.", buttons=keyboard([cap.raise_button])),
                patience=0 if news == "near" else bot.LONGEST_WAIT,  # An answer waits behind the early warning.
            )
        except (RefusedError, UnavailableError):
            await asyncio.to_thread(ledger.release_notice, cap, news)
