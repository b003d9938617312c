"""Puts the model behind the spending caps."""

from collections.abc import Callable
from dataclasses import dataclass

from dormouse.i18n import tr
from dormouse.money.budget import Cap
from dormouse.money.ledger import CapReachedError
from dormouse.money.prices import Usage
from dormouse_agent.adapters.cost_meter import CostMeter
from dormouse_agent.turn.context_size import BYTES_PER_TOKEN, fixed_size
from dormouse_agent.turn.ports import Fault, Model, ModelError, ModelResponse, PartialResponse
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import Message, Stretch

EXPECTED_OUTPUT = 2000


@dataclass
class MeteredModel:
    """Wraps a model, and charges each call to the cost meter. A spent cap becomes a `ModelError`."""

    model: Model
    cost_meter: CostMeter
    state: State

    async def answer(
        self, stretch: Stretch, messages: list[Message], watch: Callable[[PartialResponse], None], seconds: float
    ) -> ModelResponse:
        state = self.state
        payer = state.compaction or state.turn
        assert payer, "The model is asked only in a turn or a compaction."
        prompt = fixed_size(stretch).plus(block for message in messages for block in message["content"]).tokens
        for_an_hour = prompt if "long caching" in stretch.features else 0
        estimate = self.cost_meter.cost(
            Usage(model=stretch.model, cache_write=prompt, cache_write_1h=for_an_hour, output=EXPECTED_OUTPUT)
        )
        try:
            async with self.cost_meter.charge(
                payer.caller, "compaction" if state.compaction else "answers", estimate, stretch.model
            ) as charge:

                def watch_and_count(so_far: PartialResponse) -> None:
                    if so_far.usage:  # A stream that is dropped is billed up to there.
                        written = round(so_far.length / BYTES_PER_TOKEN)
                        charge.uses = [Usage.of(stretch.model, {**so_far.usage, "output_tokens": written})]
                    watch(so_far)

                try:
                    response = await self.model.answer(stretch, messages, watch_and_count, seconds)
                except ModelError as error:
                    if charge.uses is None and error.fault is not Fault.CUT_OFF:
                        charge.uses = ()
                    raise
                if (use := Usage.of(stretch.model, response.usage, response.model)).prompt:
                    charge.uses = [use]
                else:  # A server that reports nothing is not free.
                    charge.uses = None
        except CapReachedError as error:
            raise _as_model_error(error.cap) from None
        return response


def _as_model_error(cap: Cap) -> ModelError:
    words = {"cap": cap.name, "until": cap.until}
    if cap.owners_share:
        cause = tr("What is left of my {cap} is kept for my owner, so I cannot answer until {until}", **words)
    elif cap.whose.isdecimal():
        cause = tr("I have spent your {cap}, so I cannot answer until {until}", **words)
    else:
        cause = tr("I have spent my {cap}, so I cannot answer until {until}", **words)
    return ModelError(Fault.RUN_CAPPED if cap.span == "run" else Fault.CAPPED, cause, cap=cap)
