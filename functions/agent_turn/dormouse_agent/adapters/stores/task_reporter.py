"""Records how a task's run went."""

import asyncio
from dataclasses import dataclass

from dormouse import clock
from dormouse.i18n import tr
from dormouse.identity import Conversation
from dormouse.messaging import inbox
from dormouse.messaging.entry import Job
from dormouse.reminders import store, wording
from dormouse.reminders.record import Reminder, Run
from dormouse.telegram.pieces import Piece
from dormouse.text import shorten
from dormouse_agent.adapters.stores import check_results
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import JobReport

KEPT_CHARS = 4000


@dataclass
class TaskReporter:
    """Stores a run's outcome for the task's next run, and tells the chat's conversation what the task said."""

    conversation: Conversation

    async def report(self, job: Job, report: JobReport, state: State) -> Piece | None:
        return await asyncio.to_thread(self._report, job, report, state)

    def _report(self, job: Job, report: JobReport, state: State) -> Piece | None:
        if said := shorten("\n\n".join(report.said), 2 * KEPT_CHARS):
            id_, by = (
                f"{self.conversation.job}:{state.seq}",
                f"{'task' if job.origin == 'reminder' else 'event'} {job.name}",
            )
            inbox.tell_sent(self.conversation, id_, report.caller, said, by=by, outside=state.trust.marked)
        if job.origin == "event":
            text = tr(
                "⚠️ An event from {source} could not be dealt with: {reason}", source=job.name, reason=report.failure
            )
            return Piece(text=shorten(text, 1500)) if report.failure else None
        found = shorten(said or report.silence, KEPT_CHARS)
        waits_until = max((each.expires_at for each in state.pending.values()), default=None)

        def end(old: Reminder) -> Reminder:
            if old.running != job.due:
                return old
            if job.check and (said or not report.failure):  # Otherwise the next check finds the change again.
                old = check_results.with_result(old, job.check)
            if waits_until:
                return old.but(running_until=waits_until)
            new = (old.counting(failed=bool(report.failure)) if report.is_own_failure else old).but(running=None)
            return new.but(found=found, is_found_outside=state.trust.marked) if found else new

        if report.failure:
            outcome = "failed"
        elif waits_until:
            outcome = "waiting"
        else:
            outcome = "answered" if said else "silent"
        fields = {"due": job.due, "at": clock.now(), "text": report.failure or found, "outside": state.trust.marked}
        store.note_run(int(job.name), Run.model_validate({"outcome": outcome, **fields}))
        reminder = store.change(int(job.name), end)
        if reminder and job.check:
            check_results.discard_unneeded(reminder, job.due)
        return wording.gave_up(reminder, report.failure) if reminder and report.failure else None
