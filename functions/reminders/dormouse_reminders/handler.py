"""The reminders function's entry point: fires or arms reminders, or runs the sweep.

It is invoked by EventBridge Scheduler, and by whatever has changed a reminder.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from dormouse.log import logger
from dormouse.reminders import store
from dormouse.reminders.changes import ScheduleRequest
from dormouse.runtime import env_vars
from dormouse.telegram.errors import UnavailableError
from dormouse_reminders.housekeeping import (
    arm_reminders,
    expire_approvals,
    keep_functions_active,
    report_dead_letters,
    report_errors,
    retry_mcp_servers,
    sync_default_tasks,
    wake_stalled,
    warm_functions,
)
from dormouse_reminders.scheduler import ArmAll, ReminderScheduler, unarmed

env_vars.require(
    env_vars.STACK,
    env_vars.DEAD_LETTER_QUEUE,
    env_vars.SCHEDULER_ROLE,
    env_vars.TELEGRAM_API_URL,
    *map(env_vars.table, ("config", "inbox", "reminders")),
)

RESERVE_MS = 30_000
"""No more reminders are armed once the invocation has only this much time left."""


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> None:
    request, scheduler = ScheduleRequest.model_validate(event), ReminderScheduler(context.invoked_function_arn)

    def arm_all(ids: Iterable[int]) -> None:
        """Arms each of the reminders. Those that there is no time for are left to the next sweep."""
        for id_ in ids:
            if context.get_remaining_time_in_millis() > RESERVE_MS:
                _attempt(partial(scheduler.arm, id_))

    if request.kind == "fire":
        scheduler.fire(request.id, request.due)
    elif request.kind == "run":
        scheduler.run_now(request.id, request.due)
    elif request.id:
        scheduler.arm(request.id)
    elif request.kind == "arm":
        arm_all(unarmed(store.NEVER - 1))
    else:
        _sweep(arm_all)


def _sweep(arm_all: ArmAll) -> None:
    """Runs every housekeeping job, in order."""
    jobs: tuple[Callable[[], None], ...] = (
        # These two come first, because they stop arming reminders when time runs short.
        partial(arm_reminders.run, arm_all),
        partial(sync_default_tasks.run, arm_all),
        wake_stalled.run,
        expire_approvals.run,
        report_dead_letters.run,
        retry_mcp_servers.run,
        warm_functions.run,
        # This reads the time of the previous sweep, so it comes before `report_errors`, which overwrites that.
        keep_functions_active.run,
        report_errors.run,
    )
    for job in jobs:
        _attempt(job)


def _attempt(job: Callable[[], None]) -> None:
    """Runs one job and logs its failure, which must not stop the others."""
    try:
        job()
    except UnavailableError as error:
        logger.warning("Telegram is unavailable", reason=str(error))
    except Exception:
        logger.exception("A part of the sweep failed")
