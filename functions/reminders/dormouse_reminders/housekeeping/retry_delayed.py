"""Wakes the conversations whose work has been delayed, and calls off the jobs that nobody wants any longer."""

from dormouse import clock
from dormouse.agents import tree
from dormouse.configuration.access import ACCESS, Access
from dormouse.messaging import delays, inbox
from dormouse.messaging.delays import Delay
from dormouse.messaging.entry import MessageContent
from dormouse.reminders import store
from dormouse.reminders.record import Run, parse_run_name
from dormouse.storage import config_table

MAX_CHATS = 200
MAX_JOBS = 25
"""How many jobs one sweep wakes, so that a backlog of them comes back a part at a time."""
LONG_SECONDS = 2 * 86_400
MAX_QUICK_TRIES = LONG_SECONDS // 300
"""After this many tries, one for each sweep, a delay is tried only once an hour."""
HOUR = 3600


def run() -> None:
    due = [each for each in delays.listed() if _is_due(each)]
    if due and config_table.read(Access, ACCESS).paused_at:
        due = [each for each in due if each.cause == "telegram"]
    chats = [each for each in due if not each.conversation.job]
    jobs = [each for each in due if each.conversation.job]
    for delay in (*chats[:MAX_CHATS], *jobs[:MAX_JOBS]):
        _call_off_if_unwanted(delay)
        _fail_if_hopeless(delay)
        inbox.wake(delay.conversation, after=delay.cause)


def _is_due(delay: Delay) -> bool:
    now = clock.now()
    is_resting = delay.tries > MAX_QUICK_TRIES and now - delay.tried_at < HOUR
    return now >= delay.retry_at and not is_resting


def _call_off_if_unwanted(delay: Delay) -> None:
    """Stops a run that has done nothing yet, if its task was cancelled or paused while it waited."""
    if delay.has_begun or (named := parse_run_name(delay.conversation.job or "")) is None:
        return
    id_, due = named
    if (task := store.find(id_)) is None or task.status not in ("cancelled", "paused"):
        return
    inbox.post(tree.entry("stop", "command", delay.conversation, task.creator, MessageContent(text="/stop")))
    store.note_run(id_, Run(due=due, at=clock.now(), outcome="skipped", text=f"It was {task.status} while it waited."))
    store.change(id_, lambda old: old.but(running=None) if old.running == due else None)


def _fail_if_hopeless(delay: Delay) -> None:
    """Tells the parent of a sub-agent that has crashed for days, so that it does not wait for ever."""
    if delay.cause != "crash" or clock.now() - delay.since <= LONG_SECONDS:
        return
    id_ = tree.id_of(delay.conversation)
    if id_ and (agent := tree.find(delay.conversation, id_)) and agent.status == "running":
        tree.report(agent, "dead", "It crashed again and again, and was given up.", failed=True, outside=False)
        tree.stop([agent])
