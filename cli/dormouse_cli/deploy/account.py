"""Operations on an AWS account and one CloudFormation stack in it."""

import contextlib
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

import boto3
import click
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError

from dormouse.runtime.aws import error_code

NEVER_WORKED = ("ROLLBACK_COMPLETE", "ROLLBACK_FAILED", "CREATE_FAILED", "REVIEW_IN_PROGRESS")
"""The statuses after a first deployment failed or was broken off.

Such a stack holds no data, and can only be deleted.
"""
POLL_SECONDS = 2
TABLE = "AWS::DynamoDB::Table"
BUCKET = "AWS::S3::Bucket"
DATA = (TABLE, BUCKET)


@dataclass(frozen=True)
class Stack:
    """A stack as CloudFormation describes it."""

    status: str
    parameters: dict[str, str]
    outputs: dict[str, str]


@contextlib.contextmanager
def plain_errors() -> Iterator[None]:
    """Turns an error of AWS into a message for the user."""
    try:
        yield
    except NoCredentialsError:
        raise click.ClickException(
            "No AWS credentials. Run `aws login` or `aws configure`, or set AWS_PROFILE."
        ) from None
    except (BotoCoreError, ClientError) as error:
        raise click.ClickException(f"AWS: {error}") from None


class Account:
    """The user's AWS account and region, and the stack called `name` there, which need not exist."""

    def __init__(self, stack: str) -> None:
        self.name = stack
        self._session = boto3.Session()
        if not (region := self._session.region_name):
            raise click.ClickException("No AWS region is set. Give --region, or run `aws configure`.")
        self.region: str = region
        self.id: str = self.client("sts").get_caller_identity()["Account"]
        self._stacks = self.client("cloudformation")

    def client(self, service: str) -> Any:
        return self._session.client(service)

    def quota(self) -> int:
        """Returns how many Lambda executions the account allows at once."""
        return int(self.client("lambda").get_account_settings()["AccountLimit"]["ConcurrentExecutions"])

    def stack(self) -> Stack | None:
        try:
            [found] = self._stacks.describe_stacks(StackName=self.name)["Stacks"]
        except ClientError as error:
            if error_code(error) == "ValidationError" and "does not exist" in str(error):
                return None
            raise
        if found["StackStatus"] == "DELETE_COMPLETE":
            return None
        return Stack(
            found["StackStatus"],
            {each["ParameterKey"]: each.get("ParameterValue", "") for each in found.get("Parameters", ())},
            {each["OutputKey"]: each["OutputValue"] for each in found.get("Outputs", ())},
        )

    def settled(self) -> Stack | None:
        """Waits until CloudFormation has finished with the stack. Returns it, or None if there is none."""
        while (stack := self.stack()) and stack.status.endswith("_IN_PROGRESS") and stack.status not in NEVER_WORKED:
            time.sleep(POLL_SECONDS)
        return stack

    def create(self, template: dict[str, Any]) -> list[str]:
        """Creates the stack without SAM, and waits. Returns why it failed, if it did."""
        body = json.dumps(template)
        self._stacks.create_stack(StackName=self.name, TemplateBody=body, Capabilities=["CAPABILITY_IAM"])
        stack = self.settled()
        if stack and stack.status == "CREATE_COMPLETE":
            return []
        return self.failures() or [f"{self.name}: no reason was given"]

    def delete(self) -> None:
        self._stacks.delete_stack(StackName=self.name)
        if self.settled():
            raise click.ClickException("\n".join([f"{self.name} could not be deleted.", *self.failures()]))

    def last_event(self) -> str | None:
        """Returns the id of the stack's newest event, if there is a stack."""
        events = self._stacks.describe_stack_events(StackName=self.name)["StackEvents"] if self.stack() else []
        return events[0]["EventId"] if events else None

    def failures(self, after: str | None = None) -> list[str]:
        """Returns why the last operation failed, first cause first.

        Events up to the one with the id `after` are left out.
        """
        pages = self._stacks.get_paginator("describe_stack_events").paginate(StackName=self.name)
        newest_first = (event for page in pages for event in page["StackEvents"])
        events = takewhile(lambda event: event["EventId"] != after, newest_first)
        reasons = [
            f"{event['LogicalResourceId']}: {reason.partition('Message returned: ')[2] or reason}"
            for event in takewhile(lambda event: event.get("ResourceStatusReason") != "User Initiated", events)
            if event["ResourceStatus"].endswith("_FAILED")
            and "cancelled" not in (reason := event.get("ResourceStatusReason", "no reason was given"))
        ]
        return list(dict.fromkeys(reversed(reasons)))[:5]

    def resources(self, *kinds: str) -> dict[str, str]:
        """Returns the type of each of the stack's resources of these types, by its name or ARN."""
        pages = self._stacks.get_paginator("list_stack_resources").paginate(StackName=self.name)
        resources = (each for page in pages for each in page["StackResourceSummaries"])
        return {
            each["PhysicalResourceId"]: each["ResourceType"]
            for each in resources
            if each["ResourceType"] in kinds and each.get("PhysicalResourceId")
        }

    def secrets(self) -> list[str]:
        """Returns the names of the stack's secrets in Parameter Store."""
        paginator = self.client("ssm").get_paginator("get_parameters_by_path")
        pages = paginator.paginate(Path=f"/dormouse/{self.name}/", Recursive=True)
        return [each["Name"] for page in pages for each in page["Parameters"]]

    def erase(self, data: dict[str, str]) -> list[str]:
        """Deletes these tables and buckets, and every secret. Returns a line for each backup that remains."""
        s3, ssm, remaining = self.client("s3"), self.client("ssm"), []
        for name, kind in data.items():
            if kind == TABLE:
                remaining += self._erase_table(name)
                continue
            for page in s3.get_paginator("list_objects_v2").paginate(Bucket=name):
                if objects := [{"Key": each["Key"]} for each in page.get("Contents", ())]:
                    s3.delete_objects(Bucket=name, Delete={"Objects": objects})
            s3.delete_bucket(Bucket=name)
        for name in self.secrets():
            ssm.delete_parameter(Name=name)
        return remaining

    def _erase_table(self, name: str) -> list[str]:
        """Deletes a table, and returns a line for each backup that remains.

        If point-in-time recovery is on when a table is deleted, DynamoDB keeps a backup of it for 35 days.
        """
        tables, remaining = self.client("dynamodb"), []
        try:
            pages = tables.get_paginator("list_backups").paginate(TableName=name, BackupType="ALL")
            remaining += [f"The backup {each['BackupArn']}" for page in pages for each in page["BackupSummaries"]]
        except ClientError as error:
            remaining.append(f"Any backups that you made of {name}, which could not be listed ({error_code(error)})")
        try:
            off = {"PointInTimeRecoveryEnabled": False}
            tables.update_continuous_backups(TableName=name, PointInTimeRecoverySpecification=off)
        except ClientError as error:
            cause = f"point-in-time recovery could not be turned off ({error_code(error)})"
            remaining.append(f"The backup {name}$DeletedTableBackup, for 35 days: {cause}")
        tables.delete_table(TableName=name)
        return remaining
