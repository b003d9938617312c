"""The env file and sample events for `sam local`. They hold this stack's port, owner and webhook secret."""

import json
from typing import Any
from urllib.parse import urlsplit

from werkzeug import Request

from dormouse import clock
from dormouse.credentials import parameter_store
from dormouse.runtime import env_vars
from dormouse_cli.local.aws import http_api
from dormouse_cli.local.stack import LocalStack
from dormouse_cli.local.telegram.people import OWNER_ID


def files(stack: LocalStack, container_host: str) -> dict[str, Any]:
    """Returns the contents of each file, by name."""
    # These hold for every function, so what differs between functions must stay out.
    variables = {"DORMOUSE_AWS_ENDPOINT": stack.url}
    for function in stack.functions.by_name.values():
        variables = function.environment | variables
    variables.pop(env_vars.SHARED_TOOLS.name, None)
    links = {name: variables[name] for name in (env_vars.API_URL.name, env_vars.CANVAS_URL.name)}  # For a browser.
    for here in ("127.0.0.1", "localhost", urlsplit(stack.url).hostname):
        variables = {name: value.replace(f"//{here}:", f"//{container_host}:") for name, value in variables.items()}
    owner_id, now = int(variables["DORMOUSE_OWNER_ID"] or OWNER_ID), int(clock.now())
    update = {
        "update_id": now,
        "message": {
            "message_id": 1,
            "date": now,
            "from": {"id": owner_id, "is_bot": False, "first_name": "Owner"},
            "chat": {"id": owner_id, "type": "private"},
            "text": "What is 17.5% of 2,340?",
        },
    }
    headers = {"X-Telegram-Bot-Api-Secret-Token": stack.secret(parameter_store.WEBHOOK_SECRET)}
    request = Request.from_values("/telegram", method="POST", json=update, headers=headers)
    return {
        "env.json": {"Parameters": variables | links},
        "update.json": update,
        "webhook.json": http_api.event_for(request, "POST /telegram", {}),
        "tool.json": {"v": 1, "tool": "calculate", "arguments": {"expression": "2340 * 0.175"}},
        "sweep.json": json.loads(stack.template.properties("Sweep")["Target"]["Input"]),
    }
