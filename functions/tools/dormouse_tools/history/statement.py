"""Running one SELECT that someone else wrote.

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
from dormouse.text import shorten
from dormouse_tools.history import schema, tsv

SECONDS = 5.0
MEMORY_BYTES = memory_limits.scaled(256, full_at_mb=1024) * 2**20
MAX_VALUE_BYTES = 1_000_000
MAX_COLUMNS = 100
TABLE_FUNCTIONS = ("json_each", "json_tree", "jsonb_each", "jsonb_tree")
BARRED_FUNCTIONS = ("load_extension", "fts3_tokenizer")
# The authorizer is not told of the columns that such a join compares and merges.
JOINS_BY_NAME = re.compile(r"using|natural", re.IGNORECASE)

ONLY_SELECT = "only one SELECT is allowed (WITH is fine), and nothing can be changed."
TABLES = f"The tables are: {schema.DESCRIPTION}."
NARROW = "Narrow it with WHERE or LIMIT, and check its joins and recursion."


class Answer(Record):
    text: str
    failed: bool = False
    read: frozenset[tuple[str, str]] = frozenset()
    """Each table and column from which text may have come. An error can quote it too."""


class RefusedError(Exception):
    pass


def run(db: apsw.Connection, sql: str) -> Answer:
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as pipe:
        try:
            if (child := os.fork()) == 0:
                _serve(db, sql, writing)
        finally:
            os.close(writing)
        answer = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status == -signal.SIGALRM:
        return Answer(text=f"sql: the query was stopped after {SECONDS:g} s. {NARROW}", failed=True)
    if status:
        raise RuntimeError(f"The process of a query ended with {status}.")
    return Answer.model_validate_json(answer)


def _serve(db: apsw.Connection, sql: str, writing: int) -> NoReturn:
    status = 1
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_REAL, SECONDS)
        with os.fdopen(writing, "wb") as pipe:
            pipe.write(_answer(db, sql).model_dump_json().encode())
        status = 0
    finally:
        os._exit(status)


def _answer(db: apsw.Connection, sql: str) -> Answer:
    read = _confine(db)
    if JOINS_BY_NAME.search(sql):
        read |= {(table, column) for table, columns in schema.PUBLIC.items() for column in columns}
    try:
        return Answer(text=_rows(db, sql), read=frozenset(read))
    except RefusedError as error:
        return Answer(text=f"sql: {error} {TABLES}", failed=True)
    except (MemoryError, apsw.NoMemError):
        problem = f"the query needs over {MEMORY_BYTES // 2**20} MB. {NARROW}"
    except apsw.TooBigError:
        problem = f"the query makes a value of over {MAX_VALUE_BYTES:,} bytes. {NARROW}"
    except UnicodeDecodeError:
        problem = "the query makes text that is not UTF-8. Use hex() for bytes."
    except apsw.Error as error:
        problem = f"{shorten(str(error), 300)}."
    return Answer(text=f"sql: {problem}", failed=True, read=frozenset(read))


def _confine(db: apsw.Connection) -> set[tuple[str, str]]:
    """Returns the set in which the columns that are read will be noted."""
    read: set[tuple[str, str]] = set()

    def authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
        if action == apsw.SQLITE_READ:
            # With no column only rows are counted, and the name may be one that WITH gave.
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


def _rows(db: apsw.Connection, sql: str) -> str:
    statement, header = _only_select(db, sql)
    rows = db.execute(statement, can_cache=False)
    lines = [tsv.line(header), *map(tsv.line, islice(rows, tsv.MAX_ROWS))]
    if len(lines) == 1:
        lines.append("[No rows.]")
    elif next(rows, None):
        lines.append(f"[Only the first {tsv.MAX_ROWS} rows. For more, add LIMIT and OFFSET.]")
    return "\n".join(lines)


def _only_select(db: apsw.Connection, sql: str) -> tuple[str, list[str]]:
    """Its text and the names of its columns. Nothing runs yet."""
    if "\0" in sql:
        raise RefusedError("it holds a NUL character.")
    statements, rest = [], sql
    while rest:
        try:
            found = query_info(db, rest)
        except apsw.SQLError as error:
            raise RefusedError(f"{shorten(str(error), 300)}.") from None
        statements += [found] * found.has_vdbe  # A comment has no program.
        rest = found.query_remaining or ""
    if len(statements) != 1 or statements[0].is_explain or not statements[0].description:
        raise RefusedError(ONLY_SELECT)
    if statements[0].bindings_count:
        raise RefusedError("it has a placeholder. Write the value in its place.")
    return statements[0].first_query, [name for name, _ in statements[0].description]
