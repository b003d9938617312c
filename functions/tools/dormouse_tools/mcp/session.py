"""Putting a question to a connected server, whatever the transport."""

import logging
from typing import Any

from mcp import Client, MCPError
from mcp.shared.exceptions import ConnectionClosedError
from mcp.types import METHOD_NOT_FOUND, Implementation
from pydantic import BaseModel, ValidationError

from dormouse_tools.mcp.wire import Json, ServerError, ServerRequest

MAX_PAGES = 100
NOT_MCP = "its answer is not valid MCP."

# They quote addresses and messages, which may hold secrets.
for _name in ("mcp", "client", "httpx2"):
    logging.getLogger(_name).setLevel(logging.CRITICAL)


class Session:
    """Enter its `client` first."""

    def __init__(self, transport: Any, mode: str = "auto") -> None:
        self._listed: list[Any] | None = None
        self.client = Client(
            transport,
            mode=mode,
            client_info=Implementation(name="Dormouse", version="1"),
            validate_tool_results=False,
            middleware=[self._take_tools],
        )

    async def answer(self, question: ServerRequest) -> Json:
        try:
            match question.kind:
                case "tools":
                    return await self._tools()
                case "resources":
                    return await self._resources(question.subject)
                case "read":
                    return _plain(await self.client.read_resource(question.subject or ""))
                case "call":
                    return _plain(await self.client.call_tool(question.subject or "", question.arguments))
        except ValidationError:
            raise ServerError(NOT_MCP, is_unsure=True) from None

    async def _tools(self) -> Json:
        offers, listed, cursor = self.client.server_capabilities, list[Any](), None
        self._listed = listed
        try:
            for _ in range(MAX_PAGES):
                if not (cursor := (await self.client.list_tools(cursor=cursor)).next_cursor):
                    break
            else:
                raise ServerError(f"its list of tools has over {MAX_PAGES} pages.")
        except MCPError:
            if offers.tools is not None or offers.resources is None:
                raise
        finally:
            self._listed = None
        return {"tools": listed, "has_resources": offers.resources is not None}

    async def _resources(self, cursor: str | None) -> Json:
        if self.client.server_capabilities.resources is None:
            return {"resources": []}
        page = _plain(await self.client.list_resources(cursor=cursor))
        templates: list[Json] = []
        try:
            for _ in range(0 if cursor else MAX_PAGES):
                more = await self.client.list_resource_templates(cursor=cursor)
                templates += map(_plain, more.resource_templates)
                if not (cursor := more.next_cursor):
                    break
        except MCPError as error:
            if error.code != METHOD_NOT_FOUND:
                raise
        return page | {"resourceTemplates": templates}

    async def _take_tools(self, message: Any, call_next: Any) -> Any:
        """The SDK would refuse a whole list for one malformed tool."""
        result = await call_next(message)
        if message.method != "tools/list" or self._listed is None or not isinstance(result.get("tools"), list):
            return result
        self._listed += result["tools"]
        return result | {"tools": []}


def causes(error: BaseException) -> list[BaseException]:
    """The SDK wraps what goes wrong in groups, and in errors of its own."""
    if isinstance(error, BaseExceptionGroup):
        return [cause for each in error.exceptions for cause in causes(each)]
    return [error, *(causes(error.__cause__) if error.__cause__ else ())]


def failure_of(error: Exception, question: ServerRequest, *, was_sent: bool) -> ServerError:
    found = causes(error)
    if ours := next((each for each in found if isinstance(each, ServerError)), None):
        ours.is_unsure |= was_sent
        return ours
    if any(isinstance(each, TimeoutError) for each in found):
        return ServerError(f"it did not answer within {question.seconds} s.", is_unsure=was_sent)
    if isinstance(found[0], MCPError) and not isinstance(found[0], ConnectionClosedError):
        return ServerError(f"it answered with error {found[0].code}: {found[0].message}", is_unsure=was_sent)
    is_garbled = isinstance(found[0], ValueError)
    return ServerError(NOT_MCP if is_garbled else "the connection to it was lost.", is_unsure=was_sent)


def _plain(result: BaseModel) -> Json:
    return result.model_dump(mode="json", by_alias=True, exclude_none=True)
