"""A small stack, created and deleted before a first deployment, that finds out what the account and region allow.

No API tells whether a region has tenant isolation, or how much memory an account may give a function.
"""

from secrets import token_hex
from typing import Any

import botocore.session
import click
from botocore.exceptions import ClientError

from dormouse_cli.deploy import memory
from dormouse_cli.deploy.account import Account

NEEDS = {
    "IsolatedFunction": "Lambda's tenant isolation, which keeps each chat's commands and browser apart",
    "Api": "an HTTP API of API Gateway",
    "Schedules": "EventBridge Scheduler",
}
"""What Dormouse cannot do without and some regions lack, by the resource that tries it."""
SPEECH = {
    "transcribe": "Amazon Transcribe, the bot may not understand voice notes",
    "polly": "Amazon Polly, the bot may not be able to speak",
}
OTHER_REGION = "Nothing was deployed. Choose another region, such as --region us-east-1 or --region eu-west-1."


def run(stack: str, megabytes: int) -> int:
    """Returns how many of `megabytes` a function may have. Raises if the region lacks something that is needed."""
    trial = Account(f"{stack}-trial-{token_hex(3)}")
    try:
        failures = trial.create(template(megabytes))
    except ClientError as error:
        if "Unrecognized resource types" not in str(error):
            raise
        raise click.ClickException(
            f"{trial.region} lacks a service that Dormouse needs: {error}\n{OTHER_REGION}"
        ) from None
    finally:
        if trial.settled():
            trial.delete()
    if not failures:
        return megabytes
    if size := memory.size_under_cap(failures, megabytes):
        return size
    resource, _, reason = failures[0].partition(": ")
    if resource in NEEDS and "not authorized" not in reason:
        raise click.ClickException(
            f"Dormouse needs {NEEDS[resource]}, and {trial.region} refused it: {reason}\n{OTHER_REGION}"
        )
    raise click.ClickException("\n".join(["AWS refused a small trial stack, so nothing was deployed.", *failures]))


def speech_warnings(region: str) -> list[str]:
    """Returns a warning for each speech service that the region lacks.

    It goes by botocore's list of regions, which may be behind.
    """
    session = botocore.session.get_session()
    partition = session.get_partition_for_region(region)
    return [
        f"Since {region} is not listed for {effect}."
        for service, effect in SPEECH.items()
        if region not in session.get_available_regions(service, partition)
    ]


def template(megabytes: int) -> dict[str, Any]:
    """Returns the trial stack's template.

    Each function differs from the plain one in one way, and waits for the rest, so a failure has one cause.
    """
    trust = {"Effect": "Allow", "Principal": {"Service": "lambda.amazonaws.com"}, "Action": "sts:AssumeRole"}
    return {
        "Description": "Dormouse's trial of this account and region. It is safe to delete.",
        "Resources": {
            "Role": {
                "Type": "AWS::IAM::Role",
                "Properties": {"AssumeRolePolicyDocument": {"Version": "2012-10-17", "Statement": [trust]}},
            },
            "Api": {
                "Type": "AWS::ApiGatewayV2::Api",
                "Properties": {"Name": {"Ref": "AWS::StackName"}, "ProtocolType": "HTTP"},
            },
            "Schedules": {"Type": "AWS::Scheduler::ScheduleGroup", "Properties": {"Name": {"Ref": "AWS::StackName"}}},
            "PlainFunction": _function(),
            "IsolatedFunction": _function(TenancyConfig={"TenantIsolationMode": "PER_TENANT"})
            | {"DependsOn": "PlainFunction"},
            "LargeFunction": _function(MemorySize=megabytes) | {"DependsOn": list(NEEDS)},
        },
    }


def _function(**properties: Any) -> dict[str, Any]:
    usual = {
        "Runtime": "python3.13",
        "Handler": "index.handler",
        "Code": {"ZipFile": "def handler(event, context): pass"},
        "Role": {"Fn::GetAtt": ["Role", "Arn"]},
        "MemorySize": memory.SIZES[0],
    }
    return {"Type": "AWS::Lambda::Function", "Properties": usual | properties}
