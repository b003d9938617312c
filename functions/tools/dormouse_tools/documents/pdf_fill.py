from typing import Annotated

from pydantic import Field

from dormouse.reading import parser_process
from dormouse.sdk import CallContext, Effect, ToolResult, translatable
from dormouse_tools.documents import handed_files
from dormouse_tools.documents.declarations import ONLY_ADDS, Filename, Path, document_tool

MAX_VALUES = 1000


@document_tool(
    sentence=translatable("Fill in a copy of the form {path}"),
    effect=Effect.REPEATABLE,
    harmless=ONLY_ADDS,
    brings_outside_in=True,
    needs=("files", "made files"),
    layers=("documents", "writing", "fonts"),
    icon="📝",
    keywords="application complete tick",
)
def pdf_fill(
    context: CallContext,
    path: Path,
    values: Annotated[
        dict[str, str | bool | int | float | list[str] | None],
        Field(min_length=1, max_length=MAX_VALUES, description="By field name. true ticks a checkbox"),
    ],
    filename: Filename = "",
) -> ToolResult:
    """Fill in a PDF form, as a new file. Get the names from pdf_fields, and ask for what you do not know."""
    name = handed_files.pdf_name(filename, f"{handed_files.stem_of(path).removesuffix('-filled')}-filled")
    files = handed_files.load(context, [path])
    return parser_process.call(f"{__package__}.pdf.filling.fill", files, values=values, name=name)
