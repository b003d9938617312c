"""DynamoDB, with every write kept in the store."""

import contextlib
import json
from collections.abc import Callable
from typing import Any

from moto.dynamodb.exceptions import ConditionalCheckFailed
from moto.dynamodb.models import dynamodb_backends
from werkzeug import Response

from dormouse import clock
from dormouse_cli.local.aws import table_fast_path
from dormouse_cli.local.aws.calls import Call
from dormouse_cli.local.aws.gateway import Moto
from dormouse_cli.local.server import json_response
from dormouse_cli.local.store import Store
from dormouse_cli.template import ACCOUNT, REGION, Template

CREATED_WITH = ("AttributeDefinitions", "KeySchema", "BillingMode", "LocalSecondaryIndexes", "GlobalSecondaryIndexes")
UNKEPT_WRITES = ("TransactWriteItems", "BatchWriteItem", "ExecuteStatement", "ExecuteTransaction")


class Tables:
    def __init__(self, template: Template, store: Store) -> None:
        self._definitions = {
            template.name(id_): each for id_, each in template.resources("AWS::DynamoDB::Table").items()
        }
        self.on_put: Callable[[dict[str, Any]], None] = lambda item: None
        self._key_names = {
            each["AttributeName"] for table in self._definitions.values() for each in table["AttributeDefinitions"]
        }
        self.accepted: set[str] = set()
        """The shapes of the requests that moto has accepted."""
        self._store = store
        self._moto = Moto("dynamodb")
        self._backend = dynamodb_backends[ACCOUNT][REGION]

    def provision(self, client: Any) -> None:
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
        if call.operation in UNKEPT_WRITES:
            return call.refusal(400, "ValidationException", f"The local stack cannot keep a {call.operation}.")
        with self._moto.lock:
            response = self._serve(call)
            if response.status_code == 200 and call.operation in ("PutItem", "UpdateItem", "DeleteItem"):
                self._keep(call.body["TableName"], call.body.get("Key") or call.body["Item"])
        if call.operation == "PutItem":
            self.on_put(call.body["Item"])
        return response

    def _serve(self, call: Call) -> Response:
        shape = table_fast_path.shape_of(call.operation, call.body, self._key_names)
        if shape in self.accepted:
            with contextlib.suppress(Exception):
                try:
                    return json_response(
                        table_fast_path.serve(call.operation, call.body, self._backend.tables, self._definitions)
                    )
                except ConditionalCheckFailed:
                    return call.refusal(400, "ConditionalCheckFailedException", "The conditional request failed")
        response = self._moto(call)
        if response.status_code == 200:
            self.accepted.add(shape)
        return response

    def _keep(self, table: str, attributes: dict[str, Any]) -> None:
        key = {
            part["AttributeName"]: attributes[part["AttributeName"]] for part in self._definitions[table]["KeySchema"]
        }
        if item := self._backend.get_item(table, key):
            self._store.put(f"table:{table}", json.dumps(key), item.to_json()["Attributes"])
        else:
            self._store.delete(f"table:{table}", json.dumps(key))
