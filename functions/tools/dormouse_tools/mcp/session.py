"""Sends requests to a connected MCP server, whatever the transport."""

import logging
from typing import Any

from mcp import Client, MCPError
from mcp.shared.exceptions import ConnectionClosedError
from mcp.types import METHOD_NOT_FOUND, Implementation
from pydantic import BaseModel, ValidationError

from dormouse.i18n import tr, translatable
from dormouse_tools.mcp.wire import Json, ServerError, ServerRequest

MAX_PAGES = 100
NOT_MCP = translatable("its answer is not valid MCP.")

# These loggers quote addresses and messages, which may hold secrets.
for _name in ("mcp", "client", "httpx2"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)


class Session:
    """A connection to one MCP server. Enter its `client` before sending anything."""

    def __init__(self, transport: Any, mode: str = "auto") -> None:
        self._listed: list[Any] | None = None
        self.client = Client(
            transport,
            mode=mode,
            client_info=Implementation(name="Dormouse", version="1"),
            validate_tool_results=False,
            middleware=[self._collect_tools],
        )

    async def send(self, request: ServerRequest) -> Json:
        """Sends one request, and returns the server's answer as JSON."""
        try:
            match request.kind:
                case "tools":
                    return await self._tools()
                case "resources":
                    return await self._resources(request.subject)
                case "read":
                    return _as_json(await self.client.read_resource(request.subject or ""))
                case "call":
                    return _as_json(await self.client.call_tool(request.subject or "", request.arguments))
        except ValidationError:
            raise ServerError(tr(NOT_MCP), is_unsure=True) from None

    async def _tools(self) -> Json:
        capabilities, listed, cursor = self.client.server_capabilities, list[Any](), None
        self._listed = listed
        try:
            for _ in range(MAX_PAGES):
                if not (cursor := (await self.client.list_tools(cursor=cursor)).next_cursor):
                    break
            else:
                raise ServerError(tr("its list of tools has over {limit} pages.", limit=MAX_PAGES))
        except MCPError:
            if capabilities.tools is not None or capabilities.resources is None:
                raise
        finally:
            self._listed = None
        return {"tools": listed, "has_resources": capabilities.resources is not None}

    async def _resources(self, cursor: str | None) -> Json:
        if self.client.server_capabilities.resources is None:
            return {"resources": []}
        page = _as_json(await self.client.list_resources(cursor=cursor))
        templates: list[Json] = []
        try:
            for _ in range(0 if cursor else MAX_PAGES):
                more = await self.client.list_resource_templates(cursor=cursor)
                templates += map(_as_json, more.resource_templates)
                if not (cursor := more.next_cursor):
                    break
        except MCPError as error:
            if error.code != METHOD_NOT_FOUND:
                raise
        return page | {"resourceTemplates": templates}

    async def _collect_tools(self, message: Any, call_next: Any) -> Any:
        """Middleware that takes the raw tools out of a `tools/list` result before the SDK validates it.

        The SDK would refuse a whole list for one malformed tool.
        """
        result = await call_next(message)
        if message.method != "tools/list" or self._listed is None or not isinstance(result.get("tools"), list):
            return result
        self._listed += result["tools"]
        return result | {"tools": []}


def causes(error: BaseException) -> list[BaseException]:
    """Flattens an exception into a list of itself and its causes.

    The SDK wraps what goes wrong in groups, and in errors of its own.
    """
    if isinstance(error, BaseExceptionGroup):
        return [cause for each in error.exceptions for cause in causes(each)]
    return [error, *(causes(error.__cause__) if error.__cause__ else ())]


def failure_of(error: Exception, request: ServerRequest, *, was_sent: bool) -> ServerError:
    """Turns an exception into a `ServerError`, which is unsure if the request was sent."""
    errors = causes(error)
    if server_error := next((each for each in errors if isinstance(each, ServerError)), None):
        server_error.is_unsure |= was_sent
        return server_error
    if any(isinstance(each, TimeoutError) for each in errors):
        return ServerError(tr("it did not answer within {seconds} s.", seconds=request.seconds), is_unsure=was_sent)
    if isinstance(errors[0], MCPError) and not isinstance(errors[0], ConnectionClosedError):
        reason = tr("it answered with error {code}: {reason}", code=errors[0].code, reason=errors[0].message)
        return ServerError(reason, is_unsure=was_sent)
    is_garbled = isinstance(errors[0], ValueError)
    return ServerError(tr(NOT_MCP) if is_garbled else tr("the connection to it was lost."), is_unsure=was_sent)


def _as_json(result: BaseModel) -> Json:
    return result.model_dump(mode="json", by_alias=True, exclude_none=True)
