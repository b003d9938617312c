from dormouse.sdk import CallContext, Effect
from dormouse.tools import presigned_urls
from dormouse_tools.documents.declarations import Files, QueryOptions, Sql, document_tool
from dormouse_tools.documents.queries import calls
from dormouse_tools.documents.rows import ROWS_FOLLOW


@document_tool(
    effect=Effect.READ_ONLY, internal=True, needs=("files",), function="table_query", layers=("documents", "duckdb")
)
def dormouse_save_rows(context: CallContext, sql: Sql, files: Files, options: QueryOptions = None) -> str:
    """Run the query of a chart or a document, and put its rows where that tool gets them."""
    how_read, _, rows = calls.run("save", context, sql, files, options).partition(ROWS_FOLLOW)
    presigned_urls.put(context.handover.rows_url, rows)
    return how_read
