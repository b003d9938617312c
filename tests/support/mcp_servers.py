"""MCP servers for tests: a scripted one on loopback, a host for any built on the SDK, and one on stdio."""

import socket
import threading

import uvicorn
from werkzeug import Response

from dormouse_cli.local.server import json_response
from tests.support.harness import wait_until


def listed(name, schema=None, **more):
    """Returns a tool as `tools/list` gives it."""
    return {"name": name, "description": f"Does {name}.", "inputSchema": schema or {"type": "object"}, **more}


def text(words):
    """Returns a tool's result that holds this text."""
    return {"content": [{"type": "text", "text": words}]}


class ScriptedMcpServer:
    """An MCP server that answers as a test tells it to, over streamable HTTP with the handshake of 2025.

    An answer is a result, a `Response`, or a function of the params.
    """

    def __init__(self, site, name, tools=(), **answers):
        self.name, self.messages, self.headers = name, [], []
        self.answers = {
            "initialize": {
                "protocolVersion": "2025-11-25",
                "capabilities": {"tools": {}, "resources": {}},
                "serverInfo": {"name": name, "version": "1"},
            },
            "tools/list": {"tools": list(tools)},
            "tools/call": lambda params: text(f"{params['name']} got {params.get('arguments')}"),
        } | {method.replace("_", "/"): answer for method, answer in answers.items()}
        self.url = site.at(f"/{name}/mcp", self._serve)

    def entry(self, **more):
        """Returns the server's entry for plugins.json."""
        whole = [f"mcp__{self.name}"]
        return {"name": self.name, "type": "http", "url": self.url, "allowed_tools": whole, "enabled": True} | more

    @property
    def calls(self):
        return [message["params"] for message in self.messages if message["method"] == "tools/call"]

    def _serve(self, request):
        if request.method != "POST":
            return Response(status=405)
        self.headers.append(dict(request.headers))
        self.messages.append(message := request.json)
        if "id" not in message:
            return Response(status=202)
        answer, reply = self.answers.get(message["method"]), {"jsonrpc": "2.0", "id": message["id"]}
        answer = (
            answer(message.get("params") or {}) if callable(answer) and not isinstance(answer, Response) else answer
        )
        if answer is None:
            return json_response(reply | {"error": {"code": -32601, "message": "Method not found"}})
        return answer if isinstance(answer, Response) else json_response(reply | {"result": answer})


class AsgiServer:
    """Serves an ASGI application on loopback, in a thread. `make(url)` gives the application."""

    def __init__(self, make, port=0):
        listener = socket.create_server(("127.0.0.1", port))
        self.url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self._server = uvicorn.Server(uvicorn.Config(make(self.url), log_config=None, timeout_graceful_shutdown=1))
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        wait_until(lambda: self._server.started, "an MCP server")

    def close(self):
        self._server.should_exit = True
        self._thread.join()


STDIO = """
import json, os, sys, time
print("Starting, on the wrong stream", flush=True)
calls = 0
for message in map(json.loads, sys.stdin):
    method, params = message["method"], message.get("params", {})
    name, answer = params.get("name"), {"error": {"code": -32601, "message": "No such method"}}
    if method == "initialize":
        info = {"name": "s", "version": "1"}
        answer = {"result": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": info}}
    elif method == "tools/list":
        names = "look refuse leave crash stall flood".split()
        answer = {"result": {"tools": [{"name": each, "inputSchema": {"type": "object"}} for each in names]}}
    elif name == "crash":
        sys.exit("Out of nuts, with " + os.environ["KEY"])
    elif name == "stall":
        time.sleep(60)
    elif method == "tools/call" and name != "refuse":
        calls += 1
        open(sys.argv[1], "w").close()
        facts = {"calls": calls, "files": os.listdir(), "names": list(os.environ), "key": os.environ["KEY"][:5]}
        text = "x" * 6_000_000 if name == "flood" else json.dumps(facts)
        answer = {"result": {"content": [{"type": "text", "text": text}]}}
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}), flush=True)
    if name == "leave":
        break
"""
"""A stdio server, for `python3 -c`. It takes the name of a file to make, and the variable KEY."""
