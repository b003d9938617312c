"""Tries an MCP sign-in and a stdio server on the deployed stack. The server of `EveryToolCheck` needs neither."""

import json
from contextlib import closing

import httpx

from dormouse.mcp.presets import entry
from tests.support.harness import newest_button, wait_until
from tests.support.mcp_servers import STDIO
from tests.support.model import say, use
from tests.support.provider import Provider


def use_servers(deployment, owner, api_id):
    with closing(Provider()) as provider:
        servers = [
            entry("mail", {"url": provider.url, "permission": "trust"}),
            entry("local", {"type": "stdio", "command": "python3", "args": ["-c", STDIO, "f"], "env": {"KEY": "k"}})
            | {"permission": "trust"},
        ]
        found = deployment.sam.client("lambda").get_function_configuration(FunctionName="dormouse_agent")
        item = {"id": {"S": "plugins"}, "revision": {"N": "99"}, "body": {"S": json.dumps({"mcps": servers})}}
        table = found["Environment"]["Variables"]["DORMOUSE_CONFIG_TABLE"]
        deployment.sam.client("dynamodb").put_item(TableName=table, Item=item)
        deployment.deliver(owner.say("/mcp refresh"), "local is ready")
        deployment.deliver(owner.say("/connect mail"), "Sign in to mail")
        link = newest_button(deployment.telegram_state.messages[owner.id].values(), "Sign in")[1]["url"]
        path = httpx.get(link, trust_env=False).headers["Location"].partition("/oauth/")[2]
        callback = f"{deployment.sam.endpoint}/_aws/execute-api/{api_id}/$default/oauth/{path}"
        assert httpx.get(callback, trust_env=False, timeout=30).status_code == 200
        wait_until(lambda: "mail is ready" in str(deployment.telegram_state.messages[owner.id]), "the sign-in")
        provider.access.clear()
        deployment.model.will(
            say(use("mcp__mail__inbox"), use("mcp__local__look")), lambda request: str(request.results)
        )
        deployment.deliver(owner.say("Use both"), "Two letters for [secret]")
        assert '"calls": 1' in deployment.model.requests[-1].results[1]
        deployment.deliver(owner.say("/disconnect mail"), "has revoked them")
