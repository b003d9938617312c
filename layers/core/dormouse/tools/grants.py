"""The AWS permissions that a tool can declare. `dormouse gen` turns them into its role."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Grant:
    """Permission for some IAM actions on one resource."""

    actions: tuple[str, ...]
    resource: str
    """The resource's ARN, as `Fn::Sub` reads it."""
    keys: tuple[str, ...] = ()
    """Patterns of the partition keys that a grant on a table is limited to. Empty for all."""


Grants = tuple[Grant, ...]


def table(kind: str, *actions: str, index: str | None = None, keys: tuple[str, ...] = ()) -> Grants:
    """Grants these DynamoDB actions on one of the stack's tables, or on an index of it."""
    resource = f"${{{kind.title()}Table.Arn}}" + (f"/index/{index}" if index else "")
    return (Grant(tuple(f"dynamodb:{action}" for action in actions), resource, keys),)


def secret(name: str, *more_actions: str) -> Grants:
    """Grants reading a secret, and any further SSM actions on it."""
    prefix = "arn:${AWS::Partition}:ssm:${AWS::Region}:${AWS::AccountId}:parameter/dormouse/${AWS::StackName}"
    return (Grant(tuple(f"ssm:{action}" for action in ("GetParameter", *more_actions)), f"{prefix}/{name}"),)


def function(name: str) -> Grants:
    """Grants invoking one of the stack's functions."""
    prefix = "arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}"
    return (Grant(("lambda:InvokeFunction",), f"{prefix}_{name}"),)


def files(prefix: str, *actions: str) -> Grants:
    """Grants these S3 actions on the bucket's objects under a prefix."""
    objects = Grant(tuple(f"s3:{action}" for action in actions), f"${{Bucket.Arn}}/{prefix}*")
    # Without ListBucket, S3 answers 403 for a missing key.
    return (objects, Grant(("s3:ListBucket",), "${Bucket.Arn}")) if "GetObject" in actions else (objects,)


TELEGRAM = secret("bot-token") + table("messages", "UpdateItem")
"""The grants to send a message, and to note it in the chat's history."""
