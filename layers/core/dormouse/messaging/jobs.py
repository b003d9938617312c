"""Starts a run of a task. It is a new conversation on the jobs queue, where it cannot hold up people's turns."""

from dormouse import clock
from dormouse.configuration import group_upgrades, owner, preferences
from dormouse.configuration.access import Access
from dormouse.identity import Caller, Conversation, Role
from dormouse.messaging import inbox
from dormouse.messaging.entry import InboxEntry, Job, MessageContent
from dormouse.storage import config_table

EVENT_PREFIX = "event-"
"""The start of the job name of an event's task."""


def is_event(conversation: Conversation) -> bool:
    return (conversation.job or "").startswith(EVENT_PREFIX)


def with_current_role(creator: Caller, where: Conversation, access: Access) -> Caller | None:
    """Returns a task's creator with the lesser of the roles that they had then and have now.

    None if they have no access.
    """
    role = access.role_of(creator.user_id, where)
    if role is Role.STRANGER:
        return None
    return creator if role.covers(creator.role) else creator.model_copy(update={"role": role})


def start(run: str, job: Job, text: str, caller: Caller, where: Conversation, *, marked: bool = False) -> None:
    """Starts the run by posting its first inbox entry. Safe to repeat for the same `run`."""
    person = config_table.read(preferences.PersonPreferences, preferences.person_id(caller.user_id))
    caller, now = owner.refreshed(caller), clock.now()
    entry = InboxEntry(
        id="start",
        at=int(now),
        received=now,
        kind="job",
        conversation=group_upgrades.current(where).model_copy(
            update={"job": run, "is_quiet": person.is_quiet(clock.utc_now(), caller.timezone)}
        ),
        caller=caller,
        said=MessageContent(text=text),
        job=job,
        outside=marked,
    )
    inbox.post(entry)
