"""Starting a run of a task: a new conversation, on the queue that cannot starve people."""

from dormouse import clock
from dormouse.configuration import preferences
from dormouse.configuration.access import Access
from dormouse.identity import Caller, Conversation, Role
from dormouse.messaging import inbox
from dormouse.messaging.entry import InboxEntry, Job, MessageContent
from dormouse.storage import config_table


def as_now(creator: Caller, where: Conversation, access: Access) -> Caller | None:
    """With no more authority than they had then or have now. None if they have none."""
    role = access.role_of(creator.user_id, where)
    if role is Role.STRANGER:
        return None
    return creator if role.covers(creator.role) else creator.model_copy(update={"role": role})


def start(run: str, job: Job, text: str, caller: Caller, where: Conversation, *, marked: bool = False) -> None:
    """Safe to repeat for the same `run`."""
    person, now = config_table.read(preferences.PersonPreferences, preferences.person_id(caller.user_id)), clock.now()
    entry = InboxEntry(
        id="start",
        at=int(now),
        received=now,
        kind="job",
        conversation=where.model_copy(update={"job": run, "is_quiet": person.is_quiet(clock.utc_now())}),
        caller=caller.model_copy(update={"timezone": person.zone}),
        said=MessageContent(text=text),
        job=job,
        outside=marked,
    )
    inbox.post(entry)
