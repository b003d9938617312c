"""Finds the tables and buckets that deleted stacks of one name left behind.

CloudFormation names a resource STACK-LOGICALID-RANDOM. Only the first part can hold a hyphen, so a whole name fits one
stack's name only. Its tags must agree.
"""

import re
from collections.abc import Iterable, Mapping

from botocore.exceptions import ClientError

from dormouse.runtime.aws import error_code
from dormouse_cli import template
from dormouse_cli.deploy.account import BUCKET, TABLE, Account

RANDOM = "[A-Z0-9]{10,13}"
STACK_ID_TAG = "aws:cloudformation:stack-id"


def tables(account: Account) -> list[str]:
    """Returns the tables with the name and the keys of one of the template's.

    A table may have no tag of CloudFormation's, but must not have another stack's.
    """
    dynamodb, declared, found = account.client("dynamodb"), _declared(TABLE), []
    pattern = re.compile(rf"{re.escape(account.name)}-({'|'.join(declared)})-{RANDOM}")
    names = [name for page in dynamodb.get_paginator("list_tables").paginate() for name in page["TableNames"]]
    for match in filter(None, map(pattern.fullmatch, names)):
        table = dynamodb.describe_table(TableName=match[0])["Table"]
        if table["TableStatus"] == "DELETING" or table["KeySchema"] != declared[match[1]]["KeySchema"]:
            continue
        pages = dynamodb.get_paginator("list_tags_of_resource").paginate(ResourceArn=table["TableArn"])
        stack_id = _stack_id(tag for page in pages for tag in page.get("Tags", ()))
        if not stack_id or _is_own(stack_id, account):
            found.append(match[0])
    return found


def buckets(account: Account) -> tuple[list[str], list[str]]:
    """Returns the buckets that were this stack's, and those that only have a name that fits.

    The name is not enough: it is in lower case, and S3 lists every region's buckets.
    """
    s3, own, doubtful = account.client("s3"), [], []
    pattern = re.compile(rf"{re.escape(account.name)}-({'|'.join(_declared(BUCKET))})-{RANDOM}", re.IGNORECASE)
    names = [each["Name"] for page in s3.get_paginator("list_buckets").paginate() for each in page["Buckets"]]
    for name in filter(pattern.fullmatch, names):
        try:
            stack_id = _stack_id(s3.get_bucket_tagging(Bucket=name)["TagSet"])
        except ClientError as error:
            if error_code(error) != "NoSuchTagSet":
                raise
            stack_id = ""
        if _is_own(stack_id, account) or (not stack_id and name in _recorded(account)):
            own.append(name)
        elif not stack_id:
            doubtful.append(name)
    return own, doubtful


def _recorded(account: Account) -> set[str]:
    """Returns what deleted stacks of this name kept, by CloudFormation's records, which last 90 days."""
    stacks = account.client("cloudformation")
    deleted = stacks.get_paginator("list_stacks").paginate(StackStatusFilter=["DELETE_COMPLETE"])
    ids = [each["StackId"] for page in deleted for each in page["StackSummaries"] if each["StackName"] == account.name]
    pages = (page for id_ in ids for page in stacks.get_paginator("describe_stack_events").paginate(StackName=id_))
    events = (event for page in pages for event in page["StackEvents"])
    return {event.get("PhysicalResourceId", "") for event in events if event["ResourceStatus"] == "DELETE_SKIPPED"}


def _declared(kind: str) -> dict[str, template.Json]:
    """Returns the properties of the template's resources of a type, by their logical ids."""
    return {name: each["Properties"] for name, each in template.load()["Resources"].items() if each["Type"] == kind}


def _stack_id(tags: Iterable[Mapping[str, str]]) -> str:
    return next((tag["Value"] for tag in tags if tag["Key"] == STACK_ID_TAG), "")


def _is_own(stack_id: str, account: Account) -> bool:
    return f":cloudformation:{account.region}:{account.id}:stack/{account.name}/" in stack_id
