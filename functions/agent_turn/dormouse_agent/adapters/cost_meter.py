"""Counts what each model call, tool call and transcription costs, and enforces the spending caps."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import partial

from botocore.exceptions import BotoCoreError, ClientError

from dormouse import i18n
from dormouse.configuration import contacts
from dormouse.i18n import tr
from dormouse.identity import Caller, Conversation, Role
from dormouse.log import logger
from dormouse.money import budget, ledger
from dormouse.money.budget import ALL, Cap, Payer
from dormouse.money.ledger import CapReachedError, Reservation
from dormouse.money.prices import MILLION, Usage, dollars
from dormouse.telegram import bot
from dormouse.telegram.errors import RefusedError, UnavailableError
from dormouse.telegram.pieces import Piece, keyboard
from dormouse_agent.adapters.stores.stored_steps import Payment
from dormouse_agent.adapters.stores.turn_config import StoredTurnConfig
from dormouse_agent.turn.state import State

WARN_AT = 0.8


@dataclass
class Charge:
    """What one paid action used. The caller fills it in."""

    uses: Sequence[Usage] | None = None
    """The actual usage. While this is None, the estimate is charged."""
    model: str = ""
    """The model that the estimate is for, if it is for one."""


@dataclass
class CostMeter:
    """Counts what a conversation spends, and tells the owner when a cap is near or reached."""

    conversation: Conversation
    config: StoredTurnConfig
    state: State = field(default_factory=State)
    payments: list[Payment] = field(default_factory=list)
    """Where it notes what it has charged, for the journal."""

    def cost(self, *uses: Usage) -> int:
        """Returns the price of this usage, in millionths of a dollar."""
        return sum(map(self.config.prices.cost, uses))

    @asynccontextmanager
    async def charge(self, caller: Caller, purpose: str, estimate: int, model: str = "") -> AsyncIterator[Charge]:
        """Reserves the estimate before the body, and corrects it afterwards.

        Raises `CapReachedError` instead of running the body if a cap is spent. What is expected to be free is charged,
        but not checked.
        """
        payer, day = self._payer(caller), budget.today(self.config.owners_zone)
        charge = Charge(model=model)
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
        else:
            await self._tell_owner(cap, "share" if cap.owners_share else "reached", partial(_reached, cap, payer))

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
        if amount and purpose != ledger.RENEWALS:  # Those are part of no turn.
            self.payments.append(Payment(purpose, amount, charge.model))
        try:
            cap_groups = payer.cap_groups(self.config.budget, day)
            reservation = reservation or await asyncio.to_thread(ledger.reserve, cap_groups, amount, checks=False)
            totals, _ = await asyncio.gather(
                asyncio.to_thread(ledger.settle, reservation, amount),
                asyncio.to_thread(self._itemise, payer, day, purpose, amount, charge),
            )
            at_a_cap = {cap.whose for cap, spent in totals if spent >= cap.limit}  # Too late for an early warning.
            for cap, spent in totals:
                if spent >= cap.limit * WARN_AT and cap.whose not in at_a_cap:
                    await self._tell_owner(cap, "near", partial(_near, cap, payer, spent))
        except (BotoCoreError, ClientError):
            logger.exception("A charge stays at its estimate")  # What was paid for must still reach the journal.

    def _itemise(self, payer: Payer, day: date, purpose: str, amount: int, charge: Charge) -> None:
        """Adds a payment to the day's details, with one part for each model that it used."""
        add = partial(ledger.itemise, day, payer.account, purpose, user_id=payer.caller.user_id)
        if charge.uses is None:
            add(amount, (), model=charge.model)
            return
        for model in dict.fromkeys(use.model for use in charge.uses):
            uses = [use for use in charge.uses if use.model == model]
            add(self.cost(*uses), uses, model=model)

    async def _tell_owner(self, cap: Cap, news: str, write: Callable[[], str]) -> None:
        """Sends the owner what `write` returns, once for each cap and kind of news, and in the owner's language."""
        owner_id = self.config.access.owner_id
        if cap.span == "run" or not owner_id or not await asyncio.to_thread(ledger.claim_notice, cap, news):
            return
        with i18n.language(await asyncio.to_thread(contacts.language_of, owner_id)):
            piece = Piece(text=f"{write()} {tr('/usage shows on what.')}", buttons=keyboard([cap.raise_button]))
        try:
            # An answer waits behind the early warning.
            await bot.send(Conversation(chat_id=owner_id), piece, patience=0 if news == "near" else bot.LONGEST_WAIT)
        except (RefusedError, UnavailableError):
            await asyncio.to_thread(ledger.release_notice, cap, news)


def _reached(cap: Cap, payer: Payer) -> str:
    if cap.owners_share:
        share = dollars(cap.owners_share)
        return tr(
            "⚠️ The last {share} of my {cap} is kept for you, so members and events must wait.",
            share=share,
            cap=cap.name,
        )
    if cap.whose == ALL:
        return tr("🛑 My {cap} is spent. Tasks wait until there is room.", cap=cap.name)
    return tr("🛑 {name}'s {cap} is spent.", name=payer.caller.name, cap=cap.name)


def _near(cap: Cap, payer: Payer, spent: int) -> str:
    if cap.whose == ALL:
        return tr("⚠️ I have spent {spent} of the {cap}.", spent=dollars(spent), cap=cap.name)
    return tr("⚠️ {name} has spent {spent} of the {cap}.", name=payer.caller.name, spent=dollars(spent), cap=cap.name)
