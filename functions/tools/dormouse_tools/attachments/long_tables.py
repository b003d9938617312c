"""Replaces the first part of a long table with its summary, since a sum from a part would be wrong."""

import re

from dormouse.log import logger
from dormouse.reading import file_types, paging, parser_process
from dormouse.sdk import ToolError, ToolResult

SECONDS = 15
START_CHARS = 1500
MORE = re.compile(r"\n\[There is more\. To read on, call again with offset=\d+\.\]\Z")
POINTER = "table_query runs SQL over all rows: use it for any sum, count or search. Load it with tool_search."


def summarised(first_part: ToolResult, data: bytes, zone: str, encoding: str) -> ToolResult:
    """Returns a long table's shape, columns and first rows, and the result of reading any other file as it is."""
    if not MORE.search(first_part.text) or file_types.of(data) == "pdf":
        return first_part
    try:
        describe = "dormouse.reading.tables.summary.describe"
        summary = parser_process.call(describe, [data], seconds=SECONDS, zone=zone, encoding=encoding).text
    except ToolError:
        return first_part
    except RuntimeError:
        logger.exception("A table was not summarised")
        return first_part
    if not summary:
        return first_part
    heading, _, text = first_part.text.partition("]\n")
    end = text.rfind("\n", 0, START_CHARS) + 1 or START_CHARS
    start = text[:end] + paging.continuation_hint("", end)
    return ToolResult(text=f"{heading}]\n[Too long to show whole. {POINTER}\n{summary}]\n{start}")
