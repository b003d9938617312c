"""A fast path that answers common DynamoDB requests straight from moto's tables, without moto's request handling.

moto parses, copies and serialises for each request, and reads a whole table for a query. Skipping that shortens a turn
by the figure in docs/benchmarks.md. Almost every test runs turns.

It takes only a request of a shape that moto has accepted before, so moto has checked its syntax. moto's storage, its
checks of an item and its conditions still apply, and whatever is unusual is declined and goes to moto.
`tests/local/test_table_fast_path.py` compares the two on generated requests.
"""

import json
import operator
import re
from collections.abc import Callable
from typing import Any

from moto.dynamodb.comparisons import get_filter_expression
from moto.dynamodb.exceptions import ConditionalCheckFailed
from moto.dynamodb.models.dynamo_type import DynamoType
from werkzeug import Response

from dormouse_cli.local.aws.calls import Call
from dormouse_cli.local.aws.gateway import Service
from dormouse_cli.local.server import json_response

Json = dict[str, Any]

EXPRESSIONS = ("KeyConditionExpression", "UpdateExpression", "ConditionExpression")
SUPPORTED_FIELDS = {
    *EXPRESSIONS,
    *("TableName", "IndexName", "Key", "Item", "RequestItems", "Limit", "ScanIndexForward", "ConsistentRead"),
    *("ReturnValues", "ExpressionAttributeNames", "ExpressionAttributeValues"),
}
MAX_ITEM_BYTES = 130_000
"""A third of moto's limit, since during an update it counts old values as well as new ones."""
MAX_PAGE_BYTES = 550_000
"""moto ends a page when the next item, matching or not, would take it past 1 MB."""
MAX_KEY_CHARACTERS = 250
"""Below DynamoDB's limit in bytes, whatever the characters are."""
MAX_BATCH_KEYS = 100
INTEGER = re.compile(r"0|-?[1-9][0-9]{0,27}")
"""A whole number in its one usual spelling, and short enough for moto's decimal arithmetic to be exact."""
KEY_CONDITION = re.compile(
    r"(?P<name>#\w+) = (?P<partition>:\w+)"
    r"(?: AND (?:#\w+ (?P<comparison>\S+) (?P<bound>:\w+)|(?P<function>begins_with)\(#\w+, (?P<prefix>:\w+)\)))?"
)
SORT_KEY_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "begins_with": str.startswith,
}


class DeclinedError(Exception):
    """The fast path does not handle this request. Nothing was changed."""


class FastPath:
    """A DynamoDB service that answers what it can itself, and passes the rest to moto. The caller holds moto's lock."""

    def __init__(self, moto: Service, tables: Json, definitions: Json) -> None:
        """`tables` holds moto's tables and `definitions` their properties in the template, both by name."""
        self._moto, self._tables, self._definitions = moto, tables, definitions
        self._key_names = {name for definition in definitions.values() for name in _key_types(definition)}
        self._accepted_shapes: set[str] = set()

    def __call__(self, call: Call) -> Response:
        shape = _shape_of(call.operation, call.body, self._key_names)
        if shape in self._accepted_shapes and (response := self._try(call)):
            return response
        response = self._moto(call)
        if response.status_code == 200:
            self._accepted_shapes.add(shape)
        return response

    def _try(self, call: Call) -> Response | None:
        """Returns the answer, or None to decline. Any error declines, so that moto words the refusal."""
        try:
            return json_response(self._answer(call.operation, call.body))
        except ConditionalCheckFailed:
            return call.refusal(400, "ConditionalCheckFailedException", "The conditional request failed")
        except Exception:
            return None

    def _answer(self, operation: str, body: Json) -> Json:
        _require(body.keys() <= SUPPORTED_FIELDS)
        _require(all(map(_is_simple, body.get("ExpressionAttributeValues", {}).values())))
        if operation == "BatchGetItem":
            [(name, request)] = body["RequestItems"].items()
            return {"Responses": {name: _batch_get(self._tables[name], request)}, "UnprocessedKeys": {}}
        table, definition = self._tables[body["TableName"]], self._definitions[body["TableName"]]
        match operation, body.get("ReturnValues"):
            case "GetItem", None:
                item = _get(table, body["Key"])
                return {"Item": _attributes(item)} if item else {}
            case "Query", None:
                return _query(table, definition, body)
            case "PutItem", None:
                old = _get(table, {name: body["Item"][name] for name in table.table_key_attrs})
                _write(table, definition, body, old, body["Item"])
                return {}
            case "UpdateItem", "ALL_NEW":
                old = _get(table, body["Key"])
                new = _updated(_attributes(old) if old else body["Key"], body)
                _write(table, definition, body, old, new)
                return {"Attributes": new}
        raise DeclinedError


def _shape_of(operation: str, body: Json, key_names: set[str]) -> str:
    """Returns a request's shape: all of it but its values, and the names of attributes that are not keys."""
    names, values = body.get("ExpressionAttributeNames", {}), body.get("ExpressionAttributeValues", {})
    numbered = {
        placeholder: f"#{index}{name if name in key_names else ''}"
        for index, (placeholder, name) in enumerate(names.items())
    }
    numbered |= {placeholder: f":{index}{''.join(value)}" for index, (placeholder, value) in enumerate(values.items())}
    texts = [re.sub(r"[#:]\w+", lambda found: numbered.get(found[0], "?"), body.get(name, "")) for name in EXPRESSIONS]
    options = {name: body.get(name) for name in ("TableName", "IndexName", "ConsistentRead", "ReturnValues")}
    key_types = {name: list(value) for name, value in body.get("Key", {}).items()}
    distinct_names = len(set(names.values()))
    return json.dumps([operation, sorted(body), texts, list(numbered.values()), distinct_names, options, key_types])


def _get(table: Any, key: Json) -> Any:
    """Returns moto's item with this key, or None."""
    types = {table.hash_key_attr: table.hash_key_type}
    if table.range_key_attr:
        types[table.range_key_attr] = table.range_key_type
    _require(key.keys() == types.keys() and all(_is_simple_key(key[name], kind) for name, kind in types.items()))
    found = table.items.get(DynamoType(key[table.hash_key_attr]))
    if found and table.range_key_attr:
        return found.get(DynamoType(key[table.range_key_attr]))
    return found or None


def _batch_get(table: Any, request: Json) -> list[Json]:
    keys = request["Keys"]
    _require(request.keys() <= {"Keys", "ConsistentRead"} and 0 < len(keys) <= MAX_BATCH_KEYS)
    _require(len({json.dumps(key, sort_keys=True) for key in keys}) == len(keys))
    return [_attributes(item) for key in keys if (item := _get(table, key))]


def _write(table: Any, definition: Json, body: Json, old: Any, new: Json) -> None:
    """Stores `new` if the request's condition holds for `old`. Otherwise raises `ConditionalCheckFailed`."""
    _require(all(map(_is_simple, new.values())) and _is_small(new))
    _require(all(_is_simple_key(new[name], kind) for name, kind in _key_types(definition).items() if name in new))
    names, values = body.get("ExpressionAttributeNames"), body.get("ExpressionAttributeValues")
    if not get_filter_expression(body.get("ConditionExpression"), names, values).expr(old):
        raise ConditionalCheckFailed
    table.put_item(new, overwrite=True)


def _updated(old: Json, body: Json) -> Json:
    """Returns the attributes after the request's SET, ADD and REMOVE clauses."""
    names, values, new = body["ExpressionAttributeNames"], body.get("ExpressionAttributeValues", {}), dict(old)
    unparsed, *clauses = re.split(r"\b(SET|ADD|REMOVE) ", body["UpdateExpression"])
    _require(not unparsed and _is_small(old))
    for verb, actions in zip(clauses[::2], clauses[1::2], strict=True):
        for action in re.split(r", (?![^(]*\))", actions.strip()):  # At commas outside parentheses.
            placeholder, _, operand = action.partition(" = " if verb == "SET" else " ")
            name = names[placeholder]
            if verb == "REMOVE":
                _require(not operand)
                new.pop(name, None)
            elif verb == "ADD":
                new[name] = {"N": str(int(old.get(name, {"N": "0"})["N"]) + int(values[operand]["N"]))}
            elif fallback := re.fullmatch(r"if_not_exists\((#\w+), (:\w+)\)", operand):
                new[name] = old.get(names[fallback[1]], values[fallback[2]])
            else:
                new[name] = values[operand]
    return new


def _query(table: Any, definition: Json, body: Json) -> Json:
    """Returns the first page of a query on a table or one of its local indexes."""
    condition, values = KEY_CONDITION.fullmatch(body["KeyConditionExpression"]), body["ExpressionAttributeValues"]
    if condition is None or body["ExpressionAttributeNames"][condition["name"]] != table.hash_key_attr:
        raise DeclinedError
    indexes = {index["IndexName"]: index for index in definition.get("LocalSecondaryIndexes", ())}
    index = indexes[body["IndexName"]] if "IndexName" in body else definition
    sort_key = index["KeySchema"][1]["AttributeName"]
    types = _key_types(definition)
    _require(body.get("Limit", 1) > 0 and _is_simple_key(values[condition["partition"]], types[table.hash_key_attr]))
    _require(all(_is_simple_key(values[each], types[sort_key]) for each in condition.group("bound", "prefix") if each))

    partition = table.items.get(DynamoType(values[condition["partition"]]), {})
    items = [item for item in partition.values() if sort_key in item.attrs]
    _require(all(item.attrs[sort_key].type == types[sort_key] for item in items))
    items.sort(
        key=lambda item: (_value(item.attrs[sort_key]), _value(item.range_key)),
        reverse=not body.get("ScanIndexForward", True),
    )
    matches = _matching(items, sort_key, condition, values)
    page = matches[: body.get("Limit")]
    _require(sum(item.size() for item in page) < MAX_PAGE_BYTES)
    if len(matches) == body.get("Limit"):  # moto offers a next page if any item follows, matching or not.
        _require(matches[-1] is items[-1])

    keys = {*table.table_key_attrs, sort_key}
    projection = index.get("Projection", {"ProjectionType": "ALL"})
    projected = None if projection["ProjectionType"] == "ALL" else {*keys, *projection.get("NonKeyAttributes", ())}
    answer = {"Items": [_attributes(item, projected) for item in page], "Count": len(page), "ScannedCount": len(page)}
    if len(page) < len(matches):
        answer["LastEvaluatedKey"] = _attributes(page[-1], keys)
    return answer


def _matching(items: list[Any], sort_key: str, condition: re.Match[str], values: Json) -> list[Any]:
    """Returns the items that meet a key condition's test of the sort key, if it has one."""
    placeholder = condition["bound"] or condition["prefix"]
    if placeholder is None:
        return items
    test, bound = (
        SORT_KEY_TESTS[condition["comparison"] or condition["function"]],
        _value(DynamoType(values[placeholder])),
    )
    return [item for item in items if test(_value(item.attrs[sort_key]), bound)]


def _attributes(item: Any, only: set[str] | None = None) -> Json:
    """Returns moto's item as the API writes it. Declines one that holds anything but strings and whole numbers."""
    attributes = {name: {value.type: value.value} for name, value in item.attrs.items()}
    _require(all(map(_is_simple, attributes.values())))
    return {name: value for name, value in attributes.items() if only is None or name in only}


def _key_types(definition: Json) -> dict[str, str]:
    """Returns the type of each attribute that is a key of the table or of an index."""
    return {each["AttributeName"]: each["AttributeType"] for each in definition["AttributeDefinitions"]}


def _is_small(attributes: Json) -> bool:
    return len(json.dumps(attributes, ensure_ascii=False).encode()) < MAX_ITEM_BYTES


def _is_simple(value: Json) -> bool:
    """Returns whether a value is a string or a whole number, which are all that Dormouse stores."""
    [(kind, text)] = value.items()
    return isinstance(text, str) and (kind == "S" or (kind == "N" and INTEGER.fullmatch(text) is not None))


def _is_simple_key(value: Json, kind: str) -> bool:
    return _is_simple(value) and 0 < len(value.get(kind, "")) < MAX_KEY_CHARACTERS


def _value(typed: Any) -> Any:
    return int(typed.value) if typed.type == "N" else typed.value


def _require(condition: object) -> None:
    if not condition:
        raise DeclinedError
