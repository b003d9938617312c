"""Invokes the agent function for data that it returns at once."""

import json

from botocore.exceptions import ClientError, ReadTimeoutError

from dormouse.monitoring.dashboard_requests import DashboardRequest
from dormouse.runtime import aws
from dormouse_web.dashboard.route_io import ApiError, Json

TIMEOUT_SECONDS = 24


def ask(request: DashboardRequest) -> Json:
    try:
        reply = aws.client("lambda", once_within=TIMEOUT_SECONDS).invoke(
            FunctionName=aws.function_name("agent"), Payload=request.model_dump_json().encode()
        )
    except (ClientError, ReadTimeoutError) as error:
        if isinstance(error, ClientError) and aws.error_code(error) not in aws.NOT_YET:
            raise
        raise ApiError(503, "The agent is busy. Try again in a moment.") from None
    if "FunctionError" in reply:
        raise ApiError(502, "The agent could not answer. The logs say why.")
    return dict(json.loads(reply["Payload"].read()))
