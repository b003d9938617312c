"""Raw access to whole tables and the whole bucket, which no function is allowed."""

from collections.abc import Iterator
from typing import Any

from dormouse.runtime import aws, env_vars
from dormouse.storage.table import Item


def items(kind: str) -> Iterator[Item]:
    pages = aws.client("dynamodb").get_paginator("scan").paginate(TableName=env_vars.table(kind)(), ConsistentRead=True)
    for page in pages:
        for item in page["Items"]:
            yield {name: value["S"] if "S" in value else int(value["N"]) for name, value in item.items()}


def put(kind: str, item: Item) -> None:
    """Stores an item as it is, with the format version that it has."""
    typed: dict[str, Any] = {name: {"S" if isinstance(value, str) else "N": str(value)} for name, value in item.items()}
    aws.client("dynamodb").put_item(TableName=env_vars.table(kind)(), Item=typed)


def file_keys() -> list[str]:
    pages = aws.client("s3").get_paginator("list_objects_v2").paginate(Bucket=env_vars.BUCKET())
    return [each["Key"] for page in pages for each in page.get("Contents", ())]
