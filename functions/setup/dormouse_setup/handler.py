"""The setup function's entry point: applies or removes a custom resource, and answers CloudFormation.

It answers whatever happens: without an answer, a deployment hangs until its timeout.
"""

import json
import time
from typing import Any
from urllib.request import Request as HttpRequest
from urllib.request import urlopen

from aws_lambda_powertools.utilities.typing import LambdaContext

from dormouse.log import logger, scrub
from dormouse.runtime import env_vars, event_loop
from dormouse_setup import bot_resource, webhook_resource
from dormouse_setup.request import Request, SetupError

env_vars.require(env_vars.STACK, env_vars.TELEGRAM_API_URL, env_vars.table("config"))

RESOURCES = {"Custom::Bot": bot_resource, "Custom::TelegramWebhook": webhook_resource}
ANSWER_ATTEMPTS = 4


@logger.inject_lambda_context(clear_state=True, log_event=False)
def handler(event: dict[str, Any], context: LambdaContext) -> None:
    outcome: dict[str, Any]
    try:
        request = Request.model_validate(event)
        resource = RESOURCES[request.resource_type]
        step = resource.remove if request.action == "Delete" else resource.apply
        outcome = {"Status": "SUCCESS", "Data": event_loop.run(step(request)) or {}}
    except SetupError as error:
        logger.error("Setup failed", reason=str(error))
        outcome = {"Status": "FAILED", "Reason": scrub(str(error))}
    except Exception as error:
        logger.exception("Setup crashed")
        outcome = {"Status": "FAILED", "Reason": scrub(f"{type(error).__name__}: {error}")[:1000]}
    # A new id would make CloudFormation delete the "old" resource, and with it the live webhook and secrets.
    outcome["PhysicalResourceId"] = event.get("PhysicalResourceId") or f"dormouse-{event['LogicalResourceId']}"
    _answer(event["ResponseURL"], outcome | {key: event[key] for key in ("StackId", "RequestId", "LogicalResourceId")})


def _answer(url: str, outcome: dict[str, Any]) -> None:
    # The URL is signed for an empty content type.
    request = HttpRequest(url, json.dumps(outcome).encode(), {"Content-Type": ""}, method="PUT")
    for attempt in range(1, ANSWER_ATTEMPTS + 1):
        try:
            with urlopen(request, timeout=5):
                return
        except OSError:
            if attempt == ANSWER_ATTEMPTS:
                raise
            time.sleep(attempt)
