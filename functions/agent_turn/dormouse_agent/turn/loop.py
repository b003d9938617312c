"""The loop: read the journal, do the next thing, record it, and again.

A first message, recovery from a crash, steering and going on past the time limit are all this one path.
A feature is a stage beside the loop, never a branch inside it.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass

from dormouse import clock, i18n
from dormouse.messaging.entry import InboxEntry
from dormouse.runtime.event_loop import cancel
from dormouse_agent.turn.ports import InboxReader, Journal
from dormouse_agent.turn.reader import language_of_reader
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import Step

WATCH_SECONDS = 0.3


@dataclass(frozen=True)
class Work:
    """One piece of work that a stage offers, which yields journal steps."""

    steps: Callable[[], AsyncIterator[Step | None]]
    """Does the work. Each step but an `Input` is in the journal before the work goes on past its `yield`."""
    seconds: float = 10
    """The longest that it can take."""
    yields_to: Callable[[InboxEntry], bool] = lambda entry: False
    """Whether to drop this work and choose again, now that this entry waits. Any work yields to a command."""
    may_yield: bool = True

    @classmethod
    def record(cls, step: Step) -> "Work":
        """Returns work that only appends this step."""

        async def only() -> AsyncIterator[Step]:
            yield step

        return cls(only)

    @classmethod
    def pause(cls, seconds: float) -> "Work":
        """Returns work that waits, in parts short enough to fit any invocation and to see the inbox between them."""

        async def none() -> AsyncIterator[None]:
            await clock.sleep(min(seconds, 1))
            yield None

        return cls(none)


Stage = Callable[[State, Sequence[InboxEntry]], Work | None]
"""Looks at the conversation and its inbox, and offers work or none. The first offer is taken."""


async def run(journal: Journal, inbox_reader: InboxReader, stages: Sequence[Stage], deadline: float) -> bool:
    """Runs work until none is left, and returns True. Returns False if the next work would not end by `deadline`."""
    while True:
        waiting = await inbox_reader.waiting(journal.state.taken)
        with i18n.language(language_of_reader(journal.state, waiting)):
            work = next(filter(None, (stage(journal.state, waiting) for stage in stages)), None)
            if work is None:
                return True
            if clock.now() + work.seconds > deadline:
                return False
            steps = work.steps()
            while step := await _next_step(steps, work, journal, inbox_reader):
                await journal.append(step)


async def _next_step(
    steps: AsyncIterator[Step | None], work: Work, journal: Journal, inbox_reader: InboxReader
) -> Step | None:
    """Returns the work's next step, or None if it is done or an inbox entry interrupts it."""
    coming = asyncio.ensure_future(anext(steps, None))
    try:
        while work.may_yield and not (await asyncio.wait([coming], timeout=WATCH_SECONDS))[0]:
            waiting = await inbox_reader.waiting(journal.state.taken)
            if not coming.done() and any(entry.kind == "command" or work.yields_to(entry) for entry in waiting):
                return None
        return await coming
    finally:
        await cancel(coming)
