"""Renews a prompt cache, behind the spending caps."""

from dataclasses import dataclass
from typing import Any

from dormouse.identity import Caller
from dormouse.money.ledger import RENEWALS, CapReachedError
from dormouse.money.prices import Usage
from dormouse_agent.adapters.cost_meter import CostMeter
from dormouse_agent.adapters.model.claude import Claude
from dormouse_agent.turn.ports import Fault, ModelError
from dormouse_agent.turn.steps import Message, Stretch


@dataclass
class MeteredRenewer:
    """Charges each renewal to the person who was last answered. It has no fallback: the cache is the usual model's."""

    cost_meter: CostMeter

    async def renew(
        self, stretch: Stretch, messages: list[Message], caller: Caller, tokens: int, seconds: float
    ) -> dict[str, Any]:
        estimate = self.cost_meter.cost(Usage(model=stretch.model, cache_read=tokens))
        try:
            async with self.cost_meter.charge(caller, RENEWALS, estimate, stretch.model) as charge:
                try:
                    response = await Claude().renew(stretch, messages, seconds)
                except ModelError:
                    charge.uses = ()
                    raise
                charge.uses = [Usage.of(stretch.model, response.usage, response.model)]
        except CapReachedError:
            raise ModelError(Fault.CAPPED) from None
        return response.usage
