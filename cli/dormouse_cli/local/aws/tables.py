"""The DynamoDB stand-in: moto, with every write also saved in the store."""

import json
from collections.abc import Callable
from typing import Any

from moto.dynamodb.models import dynamodb_backends
from werkzeug import Response

from dormouse import clock
from dormouse_cli.local.aws.calls import Call
from dormouse_cli.local.aws.gateway import Moto
from dormouse_cli.local.aws.table_fast_path import FastPath
from dormouse_cli.local.store import Store
from dormouse_cli.template import ACCOUNT, REGION, Template

CREATED_WITH = ("AttributeDefinitions", "KeySchema", "BillingMode", "LocalSecondaryIndexes", "GlobalSecondaryIndexes")
UNSUPPORTED_WRITES = ("TransactWriteItems", "BatchWriteItem", "ExecuteStatement", "ExecuteTransaction")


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
            expiry = definition.get("TimeToLiveSpecification", {}).get("AttributeName")
            for key, item in self._store.all(f"table:{name}").items():
                if expiry in item and int(item[expiry]["N"]) < clock.now():
                    self._store.delete(f"table:{name}", key)
                else:
                    self._backend.put_item(name, item)

    def __call__(self, call: Call) -> Response:
        if call.operation in UNSUPPORTED_WRITES:
            return call.refusal(400, "ValidationException", f"The local stack cannot keep a {call.operation}.")
        with self._moto.lock:
            response = self._fast_path(call)
            if response.status_code == 200 and call.operation in ("PutItem", "UpdateItem", "DeleteItem"):
                self._save(call.body["TableName"], call.body.get("Key") or call.body["Item"])
        if call.operation == "PutItem":
            self.on_put(call.body["Item"])
        return response

    def _save(self, table: str, attributes: dict[str, Any]) -> None:
        key = {
            part["AttributeName"]: attributes[part["AttributeName"]] for part in self._definitions[table]["KeySchema"]
        }
        if item := self._backend.get_item(table, key):
            self._store.put(f"table:{table}", json.dumps(key), item.to_json()["Attributes"])
        else:
            self._store.delete(f"table:{table}", json.dumps(key))
