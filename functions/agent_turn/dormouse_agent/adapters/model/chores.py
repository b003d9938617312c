"""Gives chores, such as a summary, to the cheap model."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from dormouse.llm import choices
from dormouse_agent.turn.ports import Fault, Model, ModelError, ModelResponse, PartialResponse
from dormouse_agent.turn.steps import Message, Stretch

UNUSABLE = (Fault.NO_MODEL, Fault.NO_ACCESS, Fault.BAD_KEY, Fault.REJECTED, Fault.TOO_LONG)
"""The faults that may be the cheap model's alone."""


@dataclass
class ChoreModel:
    """Asks the cheap model, at low effort. If that is missing or refuses, the chat's own model is asked."""

    model: Model
    _is_usable: bool = True

    async def answer(
        self, stretch: Stretch, messages: list[Message], watch: Callable[[PartialResponse], None], seconds: float
    ) -> ModelResponse:
        cheap = choices.model_id(choices.SMALL)
        if self._is_usable and cheap != stretch.model:  # The chat's own is asked as usual, so that it reads its cache.
            chore = stretch.without("long caching").model_copy(update={"model": cheap, "effort": choices.CHORE_EFFORT})
            try:
                response = await self.model.answer(chore, messages, watch, seconds)
                return replace(response, other_model=response.other_model or cheap)
            except ModelError as error:
                if error.fault not in UNUSABLE:
                    raise
                self._is_usable = False
        return await self.model.answer(stretch, messages, watch, seconds)
