"""Runs one untrusted SELECT, with limits on its time, its memory and what it may read.

It runs in a fork of this process. SQLite cannot be interrupted inside a function, and one `trim` can take hours.
"""

import os
import re
import signal
from itertools import islice
from typing import NoReturn

import apsw
from apsw.ext import query_info

from dormouse.identity import Record
from dormouse.runtime import memory_limits
from dormouse.search import schema
from dormouse.text import shorten
from dormouse_tools.history import tsv

SECONDS = 5.0
MEMORY_BYTES = memory_limits.scaled(256, full_at_mb=1024) * 2**20
MAX_VALUE_BYTES = 1_000_000
MAX_COLUMNS = 100
TABLE_FUNCTIONS = ("json_each", "json_tree", "jsonb_each", "jsonb_tree")
BARRED_FUNCTIONS = ("load_extension", "fts3_tokenizer")
# The authorizer is not told of the columns that such a join compares and merges.
JOINS_BY_NAME = re.compile(r"using|natural", re.IGNORECASE)

ONLY_SELECT = "only one SELECT is allowed (WITH is fine), and nothing can be changed."
TABLES_HINT = f"The tables are: {schema.DESCRIPTION}."
NARROWING_HINT = "Narrow it with WHERE or LIMIT, and check its joins and recursion."


class QueryResult(Record):
    """A query's rows as TSV, or its error. The fork sends it to the parent process."""

    text: str
    failed: bool = False
    read: frozenset[tuple[str, str]] = frozenset()
    """Each table and column from which text may have come. An error can quote such text too."""


class RefusedError(Exception):
    """The statement is not allowed, or does not compile."""


def run(db: apsw.Connection, sql: str) -> QueryResult:
    """Runs `sql` in a child process, which is killed after `SECONDS`."""
    read_fd, write_fd = os.pipe()
    with os.fdopen(read_fd, "rb") as pipe:
        try:
            if (child := os.fork()) == 0:
                _run_in_child(db, sql, write_fd)
        finally:
            os.close(write_fd)
        output = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == -signal.SIGALRM:
        return QueryResult(text=f"sql: the query was stopped after {SECONDS:g} s. {NARROWING_HINT}", failed=True)
    if status:
        raise RuntimeError(f"The process of a query ended with {status}.")
    return QueryResult.model_validate_json(output)


def _run_in_child(db: apsw.Connection, sql: str, write_fd: int) -> NoReturn:
    """Runs the query, writes its result to the pipe, and exits."""
    status = 1
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, SECONDS)
        with os.fdopen(write_fd, "wb") as pipe:
            pipe.write(_execute(db, sql).model_dump_json().encode())
        status = 0
    finally:
        os._exit(status)


def _execute(db: apsw.Connection, sql: str) -> QueryResult:
    read = _restrict(db)
    if JOINS_BY_NAME.search(sql):
        read |= {(table, column) for table, columns in schema.PUBLIC.items() for column in columns}
    try:
        return QueryResult(text=_rows_as_tsv(db, sql), read=frozenset(read))
    except RefusedError as error:
        return QueryResult(text=f"sql: {error} {TABLES_HINT}", failed=True)
    except (MemoryError, apsw.NoMemError):
        problem = f"the query needs over {MEMORY_BYTES // 2**20} MB. {NARROWING_HINT}"
    except apsw.TooBigError:
        problem = f"the query makes a value of over {MAX_VALUE_BYTES:,} bytes. {NARROWING_HINT}"
    except UnicodeDecodeError:
        problem = "the query makes text that is not UTF-8. Use hex() for bytes."
    except apsw.Error as error:
        problem = f"{shorten(str(error), 300)}."
    return QueryResult(text=f"sql: {problem}", failed=True, read=frozenset(read))


def _restrict(db: apsw.Connection) -> set[tuple[str, str]]:
    """Makes the connection read-only and sets its limits.

    Returns the set to which each column that is read will be added.
    """
    read: set[tuple[str, str]] = set()

    def authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
        if action == apsw.SQLITE_READ:
            # A read without a column only counts rows, and its table may be one that WITH defined.
            if second and first not in (*schema.PUBLIC, *TABLE_FUNCTIONS):
                raise RefusedError(f"{first} cannot be read.")
            read.add((first or "", second or ""))
        elif action == apsw.SQLITE_FUNCTION:
            if second in BARRED_FUNCTIONS:
                raise RefusedError(f"{second} cannot be called.")
        elif action not in (apsw.SQLITE_SELECT, apsw.SQLITE_RECURSIVE):
            raise RefusedError(ONLY_SELECT)
        return apsw.SQLITE_OK

    db.drop_modules(TABLE_FUNCTIONS)
    db.pragma("temp_store", "memory")  # A large sort would otherwise fill the disk, where no limit holds.
    db.pragma("query_only", True)
    db.limit(apsw.SQLITE_LIMIT_ATTACHED, 0)
    db.limit(apsw.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
    db.limit(apsw.SQLITE_LIMIT_COLUMN, MAX_COLUMNS)
    apsw.hard_heap_limit(apsw.memory_used() + MEMORY_BYTES)
    db.authorizer = authorize
    return read


def _rows_as_tsv(db: apsw.Connection, sql: str) -> str:
    statement, header = _parse_select(db, sql)
    rows = db.execute(statement, can_cache=False)
    lines = [tsv.line(header), *map(tsv.line, islice(rows, tsv.MAX_ROWS))]
    if len(lines) == 1:
        lines.append("[No rows.]")
    elif next(rows, None):
        lines.append(f"[Only the first {tsv.MAX_ROWS} rows. For more, add LIMIT and OFFSET.]")
    return "\n".join(lines)


def _parse_select(db: apsw.Connection, sql: str) -> tuple[str, list[str]]:
    """Checks that `sql` is one SELECT, without running it, and returns its text and its columns' names."""
    if "\0" in sql:
        raise RefusedError("it holds a NUL character.")
    statements, rest = [], sql
    while rest:
        try:
            info = query_info(db, rest)
        except apsw.SQLError as error:
            raise RefusedError(f"{shorten(str(error), 300)}.") from None
        if info.has_vdbe:  # A comment compiles to no program.
            statements.append(info)
        rest = info.query_remaining or ""
    if len(statements) != 1 or statements[0].is_explain or not statements[0].description:
        raise RefusedError(ONLY_SELECT)
    if statements[0].bindings_count:
        raise RefusedError("it has a placeholder. Write the value in its place.")
    return statements[0].first_query, [name for name, _ in statements[0].description]
