"""The DynamoDB stand-in: moto, with every write also saved in the store."""

import atexit
import contextlib
import gc
import json
from collections.abc import Callable
from typing import Any

from moto.dynamodb.models import dynamodb_backends
from moto.dynamodb.models.dynamo_type import Item
from werkzeug import Response

from dormouse import clock
from dormouse_cli.local.aws import table_pages
from dormouse_cli.local.aws.calls import Call
from dormouse_cli.local.aws.gateway import Moto
from dormouse_cli.local.aws.table_fast_path import FastPath
from dormouse_cli.local.store import Store
from dormouse_cli.template import ACCOUNT, REGION, Template

CREATED_WITH = ("AttributeDefinitions", "KeySchema", "BillingMode", "LocalSecondaryIndexes", "GlobalSecondaryIndexes")
UNSUPPORTED_WRITES = ("TransactWriteItems", "ExecuteStatement", "ExecuteTransaction")
MAX_BATCH_WRITES = 25


class Tables:
    """Serves DynamoDB calls through the fast path or moto, and saves each changed item."""

    def __init__(self, template: Template, store: Store) -> None:
        self._definitions = {
            template.name(id_): each for id_, each in template.resources("AWS::DynamoDB::Table").items()
        }
        self.on_put: Callable[[dict[str, Any]], None] = lambda item: None
        self._store = store
        self._moto = Moto("dynamodb")
        self._backend = dynamodb_backends[ACCOUNT][REGION]
        self._fast_path = FastPath(self._moto, self._backend.tables, self._definitions)

    def provision(self, client: Any) -> None:
        """Creates the template's tables and restores the saved items, except those that have expired."""
        self._backend.tables.clear()
        for name, definition in self._definitions.items():
            client.create_table(TableName=name, **{key: definition[key] for key in CREATED_WITH if key in definition})
        # Searching a large table for garbage would take seconds: while it is loaded, later on, and at the exit.
        gc.disable()
        try:
            self._load()
        finally:
            gc.freeze()
            gc.enable()
        atexit.register(gc.freeze)

    def _load(self) -> None:
        for name, definition in self._definitions.items():
            expiry = definition.get("TimeToLiveSpecification", {}).get("AttributeName")
            for key, item in self._store.each(f"table:{name}"):
                if expiry in item and int(item[expiry]["N"]) < clock.now():
                    self._store.delete(f"table:{name}", key)
                else:
                    table_pages.insert(self._backend.tables[name], item)

    def expire(self) -> None:
        """Deletes the items whose time to live has run out."""
        for name, definition in self._definitions.items():
            if expiry := definition.get("TimeToLiveSpecification", {}).get("AttributeName"):
                with self._moto.lock, self._store.transaction():
                    table, now = self._backend.tables[name], clock.now()
                    timed = [item for item in table_pages.scanned(table, None) if expiry in item.attrs]
                    for item in (item for item in timed if int(item.attrs[expiry].value) < now):
                        table.delete_item(item.hash_key, item.range_key)
                        self._save(name, item.to_json()["Attributes"])

    def __call__(self, call: Call) -> Response:
        if call.operation in UNSUPPORTED_WRITES:
            return call.refusal(400, "ValidationException", f"The local stack cannot keep a {call.operation}.")
        if call.operation == "BatchWriteItem" and not 0 < len(_writes(call)) <= MAX_BATCH_WRITES:
            return call.refusal(400, "ValidationException", f"A batch takes 1 to {MAX_BATCH_WRITES} writes.")
        with self._moto.lock:
            response = self._fast_path(call)
            Item.instances_tracked.clear()  # moto would keep every item that it ever made.
            writes = _writes(call) if response.status_code == 200 else []
            if writes:
                with self._store.transaction() if len(writes) > 1 else contextlib.nullcontext():
                    for table, write in writes:
                        self._save(table, write.get("Key") or write["Item"])
        for _, write in writes:
            if "Item" in write:
                self.on_put(write["Item"])
        return response

    def _save(self, table: str, attributes: dict[str, Any]) -> None:
        if not self._store.is_on_disk:  # The items are read from the store only at the next start.
            return
        key = {
            part["AttributeName"]: attributes[part["AttributeName"]] for part in self._definitions[table]["KeySchema"]
        }
        if item := self._backend.get_item(table, key):
            self._store.put(f"table:{table}", json.dumps(key), item.to_json()["Attributes"])
        else:
            self._store.delete(f"table:{table}", json.dumps(key))


def _writes(call: Call) -> list[tuple[str, dict[str, Any]]]:
    """Returns each write that a call asks for: its table, and a request that holds a `Key` or an `Item`."""
    if call.operation == "BatchWriteItem":
        tables = call.body.get("RequestItems", {})
        return [(table, write) for table, batch in tables.items() for each in batch for write in each.values()]
    return [(call.body["TableName"], call.body)] if call.operation in ("PutItem", "UpdateItem", "DeleteItem") else []
