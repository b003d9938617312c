"""The HTTP API. Telegram repeats whatever is not answered 2xx and holds back the chat meanwhile, for up to a day."""

import base64
import hmac
import json
from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext
from pydantic import ValidationError

from dormouse.credentials import parameter_store
from dormouse.log import logger
from dormouse.runtime import env_vars
from dormouse_webhook import routing
from dormouse_webhook.updates import Update

env_vars.require(env_vars.STACK, env_vars.TURNS_QUEUE, *map(env_vars.table, ("config", "inbox", "messages")))

MAX_BODY_CHARS = 1_000_000

Answer = tuple[int, str]


def _telegram(headers: dict[str, str], body: bytes) -> Answer:
    if not _is_authentic(headers.get("x-telegram-bot-api-secret-token")):
        return 401, "Unauthorized"
    if update := _parse(body):
        try:
            if call := routing.accept(update):
                return 200, json.dumps(call)
        except Exception:
            logger.exception("Could not store an update", update_id=update.update_id)
            return 503, "Try again"
    return 200, ""


def _signed_event(source: str, headers: dict[str, str], body: bytes) -> Answer:
    from dormouse_webhook import signed_events  # Most invocations are Telegram's.

    try:
        return signed_events.accept(source, headers, body)
    except Exception:
        logger.exception("Could not store an event")
        return 503, "Try again"


def _is_authentic(given: str | None) -> bool:
    offered = (given or "").encode(errors="replace")
    return bool(given) and parameter_store.proves(
        parameter_store.WEBHOOK_SECRET, lambda key: hmac.compare_digest(key.encode(), offered)
    )


def _parse(data: bytes) -> Update | None:
    """Logs where an update is malformed, never what it says."""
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


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
    if "warm" in event:
        return {}
    # A router would add a tenth to the cold start, for two routes.
    given, source = event.get("body") or "", event["rawPath"].partition("/events/")[2]
    body = base64.b64decode(given) if event.get("isBase64Encoded") else given.encode(errors="surrogatepass")
    headers = {name.lower(): value for name, value in event["headers"].items()}
    status, text = _signed_event(source, headers, body) if source else _telegram(headers, body)
    kind = "application/json" if text.startswith("{") else "text/plain"
    return {"statusCode": status, "headers": {"Content-Type": kind}, "body": text}
