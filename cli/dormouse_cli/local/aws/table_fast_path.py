"""A fast path that answers common DynamoDB requests straight from moto's tables, without moto's request handling.

moto parses, copies and serialises for each request, and sorts a whole table for each page of a query or a scan.
Skipping that shortens a turn by the figure in docs/benchmarks.md, and keeps a large table's pages within a timeout.

It takes only a request of a shape that moto has accepted before, so moto has checked its syntax. moto's storage, its
checks of an item and its conditions still apply, and whatever is unusual is declined and goes to moto.
`tests/local/test_table_fast_path.py` compares the two on generated requests.
"""

import contextlib
import json
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any

from moto.dynamodb.comparisons import get_filter_expression
from moto.dynamodb.exceptions import ConditionalCheckFailed
from moto.dynamodb.models.dynamo_type import DynamoType
from werkzeug import Response

from dormouse_cli.local.aws.calls import Call
from dormouse_cli.local.aws.gateway import Service
from dormouse_cli.local.aws.table_pages import Partition, Position, insert, partitions, plain, scanned
from dormouse_cli.local.server import json_response

Json = dict[str, Any]

EXPRESSIONS = ("KeyConditionExpression", "UpdateExpression", "ConditionExpression")
SUPPORTED_FIELDS = {
    *EXPRESSIONS,
    *("TableName", "IndexName", "Key", "Item", "RequestItems", "Limit", "ScanIndexForward", "ConsistentRead"),
    *("ReturnValues", "ExpressionAttributeNames", "ExpressionAttributeValues", "ExclusiveStartKey"),
}
MAX_ITEM_BYTES = 130_000
"""A third of moto's limit, since during an update it counts old values as well as new ones."""
MAX_PAGE_BYTES = 1_000_000
MAX_KEY_CHARACTERS = 250
"""Below DynamoDB's limit in bytes, whatever the characters are."""
MAX_BATCH_KEYS = 100
INTEGER = re.compile(r"0|-?[1-9][0-9]{0,27}")
"""A whole number in its one usual spelling, and short enough for moto's decimal arithmetic to be exact."""
KEY_CONDITION = re.compile(
    r"(?P<name>#\w+) = (?P<partition>:\w+)"
    r"(?: AND (?:#\w+ (?P<comparison>[<>=]+|BETWEEN) (?P<bound>:\w+)(?: AND (?P<upper>:\w+))?"
    r"|begins_with\(#\w+, (?P<prefix>:\w+)\)))?"
)
MET_BY_NO_ITEM = re.compile(r"attribute_not_exists\(#\w+\)(?: OR #\w+ = :\w+)?")
"""The conditions of the commonest writes, which need no parsing if there is no such item yet."""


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
        if shape not in self._accepted_shapes and call.operation in ("Query", "Scan") and self._accepts_read(call):
            self._accepted_shapes.add(shape)
        if shape in self._accepted_shapes and (response := self._try(call)):
            return response
        try:
            response = self._moto(call)
        finally:
            if call.operation == "UpdateItem":
                self._note_update(call.body)
        if response.status_code == 200:
            self._accepted_shapes.add(shape)
        return response

    def _accepts_read(self, call: Call) -> bool:
        """Returns whether moto accepts a read of the table when it is empty. A full one could take it many seconds."""
        if (table := self._tables.get(call.body.get("TableName", ""))) is None:
            return False
        items, table.items = table.items, defaultdict(dict)
        try:
            return self._moto(call).status_code == 200
        finally:
            table.items = items

    def _note_update(self, body: Json) -> None:
        """Keeps a partition in order after an update by moto, which changes an item in place."""
        with contextlib.suppress(LookupError, TypeError, ArithmeticError):  # moto refused a malformed request.
            table = self._tables[body["TableName"]]
            partition = table.items.get(DynamoType(body["Key"][table.hash_key_attr]))
            if isinstance(partition, Partition):
                partition.note_change(DynamoType(body["Key"][table.range_key_attr]))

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
        if operation == "BatchWriteItem":
            [(name, writes)] = body["RequestItems"].items()
            _batch_write(self._tables[name], self._definitions[name], writes)
            return {"UnprocessedItems": {}, "ItemCollectionMetrics": {}}
        table, definition = self._tables[body["TableName"]], self._definitions[body["TableName"]]
        match operation, body.get("ReturnValues"):
            case "GetItem", None:
                item = _get(table, body["Key"])
                return {"Item": _attributes(item)} if item else {}
            case "Query", None:
                index = _index_named(body.get("IndexName"), definition.get("GlobalSecondaryIndexes", ()))
                return _query_global(table, definition, index, body) if index else _query(table, definition, body)
            case "Scan", None:
                return _scan(table, definition, body)
            case "PutItem", None:
                old = _get(table, {name: body["Item"][name] for name in table.table_key_attrs})
                _write(table, definition, body, old, body["Item"])
                return {}
            case "DeleteItem", None if "ConditionExpression" not in body:
                if old := _get(table, body["Key"]):
                    table.delete_item(old.hash_key, old.range_key)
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
    texts = _numbered(tuple(body.get(name, "") for name in EXPRESSIONS), tuple(numbered.items()))
    options = {name: body.get(name) for name in ("TableName", "IndexName", "ConsistentRead", "ReturnValues")}
    key_types = {name: list(value) for name, value in body.get("Key", {}).items()}
    distinct_names = len(set(names.values()))
    return repr([operation, sorted(body), texts, list(numbered.values()), distinct_names, options, key_types])


@lru_cache(maxsize=500)
def _numbered(expressions: tuple[str, ...], numbers: tuple[tuple[str, str], ...]) -> str:
    """Returns expressions with each placeholder replaced by its number."""
    by_placeholder = dict(numbers)
    return repr([re.sub(r"[#:]\w+", lambda found: by_placeholder.get(found[0], "?"), each) for each in expressions])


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


def _batch_write(table: Any, definition: Json, writes: list[Json]) -> None:
    """Stores and deletes items, once all of them are known to be valid and to have different keys."""
    puts = [write["PutRequest"]["Item"] for write in writes if write.keys() == {"PutRequest"}]
    deletes = [write["DeleteRequest"]["Key"] for write in writes if write.keys() == {"DeleteRequest"}]
    keys = {json.dumps([each[name] for name in table.table_key_attrs]) for each in puts + deletes}
    _require(len(keys) == len(writes) and all(_is_storable(item, definition) for item in puts))
    for item in filter(None, [_get(table, key) for key in deletes]):
        table.delete_item(item.hash_key, item.range_key)
    for attributes in puts:
        insert(table, attributes)


def _write(table: Any, definition: Json, body: Json, old: Any, new: Json) -> None:
    """Stores `new` if the request's condition holds for `old`. Otherwise raises `ConditionalCheckFailed`."""
    _require(_is_storable(new, definition))
    names, values = body.get("ExpressionAttributeNames"), body.get("ExpressionAttributeValues")
    condition = body.get("ConditionExpression")
    is_met = condition is None or (old is None and MET_BY_NO_ITEM.fullmatch(condition))
    if not (is_met or get_filter_expression(condition, names, values).expr(old)):
        raise ConditionalCheckFailed
    insert(table, new)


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


def _scan(table: Any, definition: Json, body: Json) -> Json:
    """Returns a page of a scan of a whole table."""
    _require(body.keys() <= {"TableName", "Limit", "ConsistentRead", "ExclusiveStartKey"})
    keys = set(table.table_key_attrs)
    return _page(scanned(table, _start_key(body, keys, definition)), body, keys)


def _query(table: Any, definition: Json, body: Json) -> Json:
    """Returns a page of a query on a table or one of its local indexes."""
    indexes = {index["IndexName"]: index for index in definition.get("LocalSecondaryIndexes", ())}
    index = indexes[body["IndexName"]] if "IndexName" in body else definition
    sort_key = index["KeySchema"][1]["AttributeName"]
    types, keys = _key_types(definition), {*table.table_key_attrs, sort_key}
    partition_key, test, bounds = _key_condition(body, index, types)

    partition = partitions(table).get(DynamoType(partition_key), Partition())
    order, is_forward = partition.order(sort_key, types[sort_key]), body.get("ScanIndexForward", True)
    start, end = _matching(order.positions, test, bounds)
    if after := _start_key(body, keys, definition):
        _require(after[table.hash_key_attr] == partition_key)
        position = plain(DynamoType(after[sort_key])), plain(DynamoType(after[table.range_key_attr]))
        if is_forward:
            start = max(start, bisect_right(order.positions, position))
        else:
            end = min(end, bisect_left(order.positions, position))

    places = range(start, end) if is_forward else range(end - 1, start - 1, -1)
    is_followed = end < len(order.positions) if is_forward else start > 0
    return _page(map(order.item, places), body, keys, _projected(index, keys), is_followed)


def _query_global(table: Any, definition: Json, index: Json, body: Json) -> Json:
    """Returns the first page of a forward query on a global index. It looks at every item, but copies none."""
    _require(body.get("ScanIndexForward", True) and "ExclusiveStartKey" not in body)
    name, sort_key = (key["AttributeName"] for key in index["KeySchema"])
    partition_key, test, bounds = _key_condition(body, index, _key_types(definition))
    wanted, keys = DynamoType(partition_key), {*table.table_key_attrs, name, sort_key}
    indexed = {
        (plain(item.attrs[sort_key]), (plain(item.hash_key), plain(item.range_key))): item
        for partition in table.items.values()
        for item in partition.values()
        if name in item.attrs and sort_key in item.attrs and item.attrs[name] == wanted
    }
    positions = sorted(indexed)
    start, end = _matching(positions, test, bounds)
    return _page(map(indexed.get, positions[start:end]), body, keys, _projected(index, keys), end < len(positions))


def _index_named(name: str | None, indexes: Iterable[Json]) -> Json | None:
    return next((index for index in indexes if index["IndexName"] == name), None)


def _key_condition(body: Json, index: Json, types: dict[str, str]) -> tuple[Json, str | None, list[Any]]:
    """Returns a query's partition key, its test of the sort key if it has one, and that test's bounds."""
    name, sort_key = (key["AttributeName"] for key in index["KeySchema"])
    condition, values = KEY_CONDITION.fullmatch(body["KeyConditionExpression"]), body["ExpressionAttributeValues"]
    if condition is None or body["ExpressionAttributeNames"][condition["name"]] != name:
        raise DeclinedError
    bounds = [values[each] for each in condition.group("bound", "upper", "prefix") if each]
    _require(_is_simple_key(values[condition["partition"]], types[name]))
    _require(all(_is_simple_key(bound, types[sort_key]) for bound in bounds))
    test = condition["comparison"] or ("begins_with" if condition["prefix"] else None)
    return values[condition["partition"]], test, [plain(DynamoType(bound)) for bound in bounds]


def _projected(index: Json, keys: set[str]) -> set[str] | None:
    """Returns the attributes that an index holds, or None for all."""
    projection = index.get("Projection", {"ProjectionType": "ALL"})
    return None if projection["ProjectionType"] == "ALL" else {*keys, *projection.get("NonKeyAttributes", ())}


def _matching(positions: list[Position], test: str | None, bounds: list[Any]) -> tuple[int, int]:
    """Returns the start and the end of the positions that meet a key condition's test of the sort key."""
    if test is None:
        return 0, len(positions)
    _require(len(bounds) == (2 if test == "BETWEEN" else 1) and bounds[0] <= bounds[-1])
    value = (lambda position: position[0][: len(bounds[0])]) if test == "begins_with" else itemgetter(0)
    first, last = bisect_left(positions, bounds[0], key=value), bisect_right(positions, bounds[-1], key=value)
    _require(test != "begins_with" or isinstance(bounds[0], str))
    open_ended = {"<": (0, first), "<=": (0, last), ">": (last, len(positions)), ">=": (first, len(positions))}
    return (first, last) if test in ("=", "BETWEEN", "begins_with") else open_ended[test]


def _start_key(body: Json, keys: set[str], definition: Json) -> Json | None:
    """Returns the key after which a page begins, or None for a first page."""
    if "ExclusiveStartKey" not in body:
        return None
    key: Json = body["ExclusiveStartKey"]
    types = _key_types(definition)
    _require(key.keys() == keys and all(_is_simple(value) and types[name] in value for name, value in key.items()))
    return key


def _page(
    items: Iterable[Any], body: Json, keys: set[str], projected: set[str] | None = None, is_followed: bool = False
) -> Json:
    """Returns as many of the items as a page holds.

    `is_followed` says that items which do not match come next. moto then offers a next page after a full one.
    """
    _require(body.get("Limit", 1) > 0)
    page: list[Json] = []
    size = 0
    for item in items:
        size += _size(item)
        if len(page) == body.get("Limit") or size > MAX_PAGE_BYTES:
            has_more = True
            break
        page.append(_attributes(item, projected))
    else:
        has_more = is_followed and len(page) == body.get("Limit")
    answer = {"Items": page, "Count": len(page), "ScannedCount": len(page)}
    return answer | {"LastEvaluatedKey": {name: page[-1][name] for name in keys}} if has_more else answer


def _size(item: Any) -> int:
    """Returns an item's size as moto counts it, which for strings needs none of moto's tests of the type."""
    return sum(
        len(name.encode()) + (len(value.value.encode()) if value.type == "S" else value.size())
        for name, value in item.attrs.items()
    )


def _attributes(item: Any, only: set[str] | None = None) -> Json:
    """Returns moto's item as the API writes it. Declines one that holds anything but strings and whole numbers."""
    attributes = {name: {value.type: value.value} for name, value in item.attrs.items()}
    _require(all(map(_is_simple, attributes.values())))
    return {name: value for name, value in attributes.items() if only is None or name in only}


def _key_types(definition: Json) -> dict[str, str]:
    """Returns the type of each attribute that is a key of the table or of an index."""
    return {each["AttributeName"]: each["AttributeType"] for each in definition["AttributeDefinitions"]}


def _is_storable(item: Json, definition: Json) -> bool:
    has_simple_keys = all(
        _is_simple_key(item[name], kind) for name, kind in _key_types(definition).items() if name in item
    )
    return has_simple_keys and all(map(_is_simple, item.values())) and _is_small(item)


def _is_small(attributes: Json) -> bool:
    """Returns whether an item of strings and numbers is within `MAX_ITEM_BYTES`."""
    return len("".join(chain(attributes, *(each.values() for each in attributes.values()))).encode()) < MAX_ITEM_BYTES


def _is_simple(value: Json) -> bool:
    """Returns whether a value is a string or a whole number, which are all that Dormouse stores."""
    [(kind, text)] = value.items()
    return isinstance(text, str) and (kind == "S" or (kind == "N" and INTEGER.fullmatch(text) is not None))


def _is_simple_key(value: Json, kind: str) -> bool:
    return _is_simple(value) and 0 < len(value.get(kind, "")) < MAX_KEY_CHARACTERS


def _require(condition: object) -> None:
    if not condition:
        raise DeclinedError
