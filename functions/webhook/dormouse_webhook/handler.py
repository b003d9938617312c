"""The webhook function's entry point, where every Telegram update and every signed event is received.

An update is authenticated, parsed, and given to `routing.route_update`, which leads to an inbox. The agent or the
control function replies later, from there.

Telegram repeats whatever is not answered 2xx and holds back the chat meanwhile, for up to a day. So a malformed update
gets 200, and one that could not be stored gets 503.
"""

import base64
import hmac
import json
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext
from pydantic import ValidationError

from dormouse import clock
from dormouse.credentials import parameter_store
from dormouse.log import logger
from dormouse.runtime import env_vars
from dormouse_webhook import routing
from dormouse_webhook.updates import Update

env_vars.require(env_vars.STACK, env_vars.TURNS_QUEUE, *map(env_vars.table, ("config", "inbox", "messages")))

MAX_BODY_CHARS = 1_000_000

HttpResponse = tuple[int, str]
"""A status code and a body."""


def _receive_telegram_update(headers: dict[str, str], body: bytes, arrived_at: float) -> HttpResponse:
    if not _is_authentic(headers.get("x-telegram-bot-api-secret-token")):
        return 401, "Unauthorized"
    if update := _parse_update(body):
        try:
            if call := routing.route_update(update, arrived_at):
                return 200, json.dumps(call)
        except Exception:
            logger.exception("Could not store an update", update_id=update.update_id)
            return 503, "Try again"
    return 200, ""


def _receive_signed_event(source: str, headers: dict[str, str], body: bytes) -> HttpResponse:
    from dormouse_webhook import signed_events  # Imported late, since most invocations are Telegram's.

    try:
        return signed_events.accept(source, headers, body)
    except Exception:
        logger.exception("Could not store an event")
        return 503, "Try again"


def _is_authentic(token: str | None) -> bool:
    offered = (token or "").encode(errors="replace")
    return bool(token) and parameter_store.verify(
        parameter_store.WEBHOOK_SECRET, lambda key: hmac.compare_digest(key.encode(), offered)
    )


def _parse_update(data: bytes) -> Update | None:
    """Returns the update in a body, or None if it is malformed.

    The log says where it is malformed, never what it says.
    """
    try:
        body = data.decode()
        if len(body) <= MAX_BODY_CHARS:
            return Update.model_validate_json(body)
        problem = f"over {MAX_BODY_CHARS} characters"
    except ValidationError as error:
        problem = "; ".join(f"{'.'.join(map(str, each['loc']))}: {each['type']}" for each in error.errors()[:3])
    except ValueError:
        problem = "not UTF-8"
    logger.warning("Ignored a malformed update", problem=problem)
    return None


def _arrival(event: dict[str, Any]) -> float:
    """Returns when API Gateway received the request. After a cold start, that is a while ago."""
    stamp: int | None = event.get("requestContext", {}).get("timeEpoch")
    return clock.now() - (clock.unmoved() - stamp / 1000 if stamp else 0)


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    if "warm" in event:
        return {}
    # A router would add a tenth to the cold start, for two routes.
    raw_body, source = event.get("body") or "", event["rawPath"].partition("/events/")[2]
    body = base64.b64decode(raw_body) if event.get("isBase64Encoded") else raw_body.encode(errors="surrogatepass")
    headers = {name.lower(): value for name, value in event["headers"].items()}
    status, text = (
        _receive_signed_event(source, headers, body)
        if source
        else _receive_telegram_update(headers, body, _arrival(event))
    )
    content_type = "application/json" if text.startswith("{") else "text/plain"
    return {"statusCode": status, "headers": {"Content-Type": content_type}, "body": text}
