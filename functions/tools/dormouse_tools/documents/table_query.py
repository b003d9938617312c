from dormouse.sdk import CallContext, Effect, translatable
from dormouse_tools.documents.declarations import Files, QueryOptions, Sql, document_tool
from dormouse_tools.documents.queries import calls


@document_tool(
    sentence=translatable("Query the tables in {files}"),
    effect=Effect.READ_ONLY,
    brings_outside_in=True,
    needs=("files",),
    function="table_query",
    layers=("documents", "duckdb"),
    result_chars=30_000,
    icon="🧮",
    keywords="spreadsheet excel sheet statement export transactions sum total average filter group "
    "reconcile analyse spending expenses pivot",
)
def table_query(context: CallContext, sql: Sql, files: Files, options: QueryOptions = None) -> str:
    """Run SQL over all rows of CSV, Excel, ods or JSON files, or the tables in a PDF.

    Use it for every sum or count: money adds up exactly. Numbers and dates are typed, and titles and totals rows are
    left out. Each result names all tables and columns, so start with SELECT * FROM t LIMIT 5. Tell the person of an
    ambiguity that affects the answer.
    """
    return calls.run("show", context, sql, files, options)
