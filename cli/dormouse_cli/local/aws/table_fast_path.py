"""A short way to moto's tables, for a request of a shape that moto has accepted before.

moto spends 5 to 50 ms on parsing and serialising each request, and reads a whole table for a query. Its storage, its
checks of an item and its conditions still apply here, and whatever is unusual goes the long way.
"""

import json
import re
from collections.abc import Callable
from typing import Any

from moto.dynamodb.comparisons import get_filter_expression
from moto.dynamodb.exceptions import ConditionalCheckFailed
from moto.dynamodb.models.dynamo_type import DynamoType

Json = dict[str, Any]

EXPRESSIONS = ("KeyConditionExpression", "UpdateExpression", "ConditionExpression")
UNDERSTOOD = {
    *EXPRESSIONS,
    *("TableName", "IndexName", "Key", "Item", "RequestItems", "Limit", "ScanIndexForward", "ConsistentRead"),
    *("ReturnValues", "ExpressionAttributeNames", "ExpressionAttributeValues"),
}
PAGE_BYTES = 900_000
KEY_CONDITION = re.compile(
    r"(#\w+) = (:\w+)(?: AND (?:#\w+ (\S+) (:\w+)(?: AND (:\w+))?|(begins_with)\(#\w+, (:\w+)\)))?"
)
TESTS: dict[str | None, Callable[..., bool]] = {
    None: lambda value: True,
    "<": lambda value, bound: value < bound,
    "<=": lambda value, bound: value <= bound,
    ">": lambda value, bound: value > bound,
    ">=": lambda value, bound: value >= bound,
    "begins_with": lambda value, prefix: value.startswith(prefix),
}


class UnusualError(Exception):
    """Nothing was changed."""


def shape_of(operation: str, body: Json, key_names: set[str]) -> str:
    """All of a request but its values, and the names of attributes that are no keys."""
    names, values = body.get("ExpressionAttributeNames", {}), body.get("ExpressionAttributeValues", {})
    places = {name: f"#{n}{real * (real in key_names)}" for n, (name, real) in enumerate(names.items())}
    places |= {name: f":{n}{''.join(value)}" for n, (name, value) in enumerate(values.items())}
    texts = [re.sub(r"[#:]\w+", lambda found: places.get(found[0], "?"), body.get(name, "")) for name in EXPRESSIONS]
    options = {name: body.get(name) for name in ("TableName", "IndexName", "ConsistentRead", "ReturnValues")}
    keys = {name: list(value) for name, value in body.get("Key", {}).items()}
    return json.dumps([operation, sorted(body), texts, list(places.values()), len(set(names.values())), options, keys])


def serve(operation: str, body: Json, tables: Json, definitions: Json) -> Json:
    """Raises `ConditionalCheckFailed`. After any other exception, ask moto."""
    _require(body.keys() <= UNDERSTOOD)
    if operation == "BatchGetItem":
        [(name, wanted)] = body["RequestItems"].items()
        keys = wanted["Keys"]
        _require(
            wanted.keys() <= {"Keys", "ConsistentRead"} and 0 < len(set(map(json.dumps, keys))) == len(keys) <= 100
        )
        found = [_plain(item) for key in keys if (item := _get(tables[name], key))]
        return {"Responses": {name: found}, "UnprocessedKeys": {}}
    table, definition = tables[body["TableName"]], definitions[body["TableName"]]
    if operation == "GetItem":
        item = _get(table, body["Key"])
        return {"Item": _plain(item)} if item else {}
    if operation == "Query":
        return _query(table, definition, body)
    _require(
        operation in ("PutItem", "UpdateItem") and body.get("ReturnValues") == {"UpdateItem": "ALL_NEW"}.get(operation)
    )
    names, values = body.get("ExpressionAttributeNames"), body.get("ExpressionAttributeValues")
    old = _get(table, body.get("Key") or {name: body["Item"][name] for name in table.table_key_attrs})
    new = body.get("Item") or _updated(_plain(old) if old else body["Key"], body)
    for each in definition["AttributeDefinitions"]:
        _require(each["AttributeName"] not in new or new[each["AttributeName"]].get(each["AttributeType"]))
    if not get_filter_expression(body.get("ConditionExpression"), names, values).expr(old):
        raise ConditionalCheckFailed
    table.put_item(new, overwrite=True)
    return {"Attributes": new} if operation == "UpdateItem" else {}


def _get(table: Any, key: Json) -> Any:
    types = {table.hash_key_attr: table.hash_key_type} | (
        {table.range_key_attr: table.range_key_type} if table.range_key_attr else {}
    )
    _require(key.keys() == types.keys() and all(0 < len(key[name].get(kind, "")) < 250 for name, kind in types.items()))
    found = table.items.get(DynamoType(key[table.hash_key_attr]))
    return found.get(DynamoType(key[table.range_key_attr])) if found and table.range_key_attr else found or None


def _updated(old: Json, body: Json) -> Json:
    names, values, new = body["ExpressionAttributeNames"], body.get("ExpressionAttributeValues", {}), dict(old)
    _, *parts = re.split(r"\b(SET|ADD|REMOVE) ", body["UpdateExpression"])
    for verb, actions in zip(parts[::2], parts[1::2], strict=True):
        for action in re.split(r", (?![^(]*\))", actions.strip()):
            name, _, operand = action.partition(" = " if verb == "SET" else " ")
            if verb == "REMOVE":
                new.pop(names[name], None)
            elif verb == "ADD":
                new[names[name]] = {"N": str(int(old.get(names[name], {"N": "0"})["N"]) + int(values[operand]["N"]))}
            elif fallback := re.fullmatch(r"if_not_exists\((#\w+), (:\w+)\)", operand):
                new[names[name]] = old.get(names[fallback[1]], values[fallback[2]])
            else:
                new[names[name]] = values[operand]
    return new


def _query(table: Any, definition: Json, body: Json) -> Json:
    found, values = KEY_CONDITION.fullmatch(body["KeyConditionExpression"]), body["ExpressionAttributeValues"]
    indexes = {index["IndexName"]: index for index in definition.get("LocalSecondaryIndexes", ())}
    index = indexes[body["IndexName"]] if "IndexName" in body else definition
    if found is None or body["ExpressionAttributeNames"][found[1]] != table.hash_key_attr:
        raise UnusualError
    order, test = index["KeySchema"][1]["AttributeName"], TESTS[found[3] or found[6]]
    bounds = [_value(DynamoType(values[name])) for name in (found[4], found[7]) if name]
    _require(all(bound != "" for bound in bounds) and body.get("Limit", 1) > 0)
    partition = table.items.get(DynamoType(values[found[2]]), {}).values()
    items = [item for item in partition if order in item.attrs and test(_value(item.attrs[order]), *bounds)]
    items.sort(
        key=lambda item: (_value(item.attrs[order]), _value(item.range_key)),
        reverse=not body.get("ScanIndexForward", True),
    )
    page = items[: body.get("Limit")]
    _require(sum(item.size() for item in page) < PAGE_BYTES)
    keys, projection = {*table.table_key_attrs, order}, index.get("Projection", {"ProjectionType": "ALL"})
    shown = None if projection["ProjectionType"] == "ALL" else {*keys, *projection.get("NonKeyAttributes", ())}
    answer = {"Items": [_plain(item, shown) for item in page], "Count": len(page)}
    return answer | ({"LastEvaluatedKey": _plain(page[-1], keys)} if len(page) < len(items) else {})


def _plain(item: Any, only: set[str] | None = None) -> Json:
    _require(all(value.type in ("S", "N") for value in item.attrs.values()))
    return {name: {value.type: value.value} for name, value in item.attrs.items() if only is None or name in only}


def _value(typed: Any) -> Any:
    return int(typed.value) if typed.type == "N" else typed.value


def _require(condition: object) -> None:
    if not condition:
        raise UnusualError
