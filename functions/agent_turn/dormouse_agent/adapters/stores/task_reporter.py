"""Recording how a task's run went, for its next run and for the chat that it spoke in."""

import asyncio
from dataclasses import dataclass

from dormouse import clock
from dormouse.identity import Conversation
from dormouse.messaging import inbox
from dormouse.messaging.entry import Job
from dormouse.reminders import store, wording
from dormouse.reminders.record import Reminder, Run
from dormouse.telegram.pieces import Piece
from dormouse.text import shorten
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import JobReport

KEPT_CHARS = 4000


@dataclass
class TaskReporter:
    conversation: Conversation

    async def hear(self, job: Job, report: JobReport, state: State) -> Piece | None:
        return await asyncio.to_thread(self._hear, job, report, state)

    def _hear(self, job: Job, report: JobReport, state: State) -> Piece | None:
        if said := shorten("\n\n".join(report.said), 2 * KEPT_CHARS):
            id_, by = (
                f"{self.conversation.job}:{state.seq}",
                f"{'task' if job.origin == 'reminder' else 'event'} {job.name}",
            )
            inbox.tell_sent(self.conversation, id_, report.caller, said, by=by, outside=state.marked)
        if job.origin == "event":
            text = f"⚠️ An event from {job.name} could not be dealt with: {report.failure}"
            return Piece(text=shorten(text, 1500)) if report.failure else None
        found = shorten(said or report.silence, KEPT_CHARS)
        waits_until = max((each.expires_at for each in state.pending.values()), default=None)

        def end(old: Reminder) -> Reminder:
            if old.running != job.due:
                return old
            if waits_until:
                return old.but(running_until=waits_until)
            new = old.counting(failed=bool(report.failure)).but(running=None)
            return new.but(found=found, is_found_outside=state.marked) if found else new

        outcome = "failed" if report.failure else "waiting" if waits_until else "answered" if said else "silent"
        fields = {"due": job.due, "at": clock.now(), "text": report.failure or found, "outside": state.marked}
        store.note_run(int(job.name), Run.model_validate({"outcome": outcome, **fields}))
        reminder = store.change(int(job.name), end)
        return wording.gave_up(reminder, report.failure) if reminder and report.failure else None
