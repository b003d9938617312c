"""A stand-in for the messages table and the bucket, and calls of the history tools against it."""

import bisect
import hashlib
import json
import os
import resource
import time
from collections import defaultdict
from typing import Any

from werkzeug import Request, Response

from dormouse.identity import Caller, Conversation, Role
from dormouse.log import logger
from dormouse.messaging.entry import HistoryMessage
from dormouse.runtime import env_vars
from dormouse.tools.declaration import Tool
from dormouse.tools.wire import CallContext, Invocation
from dormouse_cli.local.server import Server, json_response

OWNER = 1001
PAGE_ITEMS = 2500  # About DynamoDB's megabyte.


class TableAndBucket:
    """Stands in for the messages table's index and the bucket, on loopback.

    moto reads a whole table for each query, and would be all that we time.
    """

    def __init__(self) -> None:
        self.items: dict[int, list[tuple[int, str]]] = defaultdict(list)
        self.objects: dict[str, tuple[bytes, str]] = {}
        self.count = self.items_read = 0
        logger.setLevel("WARNING")
        given = {env_vars.AWS_ENDPOINT: Server(self).url, env_vars.BUCKET: "files", env_vars.table("messages"): "table"}
        os.environ.update({setting.name: value for setting, value in given.items()})

    def add(self, message: HistoryMessage) -> None:
        """Stores a message as if it was written at its own time. Add each chat's in the order of time."""
        self.count += 1
        scope, written = message.chat_id, message.at * 1000
        item = {"scope": scope, "key": f"message:{scope}:{message.message_id:012d}", "v": 1, "written": written}
        item |= message.model_dump(exclude_defaults=True)
        typed = {name: {"S" if isinstance(value, str) else "N": str(value)} for name, value in item.items()}
        self.items[scope].append((written, json.dumps(typed)))

    def __call__(self, request: Request) -> Response:
        if request.method == "POST":
            return self._query(json.loads(request.get_data()))
        if request.method == "PUT":
            etag = f'"{hashlib.sha256(request.get_data()).hexdigest()}"'
            self.objects[request.path] = (request.get_data(), etag)
            return Response(headers={"ETag": etag})
        if request.path not in self.objects:
            return Response("<Error><Code>NoSuchKey</Code></Error>", 404)
        body, etag = self.objects[request.path]
        is_held = request.headers.get("If-None-Match") == etag
        return Response(b"" if is_held else body, 304 if is_held else 200, {"ETag": etag})

    def _query(self, asked: dict[str, Any]) -> Response:
        if ":key" in asked["ExpressionAttributeValues"]:  # A scope's latest erasure.
            return json_response({"Items": []})
        if "IndexName" not in asked:
            return json_response({"Items": [{"known": {"N": str(scope)}} for scope in self.items]})
        scope, since = (int(asked["ExpressionAttributeValues"][name]["N"]) for name in (":scope", ":since"))
        items, after = self.items[scope], asked.get("ExclusiveStartKey")
        start = int(after["place"]["N"]) if after else bisect.bisect_left(items, (since, ""))
        page = items[start : (end := start + PAGE_ITEMS)]
        self.items_read += len(page)
        more = f', "LastEvaluatedKey": {{"place": {{"N": "{end}"}}}}' if end < len(items) else ""
        return Response(f'{{"Items": [{",".join(item for _, item in page)}]{more}}}')


def own_time() -> float:
    """Returns the processor time so far, with that of a query's fork and of `TableAndBucket`.

    It leaves out waiting for other programs.
    """
    forks = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + forks.ru_utime + forks.ru_stime


def call(tool: Tool, arguments: dict[str, Any], chat_id: int = OWNER) -> tuple[float, str]:
    """Calls a tool as the owner, and returns its processor seconds and its text."""
    caller = Caller(user_id=OWNER, name="Ada", role=Role.OWNER, timezone="UTC")
    context = CallContext(call_id="1", conversation=Conversation(chat_id=chat_id), caller=caller)
    event = Invocation(tool=tool.name, arguments=arguments, context=context, start_by=2**40, overflow_url="")
    began = own_time()
    result = tool(event.model_dump(), None)
    assert not result.get("is_error"), result
    return own_time() - began, result["text"]
