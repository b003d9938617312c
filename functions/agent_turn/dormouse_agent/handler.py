"""The agent function's entry point."""

import contextlib
import math
from typing import Any

from aws_lambda_powertools.utilities.data_classes import SQSEvent, SQSRecord
from aws_lambda_powertools.utilities.typing import LambdaContext
from botocore.exceptions import BotoCoreError, ClientError

from dormouse import clock
from dormouse.log import logger
from dormouse.messaging import delays
from dormouse.messaging.delays import Delay
from dormouse.messaging.entry import DelayCause, WakeUp
from dormouse.monitoring.dashboard_requests import DashboardRequest
from dormouse.policy.overview import OverviewRequest
from dormouse.runtime import env_vars, event_loop
from dormouse.telegram.errors import UnavailableError
from dormouse_agent import runner
from dormouse_agent.adapters.recall import recaller
from dormouse_agent.adapters.stores.queue_lease import HOLD_SECONDS, QueueLease
from dormouse_agent.adapters.stores.queued_wake_ups import queued_wake_ups
from dormouse_agent.admin import dashboard, doctor, manual_call, permissions
from dormouse_agent.turn.ports import SupersededError

env_vars.require(
    env_vars.STACK,
    env_vars.BUCKET,
    env_vars.TURNS_QUEUE,
    env_vars.JOBS_QUEUE,
    env_vars.PEOPLE_CONCURRENCY,
    env_vars.JOB_CONCURRENCY,
    env_vars.MODEL,
    env_vars.TELEGRAM_API_URL,
    env_vars.DAILY_BUDGET,
    env_vars.MONTHLY_BUDGET,
    *map(env_vars.table, ("approvals", "config", "inbox", "journal", "library", "memory", "messages", "spending")),
)

CLOSING_SECONDS = 10
LONGEST_BACKOFF = 300
QUICK_TRIES = 6  # About two minutes.


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    """Serves wake-ups from the queues, and the direct requests of the CLI, the dashboard and /permissions."""
    if "tool" in event:
        return event_loop.run(manual_call.run(manual_call.ManualCall.model_validate(event))).model_dump(mode="json")
    if "inquiry" in event:
        return event_loop.run(dashboard.answer(DashboardRequest.model_validate(event)))
    if "overview_of" in event:
        return event_loop.run(permissions.overview(OverviewRequest.model_validate(event))).model_dump()
    if "checkup" in event:
        return {"findings": event_loop.run(doctor.run(str(event["checkup"])))}
    if "warm" in event:
        recaller.load_owners_history()
        return {}
    deadline = clock.now() + context.get_remaining_time_in_millis() / 1000 - CLOSING_SECONDS
    failed = [record.message_id for record in SQSEvent(event).records if not _handle(record, deadline)]
    return {"batchItemFailures": [{"itemIdentifier": message_id} for message_id in failed]}


def _handle(record: SQSRecord, deadline: float) -> bool:
    """Runs the conversation of one wake-up. Returns False if the message should be delivered again."""
    is_job = record.event_source_arn.rpartition(":")[2] == env_vars.JOBS_QUEUE().rpartition("/")[2]
    lease = QueueLease((env_vars.JOBS_QUEUE if is_job else env_vars.TURNS_QUEUE)(), record.receipt_handle)
    attempt = int(record.attributes.approximate_receive_count)
    wake_up = None
    try:
        wake_up = WakeUp.model_validate_json(record.body)
        logger.append_keys(conversation=wake_up.conversation.key)
        if wake_up.for_inbox and attempt == 1 and queued_wake_ups.deal_with(wake_up.conversation, _sent_at(record)):
            return True
        redelivered = attempt > 1 or wake_up.after in ("aws", "crash")
        event_loop.run(lease.hold_during(runner.run_conversation(wake_up, redelivered=redelivered, deadline=deadline)))
    except SupersededError:
        # The message stays: should the other runner die, it may be the only wake-up left.
        logger.warning("Another runner has this conversation")
    except Exception as error:
        if wake_up and runner.is_outage(error):
            return _wait_out(error, wake_up, lease, attempt)
        logger.exception("The turn crashed")
        lease.hide_for(min(2 ** (attempt - 1), HOLD_SECONDS))
    else:
        return True
    return False


def _sent_at(record: SQSRecord) -> float:
    return int(record.attributes.sent_timestamp) / 1000


def _wait_out(error: Exception, wake_up: WakeUp, lease: QueueLease, attempt: int) -> bool:
    """Leaves a short outage of Telegram or AWS to the queue, and a long one to the sweep. Returns True for the latter.

    If DynamoDB is too far down to store the delay, the wake-up ends as a dead letter, and the sweep stores it later.
    """
    is_telegram = isinstance(error, UnavailableError)
    logger.warning(f"{'Telegram' if is_telegram else 'AWS'} is unavailable", reason=str(error))
    wait = error.retry_in if isinstance(error, UnavailableError) else 0
    if attempt > QUICK_TRIES or wait > LONGEST_BACKOFF or wake_up.after in ("telegram", "aws"):
        cause: DelayCause = "telegram" if is_telegram else "aws"
        with contextlib.suppress(BotoCoreError, ClientError):
            delays.note(Delay(conversation=wake_up.conversation, cause=cause, retry_at=clock.now() + wait))
            return True
    lease.hide_for(math.ceil(min(max(wait, 2**attempt), LONGEST_BACKOFF)))
    return False
