from typing import Annotated

from pydantic import Field

from dormouse.reading import parser_process
from dormouse.sdk import CallContext, Effect, ToolResult, translatable
from dormouse_tools.documents import handed_files
from dormouse_tools.documents.declarations import Path, document_tool


@document_tool(
    sentence=translatable("List the fields of the form {path}"),
    effect=Effect.READ_ONLY,
    brings_outside_in=True,
    needs=("files",),
    layers=("documents",),
    icon="📝",
    keywords="application",
)
def pdf_fields(
    context: CallContext,
    path: Path,
    pages: Annotated[str, Field(max_length=200, coerce_numbers_to_str=True, description="Such as 1-2")] = "",
) -> ToolResult:
    """List a PDF form's fields for pdf_fill: name, kind, label, options and value."""
    return parser_process.call(f"{__package__}.pdf.listing.describe", handed_files.load(context, [path]), pages=pages)
