"""The one endpoint for every AWS service: it checks the caller's role, then passes the call on."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from moto.moto_server.werkzeug_app import create_backend_app
from werkzeug import Response
from werkzeug.test import run_wsgi_app

from dormouse_cli.local.aws.calls import Call
from dormouse_cli.local.aws.iam import Roles
from dormouse_cli.local.store import StoreError

Service = Callable[[Call], Response]
Watcher = Callable[[Call, Service], Response]
"""A wrapper around each call to a service, to record it or make it fail."""


class Moto:
    """One of moto's services, behind a lock. Its back ends are not thread-safe: two conditional writes can both win."""

    def __init__(self, service: str) -> None:
        self.lock = threading.RLock()
        self._app: Any = create_backend_app(service)

    def __call__(self, call: Call, method: str | None = None) -> Response:
        """Returns moto's answer to a call, or to the same request with another HTTP method."""
        environ: dict[str, Any] = call.request.environ | {"REQUEST_METHOD": method or call.request.method}
        environ["wsgi.input"].seek(0)
        with self.lock:
            body, status, headers = run_wsgi_app(self._app, environ, buffered=True)
        headers.remove("Access-Control-Allow-Origin")
        return Response(list(body), status, headers)


class Gateway:
    """Routes each call that the caller's role allows to its service."""

    def __init__(self, roles: Roles, services: dict[str, Service]) -> None:
        self.services = services
        self.watcher: Watcher = lambda call, service: service(call)
        self._roles = roles

    def __call__(self, call: Call) -> Response:
        return self.watcher(call, self._serve)

    def _serve(self, call: Call) -> Response:
        for resource in call.resources:
            keys = call.item_keys(resource, self._roles.partition_keys.get(resource))
            if not all(self._roles.allow(call.caller, call.action, resource, key) for key in keys):
                return _denied(call, call.action, resource)
        if call.service not in self.services:
            return call.refusal(400, "UnsupportedOperationException", f"The local stack has no {call.service}.")
        try:
            response = self.services[call.service](call)
        except StoreError as error:
            logging.getLogger(__name__).error(error)
            return call.refusal(507, "InsufficientStorage", str(error))
        if call.action == "s3:GetObject" and response.status_code == 404:
            bucket = call.resources[0].partition("/")[0]
            if not self._roles.allow(call.caller, "s3:ListBucket", bucket):
                return _denied(call, "s3:ListBucket", bucket)
        return response


def _denied(call: Call, action: str, resource: str) -> Response:
    message = f"{call.caller} is not authorized to perform: {action} on resource: {resource}"
    logging.getLogger(__name__).error(message)
    return call.refusal(403, "AccessDeniedException", message)
