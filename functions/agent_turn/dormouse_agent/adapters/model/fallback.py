"""A second model, which answers while the first is down."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from dormouse.log import logger
from dormouse_agent.turn.ports import Fault, Model, ModelError, ModelResponse, PartialResponse
from dormouse_agent.turn.steps import Message, Stretch

LEAST_SECONDS = 10


@dataclass
class FallbackModel:
    """Asks the usual model, and switches to the fallback in an outage.

    The switch lasts for one wake-up, so the next one tries the usual model again.
    """

    usual: Model
    fallback: Model
    fallback_id: str
    _has_taken_over: bool = False

    async def answer(
        self, stretch: Stretch, messages: list[Message], watch: Callable[[PartialResponse], None], seconds: float
    ) -> ModelResponse:
        ends_at, outage = time.monotonic() + seconds, ModelError(Fault.OUTAGE)
        if not self._has_taken_over:
            try:
                return await self.usual.answer(stretch, messages, watch, seconds)
            except ModelError as error:
                if error.fault is not Fault.OUTAGE:
                    raise
                outage = error
        self._has_taken_over = True
        if (left := ends_at - time.monotonic()) < LEAST_SECONDS:
            raise outage
        logger.warning("The fallback model takes over", model=self.fallback_id)
        # The hour would not pay for one wake-up, and this model may refuse it.
        asked = stretch.without("long caching").model_copy(update={"model": self.fallback_id})
        try:
            # The API drops, without an error, the thinking that another model cannot read.
            response = await self.fallback.answer(asked, messages, watch, left)
        except ModelError as error:
            self._has_taken_over = False
            if error.fault in (Fault.CAPPED, Fault.RUN_CAPPED):
                raise
            if error.fault not in (Fault.OUTAGE, Fault.CUT_OFF):
                logger.error("The fallback model cannot be used", fault=error.fault.name)
            # What the fallback rejects is no reason to rewrite the history.
            raise outage from None
        return replace(response, other_model=self.fallback_id)
