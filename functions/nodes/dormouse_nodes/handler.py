"""The nodes function's entry point: pairs a node, or answers its check-in with the calls that wait for it."""

import json
from typing import Any

from aws_lambda_powertools.utilities.data_classes import APIGatewayProxyEventV2
from aws_lambda_powertools.utilities.typing import LambdaContext
from pydantic import ValidationError

from dormouse.log import logger
from dormouse.nodes import calls, registry
from dormouse.nodes.protocol import CheckIn, CheckInResponse, NodeJob
from dormouse.runtime import env_vars
from dormouse.storage import bucket
from dormouse_nodes import queue_poll

env_vars.require(env_vars.STACK, env_vars.BUCKET, env_vars.TURNS_QUEUE, *map(env_vars.table, ("config", "nodes")))

MAX_BODY = 4000


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    request = APIGatewayProxyEventV2(event)
    if code := request.path_parameters.get("code"):
        return _pair(code)
    if len(request.body or "") > MAX_BODY:
        return _error_response(413, f"A check-in may be {MAX_BODY} bytes.")
    try:
        check_in = CheckIn.model_validate_json(request.decoded_body or "")
    except (ValidationError, UnicodeError):
        return _error_response(400, "That is not a check-in that this bot understands. Run the same version on both.")
    return _check_in(request.headers.get("authorization", "").removeprefix("Bearer "), check_in)


def _pair(code: str) -> dict[str, Any]:
    try:
        paired = registry.pair(code)
    except registry.NodeError as error:
        return _error_response(403, str(error))
    logger.info("A node was paired", node=paired.name)
    return _json_response(200, paired.model_dump_json())


def _check_in(token: str, check_in: CheckIn) -> dict[str, Any]:
    if (node := registry.check_in(token, check_in)) is None:
        return _error_response(401, "This computer's pairing was revoked. Pair it again with /nodes pair NAME.")
    if check_in.is_leaving:
        return _json_response(200, CheckInResponse().model_dump_json())
    poll = queue_poll.signed_for(node)
    jobs = tuple(
        NodeJob(
            order=call.order,
            begin_within=calls.BEGIN_SECONDS,
            answer_url=bucket.upload_url(call.answer_key, call.seconds),
        )
        for call in calls.take(node)
    )
    return _json_response(200, CheckInResponse(jobs=jobs, bell=poll).model_dump_json())


def _error_response(status: int, message: str) -> dict[str, Any]:
    return _json_response(status, json.dumps({"error": message}))


def _json_response(status: int, body: str) -> dict[str, Any]:
    return {"statusCode": status, "headers": {"Content-Type": "application/json"}, "body": body}
