"""Checks that work moves: the queues, the account's quota and the schedules."""

from collections import Counter
from typing import Any

from dormouse import clock
from dormouse.configuration.access import ACCESS, Access
from dormouse.messaging import inbox
from dormouse.monitoring.problems import SWEEP_STATE, SweepState
from dormouse.monitoring.queue_depth import depth
from dormouse.reminders import store
from dormouse.runtime import aws, env_vars
from dormouse.storage import config_table
from dormouse.text import duration
from dormouse_cli import dead_letters
from dormouse_cli.connection import Connection
from dormouse_cli.doctor.finding import Findings, failed, ok, warning

LATE_SECONDS = 900
SEE_LOGS = "See `dormouse logs --errors`."


def _mappings() -> list[dict[str, Any]]:
    """Returns the event source mappings through which queues trigger the agent's function."""
    listed = aws.client("lambda").list_event_source_mappings(FunctionName=aws.function_name("agent"))
    return list(listed["EventSourceMappings"])


def queues(connection: Connection) -> Findings:
    """Checks that each queue has a trigger, and that nothing is stalled or a dead letter."""
    mappings = {each["EventSourceArn"].rpartition(":")[2]: each for each in _mappings()}
    for name, url in (("Turns", env_vars.TURNS_QUEUE()), ("Jobs", env_vars.JOBS_QUEUE())):
        if (mapping := mappings.get(url.rpartition("/")[2])) is None:
            yield failed(f"Nothing reads the {name} queue.", "Add it as a trigger of the agent's function.")
        elif mapping["State"] == "Disabled":
            fix = f"Run `aws lambda update-event-source-mapping --uuid {mapping['UUID']} --enabled`."
            yield failed(f"The {name} queue's trigger is off.", fix)
        else:
            yield ok(f"{name}: {depth(url)}.")
    if (old := inbox.stalled(1)) and not config_table.read(Access, ACCESS).paused_at:
        yield warning(f"Something has waited in {old[0]['lane']} for over {duration(inbox.STALLED_SECONDS)}.", SEE_LOGS)
    held_up = dead_letters.outstanding(connection)
    for reason, count in Counter(each.reason for each in held_up if each.cause == "delayed").items():
        yield warning(f"Held up: {count}. {reason}", "The sweep keeps trying. `dormouse dead-letters list` shows them.")
    if letters := [each for each in held_up if each.cause != "delayed"]:
        keys = ", ".join(letter.conversation.key for letter in letters[:5])
        yield failed(f"Dead letters: {keys}.", f"{SEE_LOGS} Then run `dormouse dead-letters retry`.")


def quota(connection: Connection) -> Findings:
    """Checks that the account's concurrency leaves room for the turns' tools."""
    limit = aws.client("lambda").get_account_settings()["AccountLimit"]["ConcurrentExecutions"]
    turns = sum(each.get("ScalingConfig", {}).get("MaximumConcurrency", 0) for each in _mappings())
    text = f"{turns} turns may run at once, and the account allows {limit} executions"
    if turns * 2 <= limit:
        yield ok(f"{text}.")
    else:
        fix = 'Ask for more "Concurrent executions" in Service Quotas, or lower PeopleConcurrency and JobConcurrency.'
        yield failed(f"{text}: turns can starve their own tools.", fix)


def schedules(connection: Connection) -> Findings:
    """Checks that the sweep runs, and that no reminder is overdue."""
    now, swept_at = clock.now(), config_table.read(SweepState, SWEEP_STATE).swept_at
    fix = f"Check that the schedule in the group {connection.stack} is enabled in EventBridge Scheduler. {SEE_LOGS}"
    if not swept_at:
        yield warning("The sweep has not run yet.", f"A new stack needs five minutes. Otherwise: {fix}")
    elif now - swept_at > LATE_SECONDS:
        yield failed(f"The sweep last ran {duration(now - swept_at)} ago.", fix)
    else:
        yield ok(f"The sweep ran {duration(now - swept_at)} ago.")
    is_paused = bool(config_table.read(Access, ACCESS).paused_at)
    active = [each for each in store.live(store.NEVER - 1) if not (is_paused and each.mode == "task")]
    if late := [str(each.id) for each in active if each.due < now - LATE_SECONDS]:
        yield failed(
            f"Reminders that are overdue: {', '.join(late[:10])}.", "See `dormouse logs --function reminders`."
        )
    else:
        yield ok(f"No reminder is overdue, of {len(active)}.")
