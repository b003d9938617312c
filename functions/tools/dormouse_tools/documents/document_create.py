from importlib import import_module
from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, Effect, ToolError, ToolResult, translatable
from dormouse_tools.documents import file_results, given_rows, rows
from dormouse_tools.documents.declarations import ONLY_ADDS, Filename, Files, QueryOptions, Sql, document_tool
from dormouse_tools.documents.writers.content import Content

WRITERS = {"xlsx": "xlsx_file", "csv": "csv_file", "docx": "docx_file", "pdf": "pdf_file", "ics": "ics_file"}


@document_tool(
    sentence=translatable("Make the file {filename}"),
    effect=Effect.REPEATABLE,
    harmless=ONLY_ADDS,
    needs=("query", "made files"),
    layers=("writing", "fonts"),
    timeout=150,
    icon="📄",
    keywords="spreadsheet excel sheet word letter report invoice export invite",
)
def document_create(
    context: CallContext,
    filename: Filename,
    content: Annotated[given_rows.Given | None, Field(description="Markdown, or rows with the header first")] = None,
    sql: Sql = "",
    files: Files | None = None,
    options: QueryOptions = None,
) -> ToolResult:
    """Make an xlsx, csv, docx, pdf or ics file, by filename's extension.

    For rows from files give sql and files, as for table_query; in a docx or pdf they follow any content. In an xlsx
    each Markdown table is a sheet, numbers and ISO dates are typed, and formulas stay text. For ics give objects with
    title, start, and any of end (local ISO times, or first and last day), location, description, timezone, repeat
    (RRULE), reminder_minutes.
    """
    stem, _, extension = filename.strip().rpartition(".")
    if (extension := extension.lower()) not in WRITERS or not stem.strip(". ") or {"/", "\\"} & set(stem):
        raise ToolError(f"filename: give a name with no folder that ends in .{', .'.join(WRITERS)}.")
    if not (content or sql) or (files and not sql):
        raise ToolError("Give content, or sql and files.")
    given = Content.of(stem, content, rows.of_query(context) if sql else None, context)
    data, remark = import_module(f"{__package__}.writers.{WRITERS[extension]}").write(given)
    return ToolResult(text=remark, made=(file_results.made(f"{stem}.{extension}", data),))
