"""An in-memory DuckDB that holds the tables of one call, and can reach nothing else once they are loaded."""

import re
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb

from dormouse.reading import parser_process
from dormouse.reading.tables import numbers
from dormouse.reading.tables.cells import text_of
from dormouse.reading.tables.columns import Column
from dormouse.reading.tables.tables import Table
from dormouse.text import shorten
from dormouse.tools.wire import ToolError
from dormouse_tools.documents.rows import Rows, Value

SECONDS = 15
MEMORY_SHARE = 0.5
MAX_COUNTED_ROWS = 1_000_000
BATCH_ROWS = 2048
MAX_CHARS = 40_000_000
NO_EXTENSIONS = dict.fromkeys(
    ("autoinstall_known_extensions", "autoload_known_extensions", "allow_community_extensions"), False
)
LOCKED = (
    "SET enable_external_access = false; SET disabled_filesystems = 'LocalFileSystem'; SET lock_configuration = true"
)
CSV_FORMAT = (
    "header = false, auto_detect = false, delim = ',', quote = '\"', escape = '\"', new_line = '\\n', "
    "max_line_size = 8000000, buffer_size = 8388608"
)
QUERY_START = re.compile(r"[\s(]*(?:pivot|select|from|with)\b", re.IGNORECASE)
ONLY_SELECT = "sql: give one SELECT statement. The tables cannot be changed."
TOO_MUCH = (
    "sql: the query needs more memory than it may have. Filter or group earlier, and check that a JOIN has an ON."
)


class Database:
    """The tables of one call."""

    def __init__(self) -> None:
        memory = f"{int(parser_process.memory_mb() * MEMORY_SHARE)}MiB"
        settings = {"memory_limit": memory, "threads": 1, "temp_directory": "", "python_enable_replacements": False}
        self._connection = duckdb.connect(":memory:", config={**NO_EXTENSIONS, **settings})  # type: ignore[dict-item]
        self._connection.execute("SET enable_progress_bar = false")

    def add(self, table: Table) -> None:
        """Creates a table. It goes through a file, which DuckDB reads a hundred times as fast as Python's values."""
        columns = ", ".join(f"{_quoted(column.name)} {column.type}" for column in table.columns)
        self._connection.execute(f"CREATE TABLE {_quoted(table.name)} ({columns})")
        with tempfile.TemporaryDirectory() as folder, _as_tool_errors():
            with (path := Path(folder, "table.csv")).open("w", encoding="utf-8", errors="replace", newline="") as file:
                rows = map(",".join, zip(*map(_fields, table.columns), strict=True))
                while lines := list(islice(rows, BATCH_ROWS)):
                    file.write("\n".join(lines) + "\n")
            types = ", ".join(f"c{index}: '{column.type}'" for index, column in enumerate(table.columns))
            source = f"read_csv({_literal(str(path))}, columns = {{{types}}}, {CSV_FORMAT})"
            if table.length:
                self._connection.execute(f"INSERT INTO {_quoted(table.name)} SELECT * FROM {source}")

    def query(self, sql: str, most_cells: int, zone: str) -> tuple[Rows, int]:
        """Returns a query's first rows, and how many it has in all, up to `MAX_COUNTED_ROWS` and one more."""
        self._connection.execute(f"SET TimeZone = {_literal(zone or 'UTC')}")
        self._connection.execute(LOCKED)
        timer = threading.Timer(SECONDS, self._connection.interrupt)
        try:
            timer.start()
        except RuntimeError:  # The tables have left no memory for a thread.
            raise MemoryError from None
        try:
            with _as_tool_errors():
                self._check(sql)
                return _fetched(self._connection.execute(sql), most_cells)
        finally:
            timer.cancel()
            timer.join()  # DuckDB aborts the process if another thread still holds it at the exit.

    def _check(self, sql: str) -> None:
        types = [statement.type for statement in self._connection.extract_statements(sql)]
        is_pivot = types == [duckdb.StatementType.MULTI] and QUERY_START.match(sql)  # DuckDB runs it in two steps.
        if types != [duckdb.StatementType.SELECT] and not is_pivot:
            raise ToolError(ONLY_SELECT)


def _fields(column: Column) -> Iterable[str]:
    """Returns a column's values as the fields of a CSV file, in which an empty one is NULL."""
    needs_quotes = column.type == "VARCHAR" and re.search('[",\r\n]', "".join(column.values))
    return map(_quoted, column.values) if needs_quotes else column.values


def _fetched(result: duckdb.DuckDBPyConnection, most_cells: int) -> tuple[Rows, int]:
    table, count, characters = Rows([column[0] for column in result.description], []), 0, 0
    most_rows = max(most_cells // len(table.header), 1)
    while count <= MAX_COUNTED_ROWS and (batch := result.fetchmany(BATCH_ROWS)):
        count += len(batch)
        kept = [list(map(_value, row)) for row in batch[: most_rows - len(table.rows)]]
        characters += sum(len(value) for row in kept for value in row if type(value) is str)
        if characters > MAX_CHARS:
            raise ToolError(f"sql: the result has over {MAX_CHARS:,} characters, which is the limit.")
        table.rows += kept
    return table, count


def _value(value: Any) -> Value:
    if value is None or type(value) in (str, Decimal, date, bool):
        plain: Value = value
        return plain
    if isinstance(value, int | float):
        number = Decimal(numbers.written_out(value))
        return number if number.is_finite() else None
    if isinstance(value, datetime | time):
        return value.replace(tzinfo=None)
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return ", ".join(str(_value(item)) for item in value)
    return text_of(value)


@contextmanager
def _as_tool_errors() -> Iterator[None]:
    try:
        yield
    except duckdb.InterruptException:
        raise ToolError(f"sql: the query was stopped after {SECONDS} s. Check that each JOIN has an ON.") from None
    except (duckdb.OutOfMemoryException, MemoryError):
        raise ToolError(TOO_MUCH) from None
    except OverflowError:
        raise ToolError("sql: a date or an interval in the result is out of range.") from None
    except duckdb.PermissionException:
        raise ToolError("sql: it can read only the tables of `files`, and no other file, URL or extension.") from None
    except duckdb.Error as error:
        said = re.sub(r"\n+LINE \d+:.*", "", str(error), flags=re.DOTALL)
        raise ToolError(f"sql: {shorten(said, 600)}") from None


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _literal(text: str) -> str:
    """Returns a text in SQL. A bound parameter would have DuckDB import numpy, if that is installed."""
    return "'" + text.replace("'", "''") + "'"
