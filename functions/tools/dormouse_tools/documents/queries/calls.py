"""Hands a call's files and query to the parser's process."""

from typing import Any, Literal

from dormouse.reading import parser_process
from dormouse.sdk import CallContext, ToolError
from dormouse_tools.documents import handed_files
from dormouse_tools.documents.declarations import Options

SECONDS = 50
TOO_MUCH = "The query needs more memory than it may have, or a file is too large or damaged. Work on a smaller part."


def run(
    action: Literal["show", "save"], context: CallContext, sql: str, files: list[str], options: Options | None
) -> str:
    if not files:
        raise ToolError("files: name at least one, such as attachments/12-statement.csv.")
    loaded, given = handed_files.load(context, files), options.model_dump() if options else {}
    call: dict[str, Any] = {"sql": sql, "paths": files, "zone": context.caller.timezone or "", "options": given}
    try:
        return parser_process.call(f"{__package__}.queries.{action}", loaded, seconds=SECONDS, **call).text
    except ToolError as error:
        raise ToolError(str(error).replace(parser_process.TOO_MUCH, TOO_MUCH)) from None
