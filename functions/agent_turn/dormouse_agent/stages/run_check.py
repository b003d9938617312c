"""The stage that runs a task's check."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial

from dormouse.messaging.entry import CheckRun, InboxEntry, Job
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.markup import notice
from dormouse_agent.turn.ports import Checker
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import Input, Step

CALL_SECONDS = 255
"""For all the parts of a result. It is more than any tool's timeout, and fits an invocation."""
STORE_SECONDS = 15


@dataclass
class RunCheck:
    """Runs the check of a task that is due. Only a change leaves the run's entry in the inbox, for the model."""

    checker: Checker

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        for entry in waiting:
            if entry.job and entry.job.check and not entry.job.check.difference:
                work = partial(self._check, entry, entry.job, entry.job.check)
                return Work(work, CALL_SECONDS + STORE_SECONDS, may_yield=False)
        return None

    async def _check(self, entry: InboxEntry, job: Job, run: CheckRun) -> AsyncIterator[Step]:
        if piece := await self.checker.check(entry, job, run, CALL_SECONDS):
            # It may quote a site's error, so it is sent as marked.
            content = [notice(f"No model was called. The chat was told: {piece.text}")]
            yield Input(
                entries=(entry.id,),
                content=content,
                caller=entry.caller,
                at=entry.received,
                wakes=False,
                outside=(0,),
                say=(piece,),
            )
