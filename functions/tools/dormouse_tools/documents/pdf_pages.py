from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from dormouse.reading import parser_process
from dormouse.sdk import CallContext, Effect, ToolResult, translatable
from dormouse_tools.documents import handed_files
from dormouse_tools.documents.declarations import ONLY_ADDS, Filename, Path, document_tool

MAX_PARTS = 100
SECONDS = 80


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid")

    path: Path
    pages: Annotated[
        str, Field(max_length=2000, coerce_numbers_to_str=True, description="In this order: 3,1-2,9-. Default all")
    ] = ""
    rotate: Annotated[int, Field(multiple_of=90, description="Degrees clockwise")] = 0


def _as_parts(value: Any) -> Any:
    return [{"path": each} if isinstance(each, str) else each for each in value] if isinstance(value, list) else value


@document_tool(
    sentence=translatable("Make a PDF from pages and photos"),
    effect=Effect.REPEATABLE,
    harmless=ONLY_ADDS,
    brings_outside_in=True,
    needs=("files", "made files"),
    layers=("documents", "heic"),
    timeout=100,
    icon="📄",
    keywords="combine join extract",
)
def pdf_pages(
    context: CallContext,
    parts: Annotated[list[Part], Field(min_length=1, max_length=MAX_PARTS), BeforeValidator(_as_parts)],
    filename: Filename = "",
    split: Annotated[Literal["by part", "by page"] | None, Field(description="Make several files")] = None,
) -> ToolResult:
    """Merge, split, reorder or rotate the pages of PDFs, or turn photos into a PDF. It makes a new file."""
    paths = list(dict.fromkeys(part.path for part in parts))
    return parser_process.call(
        f"{__package__}.pdf.pages.assemble",
        handed_files.load(context, paths),
        seconds=SECONDS,
        paths=paths,
        parts=[part.model_dump() for part in parts],
        name=handed_files.pdf_name(filename, handed_files.stem_of(paths[0]) + ("-merged" if len(paths) > 1 else "")),
        split=split,
    )
