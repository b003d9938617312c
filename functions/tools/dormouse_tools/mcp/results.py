"""Turns an MCP server's answers into tool results for the model."""

import base64
import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from mcp import types

from dormouse.log import scrub
from dormouse.reading import file_types
from dormouse.sdk import ToolError, ToolResult
from dormouse.text import shorten, well_formed
from dormouse.tools.wire import UnopenedFile
from dormouse_tools.mcp.wire import Json

MAX_FILES = 8
"""How many pictures and documents are opened for one result."""
MAX_DESCRIPTION = 300


def of_call(answer: Json) -> ToolResult:
    """Renders the answer to a tool call."""
    result = types.CallToolResult.model_validate(answer)
    builder = _ResultBuilder()
    for block in result.content:
        if isinstance(block, types.TextContent):
            builder.add(ToolResult(text=block.text))
        elif isinstance(block, types.ImageContent):
            builder.add_file("A picture", block.data)
        elif isinstance(block, types.AudioContent):
            builder.add(ToolResult(text=f"[Audio ({block.mime_type}), which cannot be heard here.]"))
        elif isinstance(block, types.ResourceLink):
            builder.add(ToolResult(text=f"[Resource, for mcp_read_resource: {_resource_line(block.uri, block)}]"))
        else:
            builder.add_resource(block.resource)
    if result.structured_content is not None and not _is_repeated(result.structured_content, answer["content"]):
        builder.add(ToolResult(text=json.dumps(result.structured_content, ensure_ascii=False)))
    return builder.result.model_copy(update={"is_error": bool(result.is_error)})


def of_read(answer: Json, pages: str, offset: int, member: str = "") -> ToolResult:
    """Renders the contents of a resource."""
    builder = _ResultBuilder(pages, offset, member)
    for each in types.ReadResourceResult.model_validate(answer).contents:
        builder.add_resource(each)
    return builder.result


def of_resources(answer: Json) -> ToolResult:
    """Renders a page of the list of resources, with their templates."""
    page = types.ListResourcesResult.model_validate(answer)
    templates = types.ListResourceTemplatesResult.model_validate({"resourceTemplates": [], **answer})
    lines = [_resource_line(each.uri, each) for each in page.resources]
    lines += [f"Template: {_resource_line(each.uri_template, each)}" for each in templates.resource_templates]
    more = [f"[There are more: cursor={json.dumps(page.next_cursor)}]"] if page.next_cursor else []
    return ToolResult(text="\n".join([*lines, *more]) or "It lists no resources.")


class _ResultBuilder:
    """Collects the text and files of an answer into one `ToolResult`."""

    def __init__(self, pages: str = "", offset: int = 0, member: str = "") -> None:
        self._pages, self._offset, self._member, self._files = pages, offset, member, 0
        self._parts: list[ToolResult] = []

    def add(self, part: ToolResult) -> None:
        self._parts.append(part)

    def add_resource(self, resource: types.TextResourceContents | types.BlobResourceContents) -> None:
        if isinstance(resource, types.TextResourceContents):
            self.add(ToolResult(text=f"[{resource.uri}]\n{resource.text[self._offset :]}"))
        else:
            self.add_file(resource.uri, resource.blob)

    def add_file(self, name: str, encoded: str) -> None:
        """Adds a base64 file for the agent to have opened, or a note on why it is left out.

        It is opened by its content, since the model refuses a picture that is not of its stated type.
        """
        self._files += 1
        try:
            if self._files > MAX_FILES:
                raise ToolError(f"Only {MAX_FILES} files of a result are opened.")
            data = _without_secrets(base64.b64decode(encoded))
        except (ToolError, ValueError) as error:
            why = error if isinstance(error, ToolError) else "It is not base64."
            self.add(ToolResult(text=f"[{name} is left out. {why}]"))
        else:
            content = base64.b64encode(data).decode()
            file = UnopenedFile(
                name=scrub(well_formed(name)), data=content, pages=self._pages, offset=self._offset, member=self._member
            )
            self.add(ToolResult(text=file.marker, unopened=(file,)))

    @property
    def result(self) -> ToolResult:
        unopened = tuple(file for part in self._parts for file in part.unopened)
        return ToolResult(text="\n".join(part.text for part in self._parts), unopened=unopened)


def _without_secrets(data: bytes) -> bytes:
    """Removes this function's secrets from a text file. Only here are a sign-in's tokens known."""
    if file_types.of(data) not in ("text", "document"):
        return data
    return scrub(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")


def _resource_line(uri: str, resource: types.Resource | types.ResourceTemplate) -> str:
    facts: Iterable[str | None] = (uri, resource.name, resource.mime_type, resource.description)
    first, *rest = (" ".join(fact.split()) for fact in facts if fact is not None)
    return " | ".join([first, *(shorten(fact, MAX_DESCRIPTION) for fact in rest if fact)])


def _is_repeated(structured: Any, blocks: list[Json]) -> bool:
    """Returns whether the structured content only repeats the content blocks.

    Servers are told to give a result in both ways. One whose result is not an object wraps it in one.
    """
    texts = [block["text"] for block in blocks if block.get("type") == "text"]
    parsed: list[Any] = []
    for text in texts:
        with suppress(ValueError, RecursionError):
            parsed.append(json.loads(text))
    wrapped = list(structured.values()) if isinstance(structured, dict) and len(structured) == 1 else []
    return any(each in (blocks, texts, parsed, *texts, *parsed) for each in (structured, *wrapped))
