"""Invokes the tools that query, draw and make files. None has a grant, so the agent does each step that needs one.

A query always runs in `table_query`'s function, since its engine and a plotting library do not fit into one.
"""

import asyncio
import base64
import hashlib
import json
from dataclasses import dataclass
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError
from pydantic import TypeAdapter

from dormouse import clock
from dormouse.log import logger, scrub
from dormouse.storage import bucket, chat_files
from dormouse.tools.handover import ChatFile, Handover, MadeFile
from dormouse.tools.spec import ToolSpec
from dormouse.tools.tool_names import BUILT_IN
from dormouse.tools.wire import CallContext, ToolError, ToolResult
from dormouse_agent import catalogue
from dormouse_agent.adapters.dispatch import lambda_invoker
from dormouse_agent.adapters.dispatch.handover_invoker import UNAVAILABLE
from dormouse_agent.turn.tool_outcomes import UnavailableResult, out_of_time

SAVE_ROWS = "dormouse_save_rows"
QUERY_ARGUMENTS = ("sql", "files", "options")
START_SECONDS = 20
MAX_FILES = 100
LISTED_FILES = 20


async def invoke(
    spec: ToolSpec, arguments: dict[str, Any], context: CallContext, start_by: float, seconds: int | None
) -> ToolResult:
    """Runs the call's query, then the tool, and stores and sends what that made."""
    call = _Call(spec, arguments, context, start_by + spec.timeout)
    try:
        async with asyncio.timeout(call.deadline + 2 - clock.now()):
            result = await call.run(start_by, seconds)
    except TimeoutError:
        return out_of_time(spec)
    except ToolError as error:
        return ToolResult.own_error(str(error))
    except (BotoCoreError, ClientError):
        logger.exception("A call's files could not be read or stored", tool=spec.name)
        return ToolResult.own_error(UNAVAILABLE)
    if "sent picture" in spec.needs and call.made and TypeAdapter(bool).validate_python(arguments.get("send", True)):
        return await call.send_picture(result)
    return result


@dataclass
class _Call:
    """One call, and the paths of the files that it has made."""

    spec: ToolSpec
    arguments: dict[str, Any]
    context: CallContext
    deadline: float
    made: tuple[str, ...] = ()

    async def run(self, start_by: float, seconds: int | None) -> ToolResult:
        handover, how_read = Handover(), ""
        if "files" in self.spec.needs:
            handover = Handover(chat_files=await asyncio.to_thread(self._files))
        elif "query" in self.spec.needs and self.arguments.get("sql"):
            key = f"{chat_files.CONVERTED}{self.context.conversation.scope}/{self._id}.json"
            queried = await self._query(key, start_by, seconds)
            if queried.is_error:
                return _as_kept(queried, outside=True)
            handover, how_read = Handover(rows_url=bucket.download_url(key, self._seconds_left)), queried.text
            start_by = clock.now() + START_SECONDS
        context = self.context.model_copy(update={"handover": handover})
        result = await lambda_invoker.invoke(self.spec, self.arguments, context, start_by, seconds)
        saved = ""
        if "made files" in self.spec.needs and not result.is_error:
            saved = await asyncio.to_thread(self._store, result.made[:MAX_FILES])
        text = "\n".join(filter(None, (saved, result.text, how_read)))
        return _as_kept(result.model_copy(update={"text": text}), outside=bool(handover.rows_url))

    async def _query(self, key: str, start_by: float, seconds: int | None) -> ToolResult:
        """Has the query's rows put at a key, as converted text is. The result says how the files were read."""
        spec = _built_in("table_query").model_copy(update={"name": SAVE_ROWS, "gives_way": False})
        files = await asyncio.to_thread(self._files)
        handover = Handover(chat_files=files, rows_url=bucket.upload_url(key, self._seconds_left))
        arguments = {name: self.arguments[name] for name in QUERY_ARGUMENTS if name in self.arguments}
        context = self.context.model_copy(update={"handover": handover})
        result = await lambda_invoker.invoke(spec, arguments, context, start_by, seconds)
        return result.model_copy(update={"text": result.text.replace(SAVE_ROWS, self.spec.name)})

    def _files(self) -> tuple[ChatFile, ...]:
        """Returns a link to each file that `path`, `files` or `parts` names. The tool checks the arguments itself."""
        lists = [value for name in ("files", "parts") if (value := self.arguments.get(name))]
        items = [self.arguments, *(item for each in lists for item in (each if isinstance(each, list) else [each]))]
        named = (item.get("path") if isinstance(item, dict) else item for item in items)
        paths = list(dict.fromkeys(path for path in named if isinstance(path, str)))[:MAX_FILES]
        urls = (bucket.download_url(chat_files.locate(self.context, path), self._seconds_left) for path in paths)
        return tuple(ChatFile(path=path, url=url) for path, url in zip(paths, urls, strict=True))

    def _store(self, files: tuple[MadeFile, ...]) -> str:
        """Stores the files in this call's own folder, where they can replace no other, and says where."""
        lines = []
        for file in files:
            path = f"{chat_files.EXPORTS}{self._id[:8]}/{chat_files.safe_name(file.name).lstrip('.') or 'file'}"
            try:
                data = base64.b64decode(file.data)
            except ValueError:
                raise ToolError("The file that was made is damaged, and was not stored.") from None
            bucket.put(chat_files.key_of(self.context.conversation.scope, path), data)
            self.made += (path,)
            lines.append(f"Saved as {path} ({len(data):,} bytes).")
        if len(lines) > LISTED_FILES:
            lines[LISTED_FILES - 1 : -1] = [f"And {len(lines) - LISTED_FILES} more, numbered alike."]
        if lines and "sent picture" not in self.spec.needs:
            lines.append("Not sent yet: telegram_send_document sends a file.")
        return "\n".join(lines)

    async def send_picture(self, drawn: ToolResult) -> ToolResult:
        """Sends the picture to the call's own chat, with the function that holds the bot's token."""
        start_by = clock.now() + START_SECONDS
        spec = catalogue.load()["telegram_send_photo"]
        spec = spec.model_copy(update={"timeout": min(spec.timeout, int(self.deadline - start_by))})
        sent = ToolResult.error("There was no time left. telegram_send_photo sends it.")
        if spec.timeout >= START_SECONDS:
            sent = await lambda_invoker.invoke(spec, {"path": self.made[0]}, self.context, start_by, None)
        outcome = f"Sending it failed: {sent.text}" if sent.is_error else sent.text
        update = {"text": f"{outcome} {drawn.text}", "is_error": sent.is_error, "said": sent.said}
        return drawn.model_copy(update=update | {"is_service_down": sent.is_service_down})

    @property
    def _id(self) -> str:
        """Identifies the call, and is the same when that is run again after a crash."""
        parts = [self.context.conversation.key, self.context.call_id, self.spec.name, self.arguments]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()

    @property
    def _seconds_left(self) -> int:
        return max(int(self.deadline - clock.now()), 0) + 1


def _built_in(name: str) -> ToolSpec:
    """Returns a built-in tool, also if an owner's tool has its name."""
    return catalogue.load().get(BUILT_IN + name) or catalogue.load()[name]


def _as_kept(result: ToolResult, *, outside: bool) -> ToolResult:
    """Returns only a result's text. A file could have taken the function over, so it gets no say in the turn."""
    if isinstance(result, UnavailableResult):
        return result
    kept = result.model_dump(include={"is_error", "is_own", "crashed"})
    return ToolResult(text=scrub(result.text), outside=outside and not result.is_own, spent=(), **kept)
