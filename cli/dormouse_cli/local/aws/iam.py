"""Enforces the template's IAM roles. moto's own IAM denies allowed DynamoDB calls."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from dormouse_cli.template import Json, Template


@dataclass(frozen=True)
class Permission:
    """One action that a policy allows on one resource. Both may hold wildcards."""

    action: str
    resource: str
    key: str = "*"
    """The pattern that a DynamoDB item's partition key must match."""

    def covers(self, action: str, resource: str, key: str = "") -> bool:
        return fnmatchcase(action, self.action) and fnmatchcase(resource, self.resource) and fnmatchcase(key, self.key)


class Roles:
    """The permissions of each function in the template."""

    def __init__(self, template: Template) -> None:
        roles = {template.arn(id_): role for id_, role in template.resources("AWS::IAM::Role").items()}
        self.of_function = {
            id_: [
                permission
                for policy in roles[function["Role"]].get("Policies", ())
                for permission in permissions_of(policy)
            ]
            for id_, function in template.resources("AWS::Serverless::Function").items()
        }
        self.partition_keys = {
            template.arn(id_): table["KeySchema"][0]["AttributeName"]
            for id_, table in template.resources("AWS::DynamoDB::Table").items()
        }

    def allow(self, caller: str, action: str, resource: str, key: str = "") -> bool:
        """Returns whether the caller's role allows this. A caller that is no function is the account's owner."""
        permissions = self.of_function.get(caller)
        return permissions is None or any(permission.covers(action, resource, key) for permission in permissions)


def permissions_of(policy: Json) -> list[Permission]:
    return [
        Permission(action, resource, key)
        for statement in policy["PolicyDocument"]["Statement"]
        for action in _listed(statement["Action"])
        for resource in _listed(statement["Resource"])
        for key in _keys(statement)
    ]


def _keys(statement: Json) -> list[str]:
    """Returns the partition keys that a statement is limited to.

    Raises for any other condition on DynamoDB, which would go unenforced here.
    """
    condition = statement.get("Condition")
    if not condition or not _listed(statement["Action"])[0].startswith("dynamodb:"):
        return ["*"]
    keys: list[str] = condition.get("ForAllValues:StringLike", {}).get("dynamodb:LeadingKeys", [])
    if condition != {"ForAllValues:StringLike": {"dynamodb:LeadingKeys": keys}}:
        raise NotImplementedError(f"The local stack cannot enforce {condition}.")
    return keys


def _listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value
