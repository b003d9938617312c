"""Runs functions somewhere else that has the Invoke API, such as `sam local start-lambda`."""

import json
import logging
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError, EndpointConnectionError

from dormouse_cli.connection import local_client
from dormouse_cli.local.aws.functions import Function, Outcome


class Remote:
    """A runtime that passes each invocation to an Invoke endpoint."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._client = local_client("lambda", url)
        self._has_warned = False

    def __call__(self, function: Function, event: Any) -> Outcome:
        tenant = {"TenantId": function.tenant} if function.tenant else {}
        try:
            reply = self._client.invoke(FunctionName=function.logical_id, Payload=json.dumps(event), **tenant)
            self._has_warned = False
            return Outcome(reply["Payload"].read(), failed="FunctionError" in reply)
        except EndpointConnectionError as error:
            if not self._has_warned:
                logging.getLogger(__name__).warning("Waiting for `sam local start-lambda` at %s.", self._url)
            self._has_warned = True
            return Outcome.failure("Runtime.Unreachable", str(error))
        except (BotoCoreError, ClientError) as error:
            logging.getLogger(__name__).warning("%s did not run at %s: %s", function.logical_id, self._url, error)
            return Outcome.failure("Runtime.Unreachable", str(error))
