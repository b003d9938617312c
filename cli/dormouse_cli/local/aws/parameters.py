"""The SSM Parameter Store stand-in.

Every secret is saved in the store, except those that the environment gives at each start.
"""

import re
from typing import Any

from werkzeug import Response

from dormouse.credentials import parameter_store
from dormouse.speech import endpoints
from dormouse_cli.local.aws.calls import Call
from dormouse_cli.local.aws.gateway import Moto
from dormouse_cli.local.store import Store
from dormouse_cli.template import ACCOUNT, REGION

NEVER_SAVED = (parameter_store.BOT_TOKEN, parameter_store.ANTHROPIC_KEY, *(each.secret for each in endpoints.SERVICES))
MAX_VALUE_BYTES = {"Standard": 4096, "Advanced": 8192}
MAX_ARN = 1011
MAX_LEVELS = 15


class Parameters:
    """Serves SSM calls through moto, adds SSM's own checks, and saves each change."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._moto = Moto("ssm")
        self._is_provisioned = False

    def provision(self, client: Any) -> None:
        """Restores the saved parameters, unchecked: an earlier release accepted values that SSM refuses."""
        for name, value in self._store.all("parameter").items():
            client.put_parameter(Name=name, Value=value, Type="SecureString", Overwrite=True)
        self._is_provisioned = True

    def __call__(self, call: Call) -> Response:
        if call.operation == "PutParameter" and self._is_provisioned and (error := _validation_error(call.body)):
            return call.refusal(400, *error)
        with self._moto.lock:
            response, name = self._moto(call), call.body.get("Name", "")
            if response.status_code == 200 and name.split("/", 3)[-1] not in NEVER_SAVED:
                if call.operation == "PutParameter":
                    self._store.put("parameter", name, call.body["Value"])
                elif call.operation == "DeleteParameter":
                    self._store.delete("parameter", name)
        return response


def _validation_error(request: dict[str, Any]) -> tuple[str, str] | None:
    """Returns the code and message with which SSM refuses a new value that moto would accept, or None."""
    name, value = request.get("Name", "").strip(" "), request.get("Value", "")
    if not re.fullmatch(r"(/[\w.-]+)+|[\w.-]+", name, re.ASCII):
        return "ValidationException", "Each part of a parameter's name can hold only letters, numbers and .-_"
    if len(f"arn:aws:ssm:{REGION}:{ACCOUNT}:parameter/{name.removeprefix('/')}") > MAX_ARN:
        return "ValidationException", f"A parameter's ARN can have {MAX_ARN} characters at most."
    if name.count("/") > MAX_LEVELS:
        return "HierarchyLevelLimitExceededException", f"A hierarchy can have a maximum of {MAX_LEVELS} levels."
    tier = "Advanced" if request.get("Tier") in ("Advanced", "Intelligent-Tiering") else "Standard"
    if len(value.encode()) > (most := MAX_VALUE_BYTES[tier]):
        return "ValidationException", f"{tier} tier parameters support a value of {most} bytes at most."
    if re.search(r"\{\{.*\}\}", value, re.DOTALL):
        return "ValidationException", 'Parameter value can\'t nest another parameter. Do not use "{{}}" in the value.'
    return None
