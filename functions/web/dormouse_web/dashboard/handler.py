"""The dashboard function's entry point: lists every route, and checks a request's token before any of them runs."""

import json
import re
from collections.abc import Callable
from typing import Any

from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2
from aws_lambda_powertools.utilities.typing import LambdaContext

from dormouse.log import logger
from dormouse.runtime import env_vars
from dormouse.tools.wire import ToolError
from dormouse_web import pages
from dormouse_web.dashboard import (
    approvals,
    audit_log,
    connections,
    household,
    memory,
    page,
    reminders,
    sign_in,
    skills,
    spending,
    tools,
    turns,
)
from dormouse_web.dashboard.route_io import ApiError, ApiResponse, Json, Request

env_vars.require(env_vars.STACK, env_vars.BUCKET, env_vars.table("config"))

ROUTES: dict[str, dict[str, Callable[..., Json | ApiResponse]]] = {
    "session": {"DELETE": sign_in.end_session},
    "tokens": {"GET": sign_in.tokens, "POST": sign_in.create},
    r"tokens/(\w{1,40})": {"DELETE": sign_in.revoke},
    "spending": {"GET": spending.month},
    "conversations": {"GET": turns.conversations},
    "turns": {"GET": turns.listed},
    "memory": {"GET": memory.listed},
    "memory/file": {"GET": memory.read, "PUT": memory.write, "DELETE": memory.forget},
    "memory/restore": {"POST": memory.restore},
    "memory/trust": {"POST": memory.trust},
    "profile": {"GET": household.profile},
    "people": {"GET": household.served},
    "lists": {"GET": household.lists},
    "connections": {"GET": connections.listed},
    "skills": {"GET": skills.listed},
    "skills/([a-z0-9-]{1,64})": {"GET": skills.read},
    "reminders": {"GET": reminders.listed},
    "reminders/([0-9]{1,12})/runs": {"GET": reminders.runs},
    "reminders/([0-9]{1,12})/(pause|resume|cancel)": {"POST": reminders.change},
    "approvals": {"GET": approvals.waiting},
    r"approvals/(\w{1,40})": {"POST": approvals.answer},
    "tools": {"GET": tools.listed},
    "tools/execute": {"POST": tools.execute},
    r"tools/calls/(\w{1,40})": {"GET": tools.outcome},
    "metrics/tools": {"GET": audit_log.metrics},
    "audit": {"GET": audit_log.latest},
}


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    request = APIGatewayProxyEventV2(event)
    if request.raw_path == "/dashboard":
        return page.response()
    try:
        response = _route(request)
    except ApiError as error:
        response = ApiResponse(
            {"error": str(error)}, error.status, {"WWW-Authenticate": "Bearer"} if error.status == 401 else {}
        )
    except ToolError as error:
        response = ApiResponse({"error": str(error)}, 400)
    except Exception:
        logger.exception("A request to the API failed")
        response = ApiResponse({"error": "That failed on our side. The logs say why."}, 500)
    response = response if isinstance(response, ApiResponse) else ApiResponse(response)
    headers = pages.HEADERS | {"Content-Type": "application/json"} | response.headers
    return {"statusCode": response.status, "headers": headers, "body": json.dumps(response.body)}


def _route(event: APIGatewayProxyEventV2) -> Json | ApiResponse:
    method, path = event.http_method, event.raw_path.removeprefix("/api/")
    if (method, path) == ("POST", "session"):
        return sign_in.start_session(event)
    request = Request(event, sign_in.authenticate(event))
    for pattern, methods in ROUTES.items():
        if match := re.fullmatch(pattern, path):
            if method not in methods:
                return ApiResponse({"error": f"Use {' or '.join(methods)}."}, 405, {"Allow": ", ".join(methods)})
            return methods[method](request, *match.groups())
    raise ApiError(404, "There is no such route.")
