"""The reminders function's entry point: fires or arms reminders, or runs the sweep.

It is invoked by EventBridge Scheduler, and by whatever has changed a reminder.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from dormouse.log import logger
from dormouse.reminders.changes import ScheduleRequest
from dormouse.runtime import env_vars
from dormouse_reminders import agenda_reading
from dormouse_reminders.housekeeping import (
    arm_reminders,
    collect_dead_letters,
    delete_unused_passwords,
    end_temporary_zones,
    expire_approvals,
    keep_functions_active,
    merge_upgraded_groups,
    move_fixed_zones,
    report_delays,
    report_errors,
    resume_forgetting,
    retry_delayed,
    retry_mcp_servers,
    start_pruning,
    sync_default_tasks,
    wake_for_cache,
    wake_stalled,
    warm_functions,
)
from dormouse_reminders.scheduler import ReminderScheduler, attempt, unarmed

env_vars.require(
    env_vars.STACK,
    env_vars.BUCKET,
    env_vars.DEAD_LETTER_QUEUE,
    env_vars.SCHEDULER_ROLE,
    env_vars.TELEGRAM_API_URL,
    *map(env_vars.table, ("config", "inbox", "reminders")),
)

RESERVE_MS = 45_000
"""No more reminders are armed or fired once the invocation has only this much time left."""


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> None:
    request = ScheduleRequest.model_validate(event)
    scheduler = ReminderScheduler(
        context.invoked_function_arn, has_time=lambda: context.get_remaining_time_in_millis() > RESERVE_MS
    )
    if request.kind == "fire" and request.id:
        scheduler.fire(request.id, request.due)
    elif request.kind == "fire":
        scheduler.fire_due(request.due)
    elif request.kind == "run":
        scheduler.run_now(request.id, request.due)
    elif request.kind == "collect":
        collect_dead_letters.run()
    elif request.kind == "read":
        scheduler.arm_all(agenda_reading.run(request.id))
    elif request.id:
        scheduler.arm(request.id)
    elif request.kind == "arm":
        scheduler.arm_all(unarmed())
    else:
        _sweep(scheduler)
    scheduler.fire_soon()


def _sweep(scheduler: ReminderScheduler) -> None:
    """Runs every housekeeping job, in order."""
    jobs: tuple[Callable[[], None], ...] = (
        # First, so that the jobs below know which conversations an outage has held up.
        collect_dead_letters.run_if_any,
        # Before the work is tried again, so that no notice follows its result.
        report_delays.run,
        # Before reminders are fired, so that they are at home first.
        end_temporary_zones.run,
        # Before delayed runs can end, so that a task whose last run is still to come skips what it has missed.
        partial(arm_reminders.run, scheduler),
        partial(sync_default_tasks.run, scheduler),
        partial(move_fixed_zones.run, scheduler),
        # Before the next two, which set going what an outage kept from being sent or read.
        expire_approvals.run,
        wake_stalled.run,
        retry_delayed.run,
        wake_for_cache.run,
        resume_forgetting.run,
        retry_mcp_servers.run,
        merge_upgraded_groups.run,
        delete_unused_passwords.run,
        start_pruning.run,
        warm_functions.run,
        # This reads the time of the previous sweep, so it comes before `report_errors`, which overwrites that.
        keep_functions_active.run,
        report_errors.run,
    )
    for job in jobs:
        attempt(job)
