"""Limits how many updates a member may send in a minute. Every delivery of one update gets the same answer."""

from dormouse.messaging.inbox import REMEMBER_SECONDS
from dormouse.storage import config_table

MEMBER_MESSAGES_PER_MINUTE = 20
TICKS_PER_MINUTE = 100


def minute_of(update_id: int, sent_at: int | None) -> int:
    """Returns the minute in which an update counts.

    That is when it was sent, so that a backlog after an outage is not mistaken for a flood. A press or a vote has no
    date, and counts when it first came.
    """
    return (sent_at or config_table.first_time(f"rate:update:{update_id}", lasts=REMEMBER_SECONDS)) // 60


def admit(user_id: int, minute: int, update_id: int) -> bool:
    """Counts an update unless it has been counted, and returns whether it is within its sender's rate."""
    counter, number = f"rate:{user_id}:{minute}", abs(update_id)
    if config_table.admit(counter, str(number), MEMBER_MESSAGES_PER_MINUTE, lasts=REMEMBER_SECONDS):
        return True
    # If its first delivery failed before it was counted, later updates have taken its place. Ids tell their order.
    earlier = sum(int(each) < number for each in config_table.members(counter))
    return earlier < MEMBER_MESSAGES_PER_MINUTE and config_table.admit(
        counter, str(number), 2 * MEMBER_MESSAGES_PER_MINUTE, lasts=REMEMBER_SECONDS
    )


def admit_tick(user_id: int, minute: int, update_id: int) -> bool:
    """Counts a tap on a list's item, which has a rate of its own. Past that, it counts as a message."""
    counter = f"rate:ticks:{user_id}:{minute}"
    return config_table.admit(counter, str(abs(update_id)), TICKS_PER_MINUTE, lasts=REMEMBER_SECONDS)
