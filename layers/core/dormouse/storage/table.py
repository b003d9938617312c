"""Reads and writes DynamoDB tables whose items hold only strings and numbers. Anything nested is JSON text.

In an expression, `#name` stands for the attribute `name` and `:name` for the keyword argument `name`.
"""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from botocore.exceptions import ClientError

from dormouse.runtime import aws, env_vars, json_api

FORMAT = 1
BATCH_GET_LIMIT = 100
BATCH_WRITE_LIMIT = 25

Value = str | int
Item = dict[str, Any]

_call = partial(json_api.call, "dynamodb")


class ConflictError(Exception):
    """A write's condition did not hold."""


class NewerFormatError(Exception):
    """An item was stored by a newer release, in a format that this one cannot read."""


class Table:
    """One of the stack's tables. Reads are consistent by default, and a failed condition raises `ConflictError`."""

    def __init__(self, kind: str) -> None:
        self.name = env_vars.table(kind)()

    def get(self, key: Mapping[str, Value]) -> Item | None:
        found = _call("GetItem", TableName=self.name, Key=_encode(key), ConsistentRead=True).get("Item")
        return _decode(found) if found else None

    def get_many(self, keys: Sequence[Mapping[str, Value]]) -> Iterator[Item]:
        """Yields the items that exist, in no order."""
        left = [_encode(key) for key in keys]
        while left:
            batch, left = left[:BATCH_GET_LIMIT], left[BATCH_GET_LIMIT:]
            reply = _call("BatchGetItem", RequestItems={self.name: {"Keys": batch, "ConsistentRead": True}})
            yield from map(_decode, reply["Responses"].get(self.name, []))
            if unprocessed := reply.get("UnprocessedKeys", {}).get(self.name):
                left += unprocessed["Keys"]
                time.sleep(0.05)

    def put(self, item: Mapping[str, Value], condition: str | None = None, /, **values: Value) -> None:
        expressions = _expressions(values, ConditionExpression=condition)
        self._write("PutItem", Item=_encode({**item, "v": FORMAT}), **expressions)

    def put_many(self, items: Sequence[Mapping[str, Value]]) -> None:
        """Stores items with different keys, in no order and not as one transaction."""
        left = [{"PutRequest": {"Item": _encode({**item, "v": FORMAT})}} for item in items]
        while left:
            batch, left = left[:BATCH_WRITE_LIMIT], left[BATCH_WRITE_LIMIT:]
            reply = _call("BatchWriteItem", RequestItems={self.name: batch})
            if unprocessed := reply.get("UnprocessedItems", {}).get(self.name):
                left += unprocessed
                time.sleep(0.05)

    def update(self, key: Mapping[str, Value], change: str, condition: str | None = None, /, **values: Value) -> Item:
        """Applies an update expression, and returns the item as it then is."""
        stamp = "SET #v = if_not_exists(#v, :v)"
        change = change.replace("SET ", f"{stamp}, ", 1) if "SET " in change else f"{stamp} {change}"
        expressions = _expressions({**values, "v": FORMAT}, UpdateExpression=change, ConditionExpression=condition)
        reply = self._write("UpdateItem", Key=_encode(key), ReturnValues="ALL_NEW", **expressions)
        return _decode(reply["Attributes"])

    def delete(self, key: Mapping[str, Value], condition: str | None = None, /, **values: Value) -> None:
        self._write("DeleteItem", Key=_encode(key), **_expressions(values, ConditionExpression=condition))

    def query(
        self,
        condition: str,
        /,
        *,
        index: str | None = None,
        backwards: bool = False,
        limit: int | None = None,
        consistent: bool = True,
        **values: Value,
    ) -> Iterator[Item]:
        request = _expressions(values, KeyConditionExpression=condition)
        request |= {"TableName": self.name, "ConsistentRead": consistent, "ScanIndexForward": not backwards}
        if index:
            request["IndexName"] = index
        while limit is None or limit > 0:
            page = _call("Query", **request, **({} if limit is None else {"Limit": limit}))
            yield from map(_decode, page["Items"])
            if "LastEvaluatedKey" not in page:
                return
            request["ExclusiveStartKey"] = page["LastEvaluatedKey"]
            limit = None if limit is None else limit - len(page["Items"])

    def first_after(self, key: Mapping[str, Value] | None) -> Item | None:
        """Returns the item that follows a key in the table's own order, or the first of all. The key need not exist."""
        start = {"ExclusiveStartKey": _encode(key)} if key else {}
        while not (page := _call("Scan", TableName=self.name, Limit=1, ConsistentRead=True, **start))["Items"]:
            if "LastEvaluatedKey" not in page:
                return None
            start = {"ExclusiveStartKey": page["LastEvaluatedKey"]}
        return _decode(page["Items"][0])

    def scan(self, after: Mapping[str, Value] | None = None) -> Iterator[Item]:
        """Yields every item that follows the key `after`, in the table's own order."""
        request: dict[str, Any] = {"TableName": self.name, "ConsistentRead": True}
        start = _encode(after) if after else None
        while True:
            reply = _call("Scan", **request, **({"ExclusiveStartKey": start} if start else {}))
            yield from map(_decode, reply["Items"])
            if not (start := reply.get("LastEvaluatedKey")):
                return

    def _write(self, operation: str, **request: Any) -> Any:
        try:
            return _call(operation, TableName=self.name, **request)
        except ClientError as error:
            if aws.error_code(error) == "ConditionalCheckFailedException":
                raise ConflictError from None
            raise


def _expressions(values: Mapping[str, Value], **expressions: str | None) -> dict[str, Any]:
    given = {name: text for name, text in expressions.items() if text}
    request: dict[str, Any] = dict(given)
    if names := re.findall(r"#(\w+)", " ".join(given.values())):
        request["ExpressionAttributeNames"] = {f"#{name}": name for name in names}
    if values:
        request["ExpressionAttributeValues"] = {f":{name}": value for name, value in _encode(values).items()}
    return request


def _encode(item: Mapping[str, Value]) -> dict[str, dict[str, str]]:
    return {name: {"S": value} if isinstance(value, str) else {"N": f"{value:d}"} for name, value in item.items()}


def _decode(item: Mapping[str, Mapping[str, str]]) -> Item:
    decoded: Item = {name: value["S"] if "S" in value else int(value["N"]) for name, value in item.items()}
    if decoded.get("v", FORMAT) > FORMAT:
        raise NewerFormatError("This data was stored by a newer Dormouse. Deploy that version again.")
    return decoded
