"""Finds out whether delayed work is still wanted."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from dormouse import clock
from dormouse.configuration import event_sources
from dormouse.identity import Caller, Conversation, Role
from dormouse.messaging.entry import Job
from dormouse.reminders import store
from dormouse.reminders.record import Run
from dormouse_agent.adapters.stores.turn_config import StoredTurnConfig


@dataclass
class StoredDelayedWork:
    """Compares a conversation's work with the present access, tasks and sources of events."""

    conversation: Conversation
    config: StoredTurnConfig

    async def call_off(self, job: Job | None, callers: Sequence[Caller], *, has_cancelled: bool) -> str | None:
        return await asyncio.to_thread(self._call_off, job, callers, has_cancelled)

    def _call_off(self, job: Job | None, callers: Sequence[Caller], has_cancelled: bool) -> str | None:
        reason = None
        if all(self.config.access.role_of(each.user_id, self.conversation) is Role.STRANGER for each in callers):
            reason = "The person who asked for it no longer has access."
        elif job and job.origin == "event" and job.name not in event_sources.listed():
            reason = "Its source was removed while it waited."
        elif job and job.origin == "reminder" and not has_cancelled:
            task = store.find(int(job.name))
            if task and task.status in ("cancelled", "paused"):
                reason = f"It was {task.status} while it waited."
        if reason and job and job.origin == "reminder":
            store.note_run(int(job.name), Run(due=job.due, at=clock.now(), outcome="skipped", text=reason))
            store.change(int(job.name), lambda old: old.but(running=None) if old.running == job.due else None)
        return reason
