"""An instant model and a slow web page, for both bots.

The tests' strict stand-in will not do, since nanobot speaks an older Messages API than it takes.
"""

import json
import re
import time
from collections.abc import Callable, Iterator
from typing import Any

from werkzeug import Request, Response

from dormouse_cli.local.server import Server

PAGE, PAGE_SECONDS = "A slow page.", 1
WRITING_SECONDS = 1
PARALLEL = 5
MARK = re.compile(r"bench-(plain|tool|fetch|note)-(\d+)")

Json = dict[str, Any]


class ModelAndSite:
    """A loopback server for the model and the slow pages.

    A message names its kind and number, and is answered with `done NUMBER.`
    """

    def __init__(self) -> None:
        self.calls: dict[str, Json] = {}
        self.requests: list[Json] = []
        self.failures: list[str] = []
        """The results of calls that did not do their work, and so would make a time look better than it is."""
        self.slow_at = ""
        """The event before which an answer with a call pauses."""
        self.on_request: Callable[[], None] = lambda: None
        self.server = Server(self._serve)
        self.url = self.server.url

    def pages(self, number: int | str) -> list[str]:
        return [f"{self.url}/page/{number}/{n}" for n in range(PARALLEL)]

    def _serve(self, request: Request) -> Response:
        if request.path.startswith("/page"):
            return Response(_slow_page(), content_type="text/html")
        self.on_request()
        self.requests.append(body := json.loads(request.get_data()))
        frames = self._frames(self._blocks(body))
        return Response(frames if self.slow_at else "".join(frames), content_type="text/event-stream")

    def _frames(self, blocks: list[Json]) -> Iterator[str]:
        for event in _events(blocks):
            if event["type"] == self.slow_at and blocks[0]["type"] == "tool_use":
                time.sleep(WRITING_SECONDS)
            yield f"event: {event['type']}\ndata: {json.dumps(event)}\n\n"

    def _blocks(self, body: Json) -> list[Json]:
        marks = next(filter(None, (MARK.findall(json.dumps(each)) for each in reversed(body["messages"]))), None)
        kind, number = marks[-1] if marks else ("plain", "0")
        if kind == "plain" or "tool_result" in (last := json.dumps(body["messages"][-1])):
            if kind != "plain" and ('"is_error": true' in last or (kind == "fetch" and last.count(PAGE) < PARALLEL)):
                self.failures.append(last[:2000])
            return [{"type": "text", "text": f"done {number}."}]
        pages = [{"name": "web_fetch", "input": {"url": url}} for url in self.pages(number)]
        calls = pages if kind == "fetch" else [self.calls[kind]]
        return [{"type": "tool_use", "id": f"toolu_{number}_{n}", **call} for n, call in enumerate(calls)]


def _slow_page() -> Iterator[str]:
    """Yields a page with a wait in it.

    The wait comes after the headers, since nanobot lets only one request at a time wait for those.
    """
    yield "<html><body>"
    time.sleep(PAGE_SECONDS)
    yield f"<p>{PAGE}</p></body></html>"


def _events(blocks: list[Json]) -> Iterator[Json]:
    usage = {"input_tokens": 3000, "output_tokens": 1}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    for index, block in enumerate(blocks):
        if is_text := block["type"] == "text":
            delta = {"type": "text_delta", "text": block["text"]}
        else:
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        empty = block | ({"text": ""} if is_text else {"input": {}})
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "end_turn" if is_text else "tool_use"}, "usage": usage}
    yield {"type": "message_stop"}
