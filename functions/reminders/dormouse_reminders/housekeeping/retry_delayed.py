"""Wakes the conversations whose work has been delayed."""

from dormouse import clock
from dormouse.agents import tree
from dormouse.configuration.access import ACCESS, Access
from dormouse.messaging import delays, inbox, jobs
from dormouse.messaging.delays import Delay
from dormouse.storage import config_table

MAX_CHATS = 200
MAX_JOBS = 25
MAX_EVENTS = 5
"""How many events one sweep wakes, so that a backlog of them comes back a few at a time, and after the tasks."""
LONG_SECONDS = 2 * 86_400
MAX_QUICK_TRIES = LONG_SECONDS // 300
"""After this many tries, one for each sweep, a delay is tried only once an hour."""
HOUR = 3600


def run() -> None:
    due = [each for each in delays.listed() if _is_due(each)]
    if not due or config_table.read(Access, ACCESS).paused_at:
        return
    chats = [each for each in due if not each.conversation.job]
    events = [each for each in due if jobs.is_event(each.conversation)]
    others = [each for each in due if each.conversation.job and not jobs.is_event(each.conversation)]
    for delay in (*chats[:MAX_CHATS], *others[:MAX_JOBS], *events[:MAX_EVENTS]):
        _fail_if_hopeless(delay)
        inbox.wake(delay.conversation, after=delay.cause)


def _is_due(delay: Delay) -> bool:
    now = clock.now()
    is_resting = delay.tries > MAX_QUICK_TRIES and now - delay.tried_at < HOUR
    return now >= delay.retry_at and not is_resting


def _fail_if_hopeless(delay: Delay) -> None:
    """Tells the parent of a sub-agent that has crashed for days, so that it does not wait for ever."""
    if delay.cause != "crash" or clock.now() - delay.since <= LONG_SECONDS:
        return
    id_ = tree.id_of(delay.conversation)
    if id_ and (agent := tree.find(delay.conversation, id_)) and agent.status == "running":
        tree.report(agent, "dead", "It crashed again and again, and was given up.", failed=True, outside=False)
        tree.stop([agent])
