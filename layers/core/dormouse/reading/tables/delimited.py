"""Splits a CSV or TSV file into cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from dormouse.reading.tables import numbers
from dormouse.reading.tables.grid import Grid, Row, check_size
from dormouse.tools.wire import ToolError

DELIMITERS = "\t;|,"
"""In order of preference. A comma comes last, since it is also common in numbers and sentences."""
DECLARED = re.compile(r'"?sep=(.)"?\n')
QUOTED_LINE = re.compile(r'^"((?:[^"\n]++|"")*+)";*$', re.MULTILINE)
"""Matches a line of a file that Excel opened with the wrong delimiter, and saved again as one cell."""
SAMPLE_CHARS, SAMPLE_ROWS = 200_000, 500
MAX_CELL_CHARS = 1_000_000


def grid(text: str, delimiter: str = "") -> Grid:
    """Returns the cells of a text with plain line ends."""
    csv.field_size_limit(MAX_CELL_CHARS)
    declared = DECLARED.match(text)
    text = text[declared.end() :] if declared else text
    start = text[:SAMPLE_CHARS]
    if (
        len(QUOTED_LINE.findall(start)) > start.count("\n") / 2
        and ',""' in start
        and '","' not in start.replace('""', "")
    ):
        text = QUOTED_LINE.sub(lambda line: line[1].replace('""', '"'), text)
    delimiter = delimiter or (declared[1] if declared else delimiter_of(text))
    check_size(text.count("\n"))
    check_size(text.count(delimiter) // 2)  # Some may be inside quotes.
    found = Grid([], delimiter=delimiter)
    try:
        found.rows = _rows(text, delimiter, is_strict=True)
    except csv.Error:
        found.rows, count = _rows_with_stray_quotes(text, delimiter)
        if count:
            found.notes.append(f"{count:,} lines have a quotation mark that is never closed, which was kept as text.")
    return found


def delimiter_of(text: str) -> str:
    """Returns the delimiter that splits the most rows alike, or a tab if the file has only one column."""
    sample = text[:SAMPLE_CHARS]
    lines = [line for line in sample.split("\n", SAMPLE_ROWS)[:SAMPLE_ROWS] if line.strip()]

    def score(delimiter: str) -> tuple[float, int]:
        widths = Counter[int]()
        with suppress(csv.Error):
            widths.update(len(row) for row in islice(_reader(sample, delimiter, False), SAMPLE_ROWS) if len(row) > 1)
        width, rows = max(widths.items(), key=lambda pair: pair[0] * pair[1], default=(0, 0))
        # Decimal commas split every row but the header alike, so a comma must do better than that.
        return (rows - 0.5 if delimiter == "," else rows), width

    best, other = max(DELIMITERS, key=score), max(DELIMITERS.replace(",", ""), key=score)
    if score(other)[0] >= score(best)[0] * 0.6 and score(other)[1] > score(best)[1]:
        best = other  # The lines above and below a table have amounts too.
    is_one_amount = best == "," and "," not in "".join(lines[:1]) and all(map(numbers.form_of, lines[1:]))
    if is_one_amount or (score(best)[0] < len(lines) / 4 and best not in lines[0]):
        return "\t"
    return best


def _reader(text: str, delimiter: str, is_strict: bool) -> Iterator[Any]:
    return csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=delimiter != " ", strict=is_strict)


def _lines(text: str) -> Iterator[str]:
    """Returns the lines with their ends. `StringIO` would take four bytes for each character."""
    return io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")


def _rows(text: str, delimiter: str, *, is_strict: bool) -> list[Row]:
    return list(_reader(text, delimiter, is_strict))


def _rows_with_stray_quotes(text: str, delimiter: str) -> tuple[list[Row], int]:
    """Returns the rows, and how many have an open quote. Such a quote would take all later rows into its cell."""
    lines, rows, start, count = list(_lines(text)), list[Row](), 0, 0
    while start < len(lines):
        rest = (lines[index] for index in range(start, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        done = 0
        with suppress(csv.Error):
            for row in reader:
                rows.append(list(row))
                done = reader.line_num
            break
        line = lines[start + done].rstrip("\n")
        if len(line) > MAX_CELL_CHARS:
            raise ToolError(f"Line {start + done + 1:,} has over {MAX_CELL_CHARS:,} characters, which is the limit.")
        if line.count('"') % 2:
            rows.append([re.sub(r'^"(.*)"$', r"\1", cell) for cell in line.split(delimiter)])
            count += 1
        else:
            rows += _rows(line, delimiter, is_strict=False)
        start += done + 1
    return rows, count
