"""The API Gateway stand-in: an HTTP API, with events of payload format 2.0."""

import base64
import json
import re
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from werkzeug import Request, Response

from dormouse_cli.local.aws.functions import MAX_PAYLOAD, Function, Functions, ThrottledError
from dormouse_cli.local.aws.throttle import Throttle
from dormouse_cli.local.server import json_response
from dormouse_cli.template import ACCOUNT, Template

TIMEOUT_SECONDS = 30


class HttpApi:
    """Routes the requests to one of the template's APIs to their functions."""

    def __init__(self, functions: Functions, template: Template, logical_id: str) -> None:
        api = template.name(logical_id)
        self.throttle = Throttle(template.properties(logical_id))
        self._functions = functions
        self._pool = ThreadPoolExecutor(32)
        self._routes = [
            (event["Properties"]["Method"], event["Properties"]["Path"], function)
            for function in functions.by_name.values()
            for event in function.events
            if event["Type"] == "HttpApi" and event["Properties"]["ApiId"] == api
        ]

    def __call__(self, request: Request) -> Response:
        for method, path, function in self._routes:
            greedy = re.sub(r"\{(\w+)\+\}", r"(?P<\1>.+)", path)
            found = re.fullmatch(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", greedy), request.path)
            if found and method in (request.method, "ANY"):
                if not self.throttle.admits(route := f"{method} {path}"):
                    return json_response({"message": "Too Many Requests"}, 429)
                return self._invoke(function, event_for(request, route, found.groupdict()))
        return json_response({"message": "Not Found"}, 404)

    def _invoke(self, function: Function, event: dict[str, Any]) -> Response:
        if len(json.dumps(event)) > MAX_PAYLOAD:
            return json_response({"message": "Request Entity Too Large"}, 413)
        try:
            outcome = self._pool.submit(self._functions.invoke, function, event).result(TIMEOUT_SECONDS)
        except (ThrottledError, TimeoutError):
            return json_response({"message": "Service Unavailable"}, 503)
        if outcome.failed:
            return json_response({"message": "Internal Server Error"}, 500)
        answer = json.loads(outcome.payload)
        body = answer.get("body") or ""
        return Response(
            base64.b64decode(body) if answer.get("isBase64Encoded") else body, answer["statusCode"], answer["headers"]
        )


def event_for(request: Request, route: str, parameters: dict[str, str]) -> dict[str, Any]:
    """Returns the Lambda event for an HTTP request."""
    body = request.get_data()
    is_text = request.mimetype == "application/json" or request.mimetype.startswith("text/")
    return {
        "version": "2.0",
        "routeKey": route,
        "rawPath": request.path,
        "rawQueryString": request.query_string.decode("latin-1"),
        "queryStringParameters": request.args.to_dict(),
        "pathParameters": parameters,
        "headers": {name.lower(): value for name, value in request.headers},
        "requestContext": {
            "accountId": ACCOUNT,
            "apiId": "local",
            "domainName": request.host,
            "http": {"method": request.method, "path": request.path, "protocol": "HTTP/1.1", "sourceIp": "127.0.0.1"},
            "requestId": str(uuid.uuid4()),
            "routeKey": route,
            "stage": "$default",
            "timeEpoch": int(time.time() * 1000),
        },
        "body": body.decode(errors="replace") if is_text else base64.b64encode(body).decode(),
        "isBase64Encoded": not is_text,
    }
