"""Creates and deletes schedules in EventBridge Scheduler.

Each is for one occurrence of a reminder, is in UTC, and deletes itself once it has fired.
"""

from datetime import UTC, datetime

from botocore.exceptions import ClientError

from dormouse.reminders.changes import ScheduleRequest
from dormouse.runtime import aws, env_vars


def create(id_: int, due: int, function_arn: str) -> None:
    try:
        aws.client("scheduler").create_schedule(
            Name=_name(id_, due),
            GroupName=env_vars.STACK(),
            ScheduleExpression=f"at({datetime.fromtimestamp(due, UTC):%Y-%m-%dT%H:%M:%S})",
            FlexibleTimeWindow={"Mode": "OFF"},
            ActionAfterCompletion="DELETE",
            Target={
                "Arn": function_arn,
                "RoleArn": env_vars.SCHEDULER_ROLE(),
                "Input": ScheduleRequest(kind="fire", id=id_, due=due).model_dump_json(),
            },
        )
    except ClientError as error:
        if aws.error_code(error) != "ConflictException":
            raise


def delete(id_: int, due: int) -> None:
    try:
        aws.client("scheduler").delete_schedule(Name=_name(id_, due), GroupName=env_vars.STACK())
    except ClientError as error:
        if aws.error_code(error) != "ResourceNotFoundException":
            raise


def _name(id_: int, due: int) -> str:
    return f"reminder-{id_}-{due}"
