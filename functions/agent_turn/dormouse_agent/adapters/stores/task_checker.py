"""Runs a task's check, and stores what follows from it.

A change is stored in the run's inbox entry, so that the run reports it however long it is held up. Its result becomes
the one to compare with only when the run has ended well, in `TaskReporter`.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from dormouse import clock
from dormouse.messaging.entry import CheckRun, InboxEntry, Job
from dormouse.messaging.inbox import Inbox
from dormouse.network.reflected_links import without_reflected
from dormouse.policy import links
from dormouse.reminders import checks, store, wording
from dormouse.reminders.checks import Check, CheckState
from dormouse.reminders.record import Reminder, Run
from dormouse.telegram.pieces import Piece
from dormouse.text import shorten
from dormouse.tools.wire import ToolResult
from dormouse_agent.adapters.dispatch import truncation
from dormouse_agent.adapters.dispatch.check_caller import CheckCaller, CheckFailedError
from dormouse_agent.adapters.stores import check_results
from dormouse_agent.checks import authority, comparison, result_text
from dormouse_agent.checks.comparison import Reading

SHOWN_CHARS = 6000
REASON_CHARS = 300
FAILURES_TO_TELL = 3
QUIET_SECONDS = 86_400
"""How long after one notice of failures there is no other, so that a site that comes and goes is no nuisance."""
RENEW_SECONDS = 7 * 86_400
"""How often an unchanged result's file is written again, so that pruning does not take it for an old one."""
NOT_KEPT = "The result has changed, but the earlier one is no longer kept. It is now:\n"


@dataclass
class TaskChecker:
    """Decides with no model whether a task's occurrence needs one."""

    caller: CheckCaller
    refresh_inbox: Callable[[], Awaitable[None]]

    async def check(self, entry: InboxEntry, job: Job, run: CheckRun, seconds: float) -> Piece | None:
        task = await asyncio.to_thread(store.find, int(job.name))
        if task and task.check and task.checked and _is_wanted(task, task.checked, job, run):
            occurrence = _Occurrence(entry, job, run, task, task.check, task.checked)
            try:
                result = await self.caller.read(task.check, entry, job, seconds)
            except CheckFailedError as error:
                notice = await asyncio.to_thread(occurrence.fail, shorten(str(error), REASON_CHARS))
            else:
                notice = await asyncio.to_thread(occurrence.compare, result)
        else:
            notice = None
            await asyncio.to_thread(_drop, entry, job, run)
        await self.refresh_inbox()
        return notice


def _is_wanted(task: Reminder, state: CheckState, job: Job, run: CheckRun) -> bool:
    if task.status == "cancelled" or state.id != run.id:
        return False
    if run.kind == "baseline":
        return not state.fingerprint
    # One that has ended is here again after a crash. Only a notice can be left to do, and a change is for the next.
    return task.running == job.due or (task.running is None and (run.kind == "asked" or state.told_of == job.due))


def _drop(entry: InboxEntry, job: Job, run: CheckRun) -> None:
    store.change(int(job.name), lambda old: _released(old, job, run))
    Inbox.of(entry.conversation).settle(entry.id)


def _released(task: Reminder, job: Job, run: CheckRun) -> Reminder:
    """Returns the task with this occurrence over."""
    if run.kind == "baseline" or task.running != job.due:
        return task
    return task.but(running=None).with_checked(ended=job.due)


@dataclass
class _Occurrence:
    """One check, with the task as it was when that began. Each outcome is safe to repeat after a crash."""

    entry: InboxEntry
    job: Job
    run: CheckRun
    task: Reminder
    check: Check
    state: CheckState

    def compare(self, result: ToolResult) -> Piece | None:
        """Hands a change to the run, or else ends the occurrence. Returns any notice for the chat."""
        new = Reading(self.check, result.text, clock.now(), self.task.zone)
        run = self.run.model_copy(update={"fingerprint": new.fingerprint, "taken_at": int(new.at * 1000)})
        if not self.state.fingerprint:
            return self._take_baseline(new, run)
        difference = self._difference(new)
        if difference and self.task.running != self.job.due:
            return self._tell(None)
        if difference:
            check_results.write(self.task, run.taken_at, new.text)
            self._hand_on(run, difference, has_links=bool(result.links))
            return None
        if new.items is None and new.fingerprint != self.state.fingerprint:
            # An age or a stamp grew older. The next result is judged by how old it is now.
            check_results.write(self.task, run.taken_at, new.text)
            task = self._end(lambda old: self._succeeded(check_results.with_result(old, run)))
            check_results.discard_unneeded(task, self.job.due)
        else:
            renewed = self._renew_file()
            self._end(lambda old: self._succeeded(old).with_checked(**renewed))
        return self._tell(wording.unchanged(self.task) if self.run.kind == "asked" else None)

    def fail(self, reason: str) -> Piece | None:
        """Counts a failure, and returns the notice of it if the chat is to have one."""

        def counted(old: Reminder) -> Reminder:
            state = old.checked or self.state
            is_repeat = self.job.due in (state.ended, state.told_of)
            failures = state.failures if is_repeat else state.failures + 1
            is_lasting = failures >= FAILURES_TO_TELL and clock.now() - state.told_at > QUIET_SECONDS
            new = old.with_checked(failures=failures, checked_at=clock.now())
            if self.run.kind != "due" or not old.goes_on_after(self.job.due) or (is_lasting and not state.is_told):
                return new.with_checked(is_told=True, told_of=self.job.due, told_at=clock.now())
            return new

        task = self._end(counted)
        if not (task.checked and task.checked.told_of == self.job.due):
            return self._tell(None)
        store.note_run(self.task.id, Run(due=self.job.due, at=clock.now(), outcome="failed", text=reason, outside=True))
        return self._tell(wording.check_failed(task, self.job.due, reason))

    def _take_baseline(self, new: Reading, run: CheckRun) -> Piece | None:
        def begun(old: Reminder) -> Reminder:
            is_first = old.checked and not old.checked.fingerprint
            return self._succeeded(check_results.with_result(old, run) if is_first else old)

        check_results.write(self.task, run.taken_at, new.text)
        check_results.discard_unneeded(self._end(begun), self.job.due)
        is_cut = len(new.text) >= result_text.MAX_CHARS
        is_news = is_cut or self.state.is_told or self.run.kind == "asked"
        return self._tell(wording.watching(self.task, result_text.MAX_CHARS if is_cut else None) if is_news else None)

    def _difference(self, new: Reading) -> str:
        if new.fingerprint == self.state.fingerprint:
            return ""
        if (kept := check_results.read(self.task, self.state.taken_at)) is None:
            return NOT_KEPT + new.text
        return comparison.difference(Reading(self.check, kept, self.state.taken_at / 1000, self.task.zone), new)

    def _hand_on(self, run: CheckRun, difference: str, *, has_links: bool) -> None:
        """Puts the difference in the run's entry, which the model is then given as any task's."""
        shown = difference
        if len(difference) > SHOWN_CHARS:
            whole = ToolResult(text=difference, outside=True)
            shown = truncation.keep_and_cut(self.entry.conversation, "change", whole, SHOWN_CHARS)
        written, url = json.dumps(self.check.arguments, ensure_ascii=False), str(self.check.arguments.get("url", ""))
        theirs = without_reflected(links.find(difference), written, url) if has_links else ()
        found = {"difference": shown, "call": f"{self.check.tool} {written}", "since": self.state.taken_at // 1000}
        job = self.job.model_copy(
            update={"check": run.model_copy(update=found), "path": checks.path_of(self.task.id, run.taken_at)}
        )
        known = links.digests([*authority.named_links(self.check, ""), *theirs])
        store.note_run(self.task.id, Run(due=self.job.due, at=clock.now(), outcome="started"))
        store.change(self.task.id, lambda old: self._succeeded(old) if self._is_same_check(old) else None)
        Inbox.of(self.entry.conversation).replace(self.entry.model_copy(update={"job": job, "links": known}))

    def _renew_file(self) -> dict[str, float]:
        """Writes the last result again if that is due, and returns the change to the state. One that went stays so."""
        if clock.now() - self.state.written_at < RENEW_SECONDS:
            return {}
        if (kept := check_results.read(self.task, self.state.taken_at)) is not None:
            check_results.write(self.task, self.state.taken_at, kept)
        return {"written_at": clock.now()}

    def _end(self, edit: Callable[[Reminder], Reminder]) -> Reminder:
        """Stores the end of an occurrence that needs no model, and returns the task."""

        def ended(old: Reminder) -> Reminder:
            return _released(edit(old) if self._is_same_check(old) else old, self.job, self.run)

        task = store.change(self.task.id, ended) or self.task
        if not task.goes_on_after(self.job.due):
            check_results.discard_unneeded(task, self.job.due)
        return task

    def _tell(self, notice: Piece | None) -> Piece | None:
        """Returns the notice. Without one, it settles the entry, so that the occurrence leaves no journal."""
        if notice is None:
            Inbox.of(self.entry.conversation).settle(self.entry.id)
        return notice

    def _is_same_check(self, task: Reminder) -> bool:
        return task.checked is not None and task.checked.id == self.run.id

    @staticmethod
    def _succeeded(task: Reminder) -> Reminder:
        return task.with_checked(failures=0, is_told=False, checked_at=clock.now())
