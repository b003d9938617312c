"""The DynamoDB fast path against moto alone: the same generated requests go to both, on the template's tables."""

import json
import re
from collections import Counter

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from moto.dynamodb.models import dynamodb_backends
from moto.dynamodb.models.table import Table
from werkzeug import Request

from dormouse_cli import template
from dormouse_cli.connection import LOCAL_STACK
from dormouse_cli.local.aws import calls, table_pages
from dormouse_cli.local.aws.gateway import Moto
from dormouse_cli.local.aws.table_fast_path import FastPath
from dormouse_cli.local.aws.tables import CREATED_WITH

# No sort key; string keys with a local and a global index; an index with a projection; a number as both sort keys.
TABLES = ("ConfigTable", "InboxTable", "MemoryTable", "RemindersTable")
TEMPLATE = template.Template(template.load(), LOCAL_STACK, "", {})
DEFINITIONS = {name: TEMPLATE.properties(name) for name in TABLES}

USUAL = {"S": ["a", "ab", "b", "é", "語"], "N": ["1", "2", "10", "-3", "0"]}
ODD = {
    "S": ["", " ", "A", "1", "\U0001f600", "\uffff", "語" * 249, "語" * 400, "x" * 2100, "x" * 350_000, "x" * 410_000],
    "N": [
        "1.5",
        "-0.25",
        "1.0",
        "01",
        "-0",
        "1e2",
        "9" * 28,
        "9" * 38,
        "-" + "9" * 38,
        "9" * 39,
        str(2**53 + 1),
        "",
        "x",
        "1_0",
    ],
}
OTHER_TYPES = [{"BOOL": True}, {"NULL": True}, {"B": "YQ=="}, {"SS": ["a"]}, {"SS": []}, {"L": [{"N": "1"}]}, {"M": {}}]
PLAIN_ATTRIBUTES = {"n": "N", "m": "N", "about": "S", "text": "S", "größe": "N", "a.b": "S"}

# Lower-case letters stand for attributes that are not the table's keys, which each request chooses afresh.
CONDITIONS = [
    "attribute_not_exists(#HASH)",
    "attribute_exists(#a)",
    "#a < :a",
    "attribute_not_exists(#a) OR #a <> :a",
    "attribute_not_exists(#HASH) OR #a = :a",
]
UPDATES = [
    "SET #a = :a",
    "SET #a = :a, #b = :b",
    "SET #a = if_not_exists(#a, :a)",
    "SET #b = if_not_exists(#a, :b), #a = :a",
    "ADD #a :a",
    "ADD #a :a, #b :b",
    "REMOVE #a",
    "REMOVE #a, #b",
    "SET #a = :a ADD #b :b REMOVE #c",
    "REMOVE #a SET #b = if_not_exists(#a, :b)",
    "ADD #a :a SET #b = if_not_exists(#a, :b)",
]
ODD_UPDATES = [
    "SET #a = #a + :a",
    "SET #a = #b",
    "set #a = :a",
    "remove #a SET #b = :b",
    "REMOVE #a set #b = :b",
    "SET #HASH = :HASH",
]
SORT_KEY_CONDITIONS = ["", *(f" AND #RANGE {sign} :RANGE" for sign in ("<", "<=", ">", ">=", "="))]
SORT_KEY_CONDITIONS += [" AND #RANGE BETWEEN :RANGE AND :UPPER"]
PREFIX_CONDITION = " AND begins_with(#RANGE, :RANGE)"
ODD_SORT_KEY_CONDITIONS = [
    " AND #RANGE <> :RANGE",
    " AND #RANGE < :RANGE AND :UPPER",
    " AND #RANGE BETWEEN :RANGE AND :RANGE",
    PREFIX_CONDITION,
]


class Requests:
    """Generates requests to one table. Most choices are usual ones, so that shapes recur and keys collide."""

    def __init__(self, random, table):
        self.random, self.table, self.definition = random, table, DEFINITIONS[table]
        self.types = {each["AttributeName"]: each["AttributeType"] for each in self.definition["AttributeDefinitions"]}
        self.types |= PLAIN_ATTRIBUTES
        self.odd_share = random.choice([0.02, 0.1, 0.3])
        self.key_names = [each["AttributeName"] for each in self.definition["KeySchema"]]
        self.other_names = [name for name in self.types if name not in self.key_names]

    def sequence(self):
        kinds = [self.put, self.update, self.update, self.update, self.query, self.query, self.query]
        kinds += [self.get, self.batch_get, self.scan, self.batch_write, self.update]
        requests = [self.put() for _ in range(8)] + [self.random.choice(kinds)() for _ in range(30)]
        requests.insert(self.random.randrange(len(requests)), ("DeleteItem", self.body(Key=self.key())))
        return requests

    def chance(self, share):
        return self.random.random() < share

    def pick(self, usual, odd, share=0.1):
        return self.random.choice(odd if self.chance(share) else usual)

    def value(self, name):
        if self.chance(0.02):
            return self.random.choice([*OTHER_TYPES, {"S": "a"}, {"N": "1"}])
        kind = self.types[name]
        if name == self.key_names[0]:
            return {kind: self.pick(USUAL[kind][:1] * 5 + USUAL[kind][3:4], ODD[kind], 0.04)}
        return {kind: self.pick(USUAL[kind], ODD[kind], self.odd_share)}

    def key(self):
        names = self.pick([self.key_names], [self.key_names[:1], [*self.key_names, "n"], self.key_names[::-1]], 0.05)
        return {name: self.value(name) for name in names}

    def body(self, keys=None, **fields):
        """Drops the fields that are None, and gives each placeholder in the expressions a name or a value."""
        body = {"TableName": self.table} | {name: value for name, value in fields.items() if value is not None}
        text = " ".join(value for name, value in body.items() if name.endswith("Expression"))
        chosen = self.pick([self.random.sample(self.other_names, 3)], [self.random.choices(self.other_names, k=3)])
        names = dict(zip("abc", chosen, strict=True))
        names |= dict(zip(("HASH", "RANGE"), keys or self.key_names, strict=False))
        names["UPPER"] = names.get("RANGE", "n")
        if used := re.findall(r"#(\w+)", text):
            body["ExpressionAttributeNames"] = {f"#{each}": names.get(each, "n") for each in used}
        if used := re.findall(r":(\w+)", text):
            body["ExpressionAttributeValues"] = {f":{each}": self.value(names.get(each, "n")) for each in used}
        return body

    def get(self):
        return "GetItem", self.body(Key=self.key(), ConsistentRead=self.pick([True], [False, None]))

    def batch_get(self):
        keys = [self.key() for _ in range(self.pick([1, 2, 3], [0, 101], 0.05))]
        return "BatchGetItem", {"RequestItems": {self.table: {"Keys": keys, "ConsistentRead": True}}}

    def scan(self):
        return "Scan", self.body(Limit=self.pick([None, 1, 2, 3], [0, 100]), ConsistentRead=True)

    def item(self):
        return self.key() | {name: self.value(name) for name in self.other_names if self.chance(0.5)}

    def batch_write(self):
        writes = [
            {"PutRequest": {"Item": self.item()}} if self.chance(0.6) else {"DeleteRequest": {"Key": self.key()}}
            for _ in range(self.random.choice([1, 1, 2, 3]))
        ]
        return "BatchWriteItem", {"RequestItems": {self.table: writes}}

    def put(self):
        item = self.item()
        condition, returned = self.pick([None], CONDITIONS, 0.3), self.pick([None], ["ALL_OLD"], 0.03)
        return "PutItem", self.body(Item=item, ConditionExpression=condition, ReturnValues=returned)

    def update(self):
        return "UpdateItem", self.body(
            Key=self.key(),
            UpdateExpression=self.pick(UPDATES, ODD_UPDATES),
            ConditionExpression=self.pick([None], CONDITIONS, 0.2),
            ReturnValues=self.pick(["ALL_NEW"], [None, "UPDATED_OLD"], 0.03),
        )

    def query(self):
        local = [self.definition, *self.definition.get("LocalSecondaryIndexes", ())]
        index = self.pick(local, self.definition.get("GlobalSecondaryIndexes", local))
        keys = [each["AttributeName"] for each in index["KeySchema"]]
        conditions = SORT_KEY_CONDITIONS + ([PREFIX_CONDITION] if self.types[keys[-1]] == "S" else [])
        return "Query", self.body(
            keys,
            KeyConditionExpression="#HASH = :HASH" + self.pick(conditions, ODD_SORT_KEY_CONDITIONS),
            IndexName=index.get("IndexName"),
            Limit=self.pick([None, 1, 2, 3], [0, 100]),
            ScanIndexForward=self.pick([True, False], [None], 0.03),
        )


class Database:
    """The tables in one of moto's regions, apart from the harness's."""

    def __init__(self, region):
        self.region, self.moto = region, Moto("dynamodb")
        self.service = self.moto
        self.tables = dynamodb_backends[template.ACCOUNT][region].tables
        for name, definition in DEFINITIONS.items():
            properties = {key: definition[key] for key in CREATED_WITH if key in definition}
            assert self.ask("CreateTable", {"TableName": name} | properties)[0] == 200

    def ask(self, operation, body):
        """Returns the status, and the answer as a client sees it."""
        headers = {
            "X-Amz-Target": f"DynamoDB_20120810.{operation}",
            "Authorization": f"AWS4-HMAC-SHA256 Credential=owner/20260101/{self.region}/dynamodb/aws4_request",
        }
        request = Request.from_values(
            method="POST", data=json.dumps(body), content_type="application/x-amz-json-1.0", headers=headers
        )
        try:
            response = self.service(calls.read(request))
        except Exception as error:  # moto crashes on some bad values, which the local server answers with a 500.
            return 500, {type(error).__name__: None}
        answer = json.loads(response.get_data())
        if response.status_code != 200:
            return response.status_code, {
                answer["__type"].rpartition("#")[2]: answer.get("message", answer.get("Message"))
            }
        answer.pop("ConsumedCapacity", None)  # moto adds it unasked, which DynamoDB does not.
        return 200, answer

    def contents(self, table):
        items = (item.to_json()["Attributes"] for item in self.tables[table].all_items())
        return sorted(json.dumps(item, sort_keys=True, default=repr) for item in items)


class Comparison:
    """Sends each request to moto alone and to the fast path, and counts those that the fast path answered."""

    def __init__(self):
        self.reference, self.fast = Database("eu-north-1"), Database("eu-south-1")
        self.fast.service = self.serve
        self.fast_path = FastPath(self.pass_on, self.fast.tables, DEFINITIONS)
        self.sent, self.served, self.from_moto = Counter(), Counter(), None

    def serve(self, call):
        response = self.fast_path(call)
        self.served[call.operation] += response is not self.from_moto
        return response

    def pass_on(self, call):
        self.from_moto = self.fast.moto(call)
        return self.from_moto

    def check(self, table, requests):
        for database in (self.reference, self.fast):
            database.tables[table].items.clear()
        for operation, body in requests:
            answer = self.ask(operation, body)
            for _ in range(2):
                if "LastEvaluatedKey" in answer:
                    answer = self.ask(operation, body | {"ExclusiveStartKey": answer["LastEvaluatedKey"]})
        assert self.fast.contents(table) == self.reference.contents(table)

    def ask(self, operation, body):
        self.sent[operation] += 1
        expected = self.reference.ask(operation, body)
        answer = self.fast.ask(operation, body)
        if "LastEvaluatedKey" in expected[1].keys() - answer[1].keys() and expected[1]["Count"] != body.get("Limit"):
            # moto also ends a page at a large item that does not match. Nothing may be on its next one.
            rest = body | {"ExclusiveStartKey": expected[1].pop("LastEvaluatedKey")}
            assert self.reference.ask(operation, rest)[1]["Items"] == []
        # moto can store a number of over 38 digits, and then crashes on any read that passes over that item.
        if operation not in ("Query", "Scan") or expected != (500, {"Inexact": None}):
            assert answer == expected, f"{operation} {json.dumps(body)[:2000]}"
        return expected[1]

    def share_served(self, operation):
        return self.served[operation] / self.sent[operation]


@pytest.fixture(scope="module")
def comparison():
    comparison = Comparison()
    yield comparison
    comparison.reference.tables.clear()
    comparison.fast.tables.clear()


def test_the_fast_path_answers_and_stores_as_moto_does(comparison):
    # The fast path keeps the shapes that it has learnt, so an example does not replay exactly and is not shrunk.
    @settings(max_examples=80, phases=[Phase.generate], suppress_health_check=[HealthCheck.too_slow])
    @given(st.sampled_from(TABLES), st.randoms(use_true_random=True))
    def compare(table, random):
        comparison.check(table, Requests(random, table).sequence())

    compare()
    shares = {name: comparison.share_served(name) for name in comparison.sent}
    assert min(shares.values()) > 0.2, shares


@pytest.mark.parametrize("expression", UPDATES + ODD_UPDATES)
def test_each_update_expression_does_the_same_once_its_shape_is_known(comparison, expression):
    key, names = {"id": {"S": "a"}}, {"a": "n", "b": "m", "c": "about", "HASH": "id"}
    update = {"TableName": "ConfigTable", "Key": key, "UpdateExpression": expression, "ReturnValues": "ALL_NEW"}
    update["ExpressionAttributeNames"] = {f"#{each}": names[each] for each in re.findall(r"#(\w+)", expression)}
    if used := re.findall(r":\w+", expression):
        update["ExpressionAttributeValues"] = {each: {"N": "7"} for each in used}
    put = {"TableName": "ConfigTable", "Item": key | {"n": {"N": "1"}, "m": {"N": "2"}, "about": {"S": "x"}}}
    comparison.check("ConfigTable", [("PutItem", put), ("UpdateItem", update)] * 2)


def test_an_update_near_the_size_limit_is_answered_as_by_moto(comparison):
    key, large = {"id": {"S": "a"}}, {"S": "x" * 250_000}
    update = {"TableName": "ConfigTable", "Key": key, "UpdateExpression": "SET #a = :a", "ReturnValues": "ALL_NEW"}
    update |= {"ExpressionAttributeNames": {"#a": "text"}, "ExpressionAttributeValues": {":a": large}}
    comparison.check("ConfigTable", [("UpdateItem", update)] * 2)


def test_pages_end_at_a_megabyte_as_motos_do(comparison):
    item = {"scope": {"N": "1"}, "text": {"S": "語" * 40_000}}
    puts = [("PutItem", {"TableName": "MemoryTable", "Item": item | {"key": {"S": f"k{n}"}}}) for n in range(20)]
    query = {"TableName": "MemoryTable", "KeyConditionExpression": "#s = :s", "ScanIndexForward": False}
    query |= {"ExpressionAttributeNames": {"#s": "scope"}, "ExpressionAttributeValues": {":s": {"N": "1"}}}
    before = comparison.served.copy()
    comparison.check("MemoryTable", [*puts, ("Scan", {"TableName": "MemoryTable"}), ("Query", query)])
    assert [comparison.served[name] - before[name] for name in ("Scan", "Query")] == [3, 3]


def test_an_update_by_moto_moves_an_item_in_an_index(comparison):
    table, box = {"TableName": "RemindersTable"}, {"box": {"S": "a"}}
    puts = [("PutItem", table | {"Item": box | {"id": {"N": n}, "due": {"N": n}}}) for n in "123"]
    query = table | {"IndexName": "due", "KeyConditionExpression": "#b = :b"}
    query |= {"ExpressionAttributeNames": {"#b": "box"}, "ExpressionAttributeValues": {":b": box["box"]}}
    update = table | {"Key": box | {"id": {"N": "1"}}, "UpdateExpression": "SET due = due + :n"}
    update["ExpressionAttributeValues"] = {":n": {"N": "5"}}
    comparison.check("RemindersTable", [*puts, ("Query", query), ("UpdateItem", update), ("Query", query)])


@pytest.mark.parametrize("limit", [2, 5, 100])
@pytest.mark.parametrize("condition", ["", " AND #s < :a", " AND #s BETWEEN :a AND :a"])
def test_a_global_index_is_read_as_by_moto(comparison, condition, limit):
    table, watch = {"TableName": "InboxTable"}, {"watch": {"S": "waiting"}}
    items = [
        {"lane": {"S": lane}, "id": {"S": id_}, "since": {"N": since}, "body": {"S": "x"}} | watched
        for lane, watched in (("b", watch), ("a", watch), ("c", {}), ("d", {"watch": {"S": "other"}}))
        for id_, since in (("2", "9"), ("1", "9"), ("4", "10"), ("3", "11"), ("0", "2"))
    ]
    query = table | {"IndexName": "watch", "KeyConditionExpression": "#w = :w" + condition, "Limit": limit}
    query["ExpressionAttributeNames"] = {"#w": "watch"} | ({"#s": "since"} if condition else {})
    query["ExpressionAttributeValues"] = {":w": watch["watch"]} | ({":a": {"N": "10"}} if condition else {})
    before = comparison.served["Query"]
    comparison.check("InboxTable", [*(("PutItem", table | {"Item": item}) for item in items), ("Query", query)])
    assert comparison.served["Query"] == before + 1


@pytest.mark.parametrize(
    "condition", ["", " AND #k = :a", " AND #k >= :a", " AND #k BETWEEN :a AND :a", " AND begins_with(#k, :a)", None]
)
def test_a_page_of_a_large_table_costs_only_its_own_items_even_after_a_write(comparison, monkeypatch, condition):
    database, item = comparison.fast, {"scope": {"N": "1"}}
    database.tables["MemoryTable"].items.clear()
    for number in range(2000):
        table_pages.insert(database.tables["MemoryTable"], item | {"key": {"S": f"k{number:04}"}})
    operation, body = "Scan", {"TableName": "MemoryTable", "Limit": 5}
    if condition is not None:
        operation, body["KeyConditionExpression"] = "Query", "#s = :s" + condition
        body["ExpressionAttributeNames"] = {"#s": "scope"} | ({"#k": "key"} if condition else {})
        body["ExpressionAttributeValues"] = {":s": item["scope"]} | ({":a": {"S": "k1000"}} if condition else {})
    sorted_by_moto, looked_at, all_items, plain = [], [], Table.all_items, table_pages.plain
    monkeypatch.setattr(Table, "all_items", lambda table: sorted_by_moto.extend(all_items(table)) or all_items(table))
    monkeypatch.setattr(database, "service", FastPath(database.moto, database.tables, DEFINITIONS))
    first = database.ask(operation, body)
    assert first[1]["Items"]

    monkeypatch.setattr(table_pages, "plain", lambda value: looked_at.append(value) or plain(value))
    assert database.ask("PutItem", {"TableName": "MemoryTable", "Item": item | {"key": {"S": "z"}}})[0] == 200
    assert database.ask(operation, body) == first
    assert (sorted_by_moto, len(looked_at) < 20) == ([], True)
