"""A journal step together with what its item in the table says about it."""

from typing import NamedTuple

from dormouse_agent.turn.steps import Step


class Payment(NamedTuple):
    """One charge, in millionths of a dollar. This is a stored format: a row of an item's `paid`."""

    purpose: str
    amount: int
    model: str
    """Empty for a tool or a transcription."""


class StoredStep(NamedTuple):
    """A journal step, with its number, its time and the model that was in use."""

    seq: int
    at: float
    scope: int
    model: str
    step: Step
    payments: tuple[Payment, ...] = ()
    """What was charged since the step before, also for a call that left no step. Earlier releases stored none."""
