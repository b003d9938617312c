"""Creates and deletes schedules in EventBridge Scheduler.

Each is for all the reminders that are due at one time, is in UTC, and deletes itself once it has fired.
"""

from datetime import UTC, datetime

from botocore.exceptions import ClientError

from dormouse.reminders.changes import ScheduleRequest
from dormouse.runtime import aws, env_vars


def create(due: int, function_arn: str) -> None:
    try:
        aws.client("scheduler").create_schedule(
            Name=_name(due),
            GroupName=env_vars.STACK(),
            ScheduleExpression=f"at({datetime.fromtimestamp(due, UTC):%Y-%m-%dT%H:%M:%S})",
            FlexibleTimeWindow={"Mode": "OFF"},
            ActionAfterCompletion="DELETE",
            Target={
                "Arn": function_arn,
                "RoleArn": env_vars.SCHEDULER_ROLE(),
                "Input": ScheduleRequest(kind="fire", due=due).model_dump_json(),
            },
        )
    except ClientError as error:
        if aws.error_code(error) != "ConflictException":
            raise


def delete(due: int) -> None:
    try:
        aws.client("scheduler").delete_schedule(Name=_name(due), GroupName=env_vars.STACK())
    except ClientError as error:
        if aws.error_code(error) != "ResourceNotFoundException":
            raise


def _name(due: int) -> str:
    return f"reminder-{due}"
