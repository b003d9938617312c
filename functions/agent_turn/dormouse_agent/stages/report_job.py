"""The stage that reports the end of a job."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from functools import partial

from dormouse.messaging.entry import InboxEntry, Job
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.ports import JobReporter
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import JobReport, JobReported, Step


@dataclass
class ReportJob:
    """Reports a task's or a sub-agent's result, once all that it said has gone out."""

    reporter: JobReporter

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        # A sub-agent has one result: it is not done while anything may yet wake it.
        is_expecting = (
            state.job and state.job.origin == "agent" and (state.subagents.running or state.pending or waiting)
        )
        is_held = is_expecting and not (state.report and state.report.failure)
        if state.job and state.report and not (state.turn or state.compaction or is_held):
            return Work(partial(self._report, state.job, state.report, state), 30)
        return None

    async def _report(self, job: Job, report: JobReport, state: State) -> AsyncIterator[Step]:
        piece = await self.reporter.report(job, report, state)
        yield JobReported(say=(piece,) if piece else ())
