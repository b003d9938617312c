from typing import Annotated

from pydantic import Field

from dormouse.sdk import CallContext, Effect, ToolError, ToolResult, translatable
from dormouse.text import well_formed
from dormouse_tools.documents import file_results, given_rows, rows
from dormouse_tools.documents.charts import drawing, series
from dormouse_tools.documents.declarations import Files, QueryOptions, Sql, document_tool


@document_tool(
    sentence=(translatable("Draw the chart {title}"), translatable("Draw a chart")),
    effect=Effect.UNSAFE,
    harmless="It only shows a new picture to the people who would read the reply.",
    needs=("query", "made files", "sent picture"),
    layers=("charts", "fonts"),
    timeout=150,
    icon="📊",
    keywords="graph plot visualise visualize histogram trend",
)
def chart(
    context: CallContext,
    kind: series.Kind,
    sql: Sql = "",
    files: Files | None = None,
    data: Annotated[given_rows.Given | None, Field(description="Or rows, the header first")] = None,
    title: Annotated[str, Field(max_length=150)] = "",
    send: Annotated[bool, Field(description="False only saves it")] = True,
    options: QueryOptions = None,
) -> ToolResult:
    """Draw a bar, line, pie or scatter chart, and send it to this chat.

    For numbers in files give sql and files, as for table_query, and never retype them. The first column is the labels
    or x, and each further one a series; or give x, series name, value. Column names label the axes.
    """
    if bool(sql) == (data is not None) or (files and not sql):
        raise ToolError("Give either sql and files, or data.")
    table, notes = (rows.of_query(context), []) if data is None else series.given(data, context.caller.language)
    plot = series.plot(kind, table)
    picture, remark = drawing.draw(plot, well_formed(title), context.caller.language)
    text = "\n".join(filter(None, (series.describe(plot), *notes, remark)))
    return ToolResult(text=text, made=(file_results.made(f"{title[:60].strip() or 'chart'}.png", picture),))
