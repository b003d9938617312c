"""Hands a call's files and query to the parser's process."""

from typing import Literal

from dormouse.reading import parser_process
from dormouse.sdk import CallContext, ToolError
from dormouse_tools.documents import chat_io
from dormouse_tools.documents.declarations import Options

SECONDS = 50


def run(
    action: Literal["show", "save"], context: CallContext, sql: str, files: list[str], options: Options | None
) -> str:
    if not files:
        raise ToolError("files: name at least one, such as attachments/12-statement.csv.")
    return parser_process.call(
        f"{__package__}.queries.{action}",
        chat_io.load(context, files),
        seconds=SECONDS,
        sql=sql,
        paths=files,
        zone=context.caller.timezone or "",
        options=options.model_dump() if options else {},
    ).text
