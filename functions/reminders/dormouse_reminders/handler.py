"""Called by EventBridge Scheduler, and by whatever has changed a reminder."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from dormouse import clock
from dormouse.log import logger
from dormouse.mcp import management
from dormouse.reminders import store
from dormouse.reminders.changes import ScheduleRequest
from dormouse.runtime import env_vars
from dormouse.telegram.errors import UnavailableError
from dormouse_reminders.housekeeping import (
    expire_approvals,
    report_dead_letters,
    report_errors,
    sync_default_tasks,
    wake_stalled,
    warm_functions,
)
from dormouse_reminders.scheduler import HORIZON_SECONDS, ReminderScheduler, unarmed

env_vars.require(
    env_vars.STACK,
    env_vars.DEAD_LETTER_QUEUE,
    env_vars.SCHEDULER_ROLE,
    env_vars.TELEGRAM_API_URL,
    *map(env_vars.table, ("config", "inbox", "reminders")),
)

RESERVE_MS = 30_000


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> None:
    order, chain = ScheduleRequest.model_validate(event), ReminderScheduler(context.invoked_function_arn)

    def arm_all(ids: Iterable[int]) -> None:
        """What there is no time for is left to the next sweep."""
        for id_ in ids:
            if context.get_remaining_time_in_millis() > RESERVE_MS:
                _attempt(partial(chain.arm, id_))

    if order.kind == "fire":
        chain.fire(order.id, order.due)
    elif order.kind == "run":
        chain.run_now(order.id, order.due)
    elif order.id:
        chain.arm(order.id)
    elif order.kind == "arm":
        arm_all(unarmed(store.NEVER - 1))
    else:
        _attempt(lambda: arm_all(unarmed(clock.now() + HORIZON_SECONDS)))
        _attempt(lambda: arm_all(sync_default_tasks.reconcile()))
        for part in (wake_stalled.wake, expire_approvals.end, report_dead_letters.drain, management.retry_due):
            _attempt(part)
        for part in (warm_functions.keep_warm, warm_functions.keep_active, report_errors.report):
            _attempt(part)


def _attempt(part: Callable[[], None]) -> None:
    """One part's failure must not stop the others."""
    try:
        part()
    except UnavailableError as error:
        logger.warning("Telegram is unavailable", reason=str(error))
    except Exception:
        logger.exception("A part of the sweep failed")
