"""The options and parameters that the family's tools share."""

from functools import partial
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from dormouse.sdk import Role, tool

MAX_TABLE_FILES = 24
ONLY_ADDS = "It only adds a new file to this chat's files."

# This memory gives a whole core.
document_tool = partial(tool, role=Role.MEMBER, isolated=True, timeout=60, memory=1769)


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Path = Annotated[str, Field(description="A file of this chat")]
Filename = Annotated[str, Field(max_length=100)]
Sql = Annotated[str, Field(max_length=20_000, description="One DuckDB SELECT. The first file is t, the next t2")]
Files = Annotated[
    list[str], Field(max_length=MAX_TABLE_FILES, description="Paths of this chat's files"), BeforeValidator(_as_list)
]


# How to read the files, where a result's notes show a wrong guess. A docstring would become part of the prompt.
class Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    date_order: Literal["day first", "month first", "year first"] | None = None
    decimal_mark: Literal[".", ","] | None = None
    header_row: Annotated[int | None, Field(ge=0, description="Of t. 0 is none")] = None
    delimiter: Annotated[str, Field(pattern=r'^[^"\r\n]?$')] = ""
    keep_totals: bool = False
    encoding: Annotated[str, Field(max_length=40)] = ""


QueryOptions = Annotated[Options | None, Field(description="Only to fix a guess")]
