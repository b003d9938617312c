"""A scripted stand-in for the Messages API, also as Bedrock and Claude Platform on AWS serve it."""

import json
import re
import threading
import uuid
from collections import deque
from dataclasses import dataclass, field

from werkzeug import Response

from dormouse_cli.local.server import HangUpError, Server, json_response
from tests.support import bedrock, prompt_cache
from tests.support import model_rules as rules
from tests.support.model_rules import Rejected

KEY = "sk-ant-test-key-0000000000"
ERROR_TYPES = {
    400: "invalid_request_error",
    401: "authentication_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


class StreamGate:
    """A part of a reply at which the stream pauses until the test opens it."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()

    def wait(self):
        """Waits until the stream has reached the gate."""
        assert self.reached.wait(30), "The model never got this far."

    def open(self):
        self.opened.set()


@dataclass
class ToolUse:
    """A part of a reply: a tool call."""

    name: str
    input: dict


@dataclass
class Thought:
    """A part of a reply: a thinking block."""

    text: str


@dataclass
class ServerSearch:
    """A part of a reply: the API's own web search. It found each `(url, title, cited text)`, or an error code."""

    found: list | str

    def blocks(self, request):
        assert any(tool.get("type") in rules.SEARCH_TOOLS for tool in request.get("tools", ())), (
            "No search was offered."
        )
        id_, kind = f"srvtoolu_{uuid.uuid4().hex}", "web_search_result"
        yield {"type": "server_tool_use", "id": id_, "name": "web_search", "input": {"query": "…"}}
        if isinstance(self.found, str):
            failure = {"type": "web_search_tool_result_error", "error_code": self.found}
            yield {"type": "web_search_tool_result", "tool_use_id": id_, "content": failure}
            return
        results = [
            {"type": kind, "url": url, "title": title, "encrypted_content": "Eq"} for url, title, _ in self.found
        ]
        yield {"type": "web_search_tool_result", "tool_use_id": id_, "content": results}
        for url, title, cited in filter(lambda each: each[2], self.found):
            citation = {"type": f"{kind}_location", "url": url, "title": title, "encrypted_index": "Eo"}
            yield {"type": "text", "text": "It says so.", "citations": [citation | {"cited_text": cited[:150]}]}


@dataclass
class Reply:
    """A scripted answer from the model."""

    parts: tuple
    """Its parts in order: strings, `ToolUse`s, `Thought`s, `ServerSearch`es and `StreamGate`s."""
    stop_reason: str | None = None
    breaks: str | None = None
    """How the stream fails before its end: "silence", "error" or "hang up". On Bedrock also "noise" or an exception."""
    usage: dict = field(default_factory=dict)


@dataclass
class Failure:
    """A scripted HTTP error, in place of a reply."""

    status: int
    message: str = "Overloaded"
    headers: dict = field(default_factory=dict)


def say(*parts, **how):
    """Returns a reply of these parts."""
    return Reply(parts, **how)


def use(name, /, **arguments):
    """Returns a call of this tool."""
    return ToolUse(name, arguments)


class Request(dict):
    """A request's JSON, with properties for what tests look at."""

    @property
    def last(self):
        """The blocks of the last message."""
        return rules.blocks_of(self["messages"][-1]["content"])

    @property
    def results(self):
        """The text of each tool result in the last message."""
        return [text_of(block["content"]) for block in self.last if block["type"] == "tool_result"]

    @property
    def text(self):
        return "\n".join(text_of(message["content"]) for message in self["messages"])

    @property
    def images(self):
        return rules.images_of(self["messages"])


def text_of(content):
    return "\n".join(
        text_of(block["content"]) if block["type"] == "tool_result" else block.get("text") or block.get("tool_name", "")
        for block in rules.blocks_of(content)
    )


class Model:
    """A loopback server that checks each request as the API does, and answers from a script.

    When the script is empty it answers with `otherwise`. With neither, the call is recorded in `faults`.
    A request that only renews the cache needs no script, and is kept in `renewals`, not in `requests`.
    """

    def __init__(self):
        self._gates = []
        self.reset()
        self.server = Server(self._serve)
        self.url = self.server.url

    def reset(self):
        self.open_gates()
        self.key, self.bedrock = KEY, bedrock.Account()
        self.script, self.otherwise = deque(), None
        self.requests, self.usages, self.rejections, self.faults = [], [], [], []
        self.renewals, self.renewal_failure = [], None
        self.bill = []
        """The model and the usage of every request that was served to its end, renewals too."""
        self.cache, self.before_the_end = prompt_cache.PromptCache(), None

    def open_gates(self):
        while self._gates:
            self._gates.pop().open()

    def will(self, *replies):
        """Adds replies to the script.

        Each is a `Reply`, a `Failure`, one part of a reply, or a function from the request to one of these.
        """
        self.script.extend(replies)

    def _serve(self, http):
        if route := bedrock.PATH.fullmatch(http.path):
            return self._serve_bedrock(http, route)
        try:
            # Under /SERVICE it is that AWS service, which takes a signature in place of a key.
            service, _, path = http.path.partition("/v1/")
            if service and not _is_signed_for(service[1:], http):
                return _error(403, "The request is not signed for this service")
            if not service and http.headers.get("Authorization") != f"Bearer {self.key}":
                return _error(401, "invalid API key")
            if http.method == "GET" and path.startswith("models/"):
                id_ = path.removeprefix("models/")
                is_known = id_ in rules.MODELS
                return json_response({"id": id_}) if is_known else _error(404, f"model: {id_}", "not_found_error")
            if (http.method, path) != ("POST", "messages"):
                raise Rejected("Not found", 404, "not_found_error")
            rules.require(http.headers.get("anthropic-version") == "2026-10-21", "anthropic-version: not supported")
            request = Request(json.loads(http.get_data()))
            request.service = service[1:]
            _check(request, len(http.get_data()))
        except Rejected as error:
            self.rejections.append(str(error))
            return _error(error.status, str(error), error.kind)
        return self._answer(request, _error, _server_sent, "text/event-stream")

    def _serve_bedrock(self, http, route):
        signed = re.search(r"/([\w-]+)/bedrock/aws4_request", http.headers.get("Authorization", ""))
        if not signed:
            return bedrock.error(403, "Credential should be scoped to correct service: 'bedrock'.")
        try:
            data = http.get_data()
            request = Request(self.bedrock.admit(route, signed[1], json.loads(data), len(data)))
            _check(request, len(data))
        except Rejected as error:
            self.rejections.append(str(error))
            return bedrock.error(error.status, str(error))
        request.service, request.model_id, request.region = "bedrock", route["id"], signed[1]
        return self._answer(request, bedrock.error, bedrock.frames, "application/vnd.amazon.eventstream")

    def _answer(self, request, error, frames, stream_type):
        if request["max_tokens"] <= 1 and not request.get("stream"):
            return self._renew(request, error)
        self.requests.append(request)
        reply = self._next(request)
        if isinstance(reply, Failure):
            response = error(reply.status, reply.message)
            response.headers.update(reply.headers)
            return response
        self._gates += [part for part in reply.parts if isinstance(part, StreamGate)]
        events = self._events(request, reply)
        if request.get("stream"):
            return Response(frames(events), content_type=stream_type)
        return json_response(_assemble(events))

    def _renew(self, request, error):
        self.renewals.append(request)
        if failure := self.renewal_failure:
            return error(failure.status, failure.message)
        request.usage = self.cache.use(request) | {"output_tokens": request["max_tokens"]}
        self.bill.append((request["model"], request.usage))
        return json_response(_envelope(request) | {"content": [], "stop_reason": "max_tokens", "usage": request.usage})

    def _next(self, request):
        reply = self.script.popleft() if self.script else self.otherwise
        if reply is None:
            self.faults.append(f"An unscripted call, after: {text_of(request.last)[:300]}")
        try:
            reply = reply(request) if callable(reply) else reply or "(unscripted)"
        except Exception as error:  # An error from the server would be retried for minutes, into the next tests.
            self.faults.append(f"The script raised {error!r}, after: {text_of(request.last)[:300]}")
            reply = "(unscripted)"
        return reply if isinstance(reply, Reply | Failure) else say(reply)

    def _events(self, request, reply):
        usage = self.cache.use(request) | {"output_tokens": 1}
        start = _envelope(request) | {"content": [], "stop_reason": None, "usage": usage}
        yield {"type": "message_start", "message": start}
        yield {"type": "ping"}
        output = 0
        for index, block in _blocks(request, reply):
            if isinstance(block, StreamGate):
                block.reached.set()
                block.opened.wait(60)
                continue
            output += rules.tokens(block)
            yield from _stream(index, block)
        action, self.before_the_end = self.before_the_end, None
        if action:
            action()
        if reply.breaks == "hang up":
            raise HangUpError
        if reply.breaks == "error":
            yield {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
        elif reply.breaks == "noise":
            yield {"type": "noise"}
        elif reply.breaks and reply.breaks.endswith("Exception"):
            yield {"type": "error", "error": {"type": reply.breaks, "message": "Try your request again."}}
        if not reply.breaks:
            has_calls = any(isinstance(part, ToolUse) for part in reply.parts)
            reason = reply.stop_reason or ("tool_use" if has_calls else "end_turn")
            usage = usage | {"output_tokens": output} | reply.usage
            if searches := sum(
                isinstance(part, ServerSearch) and not isinstance(part.found, str) for part in reply.parts
            ):
                usage["server_tool_use"] = {"web_search_requests": searches, "web_fetch_requests": 0}
            self.usages.append(usage)
            self.bill.append((request["model"], usage))
            yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
            yield {"type": "message_stop"}


def _check(request, size):
    rules.check(request, size)
    prompt_cache.markers(request, [block for block, _, _ in rules.prefix(request)])


def _envelope(request):
    return {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": request["model"]}


def _server_sent(events):
    return (f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _is_signed_for(service, http):
    has_workspace = service != "aws-external-anthropic" or "anthropic-workspace-id" in http.headers
    return has_workspace and f"/{service}/aws4_request" in http.headers.get("Authorization", "")


def _blocks(request, reply):
    """Yields a reply's content blocks with their indexes, and its gates.

    Every reply begins by thinking, and text before a tool call comes back only as empty thinking.
    """
    last_call = max((index for index, part in enumerate(reply.parts) if isinstance(part, ToolUse)), default=-1)
    parts = [Thought("") if isinstance(p, str) and index < last_call else p for index, p in enumerate(reply.parts)]
    if not any(isinstance(part, Thought) for part in parts):
        parts.insert(
            next((i for i, part in enumerate(parts) if not isinstance(part, StreamGate)), len(parts)), Thought("")
        )
    content = []
    for part in parts:
        if isinstance(part, StreamGate):
            yield None, part
            continue
        if isinstance(part, ServerSearch):
            for block in part.blocks(request):
                content = [*content, block]
                yield len(content) - 1, block
            continue
        if isinstance(part, Thought):
            shown = part.text if request.get("thinking", {}).get("display") == "summarized" else ""
            so_far = request | {"messages": [*request["messages"], {"role": "assistant", "content": content}]}
            before = list(rules.prefix(so_far))[-1][2]
            block = {"type": "thinking", "thinking": shown, "signature": rules.signature(request, before, shown)}
        elif isinstance(part, ToolUse):
            block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": part.name, "input": part.input}
        else:
            block = {"type": "text", "text": part}
        content = [*content, block]
        yield len(content) - 1, block


def _stream(index, block):
    """Yields the stream events of one block."""
    kind = block["type"]
    if kind in ("server_tool_use", "web_search_tool_result"):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_stop", "index": index, "_block": block}
        return
    empty = {"text": {"text": ""}, "thinking": {"thinking": "", "signature": ""}, "tool_use": {"input": {}}}[kind]
    yield {"type": "content_block_start", "index": index, "content_block": block | empty}
    name, key = ("input_json_delta", "partial_json") if kind == "tool_use" else (f"{kind}_delta", kind)
    whole = json.dumps(block["input"]) if kind == "tool_use" else block[kind]
    step = max(len(whole) // 8, 16)
    deltas = [{"type": name, key: whole[start : start + step]} for start in range(0, len(whole), step)]
    if kind == "thinking":
        deltas.append({"type": "signature_delta", "signature": block["signature"]})
    yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
    yield {"type": "content_block_stop", "index": index, "_block": block}


def _assemble(events):
    """Returns the whole message that a stream's events add up to."""
    message = next(events)["message"]
    for event in events:
        if event["type"] == "content_block_stop":
            message["content"].append(event["_block"])
        elif event["type"] == "message_delta":
            message |= event["delta"] | {"usage": event["usage"]}
    return message


def _error(status, message, kind=None):
    error = {"type": kind or ERROR_TYPES.get(status, "api_error"), "message": message}
    return json_response({"type": "error", "error": error, "request_id": "req_1"}, status)
