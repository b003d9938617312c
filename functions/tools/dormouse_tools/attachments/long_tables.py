"""Replaces the first part of a long table with its summary, since a sum from a part would be wrong."""

import re

from dormouse.log import logger
from dormouse.reading import file_types, paging, parser_process
from dormouse.reading.tables.grid import TOO_MANY_CELLS
from dormouse.sdk import ToolError, ToolResult

SECONDS = 15
START_CHARS = 1500
LEAST_PDF_ROWS = 50
TOO_LARGE = "It is too large for table_query too. Give no total from a part of it."
MORE = re.compile(r"\n\[There is more\. To read on, call again with [^\n]+\]\Z")
POINTER = "table_query runs SQL over all rows: use it for any sum, count or search. Load it with tool_search."


def summarised(first_part: ToolResult, data: bytes, zone: str, encoding: str) -> ToolResult:
    """Returns a long table's shape, columns and first rows, and the result of reading any other file as it is."""
    if not MORE.search(first_part.text):
        return first_part
    if file_types.of(data) == "pdf":  # Finding its tables would mean reading every page.
        return _with_note(first_part, POINTER) if first_part.text.count("\n| ") > LEAST_PDF_ROWS else first_part
    try:
        describe = "dormouse.reading.tables.summary.describe"
        summary = parser_process.call(describe, [data], seconds=SECONDS, zone=zone, encoding=encoding).text
    except ToolError as error:
        return _with_note(first_part, TOO_LARGE) if str(error) == TOO_MANY_CELLS else first_part
    except RuntimeError:
        logger.exception("A table was not summarised")
        return first_part
    if not summary:
        return first_part
    heading, _, text = first_part.text.partition("]\n")
    end = text.rfind("\n", 0, START_CHARS) + 1 or START_CHARS
    start = text[:end] + paging.continuation_hint("", end)
    return ToolResult(text=f"{heading}]\n[Too long to show whole. {POINTER}\n{summary}]\n{start}")


def _with_note(result: ToolResult, note: str) -> ToolResult:
    return result.model_copy(update={"text": result.text.replace("]\n", f"]\n[{note}]\n", 1)})
