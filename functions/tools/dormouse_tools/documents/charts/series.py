"""Arranges rows as a chart's labels and series, and refuses what could not be read on a phone."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Literal

from dormouse.sdk import ToolError
from dormouse.text import shorten
from dormouse_tools.documents import given_rows
from dormouse_tools.documents.rows import Rows, Value, plain

Kind = Literal["bar", "line", "pie", "scatter"]
MAX_SERIES = 8
MAX_SLICES = 8
MAX_BARS = 60
MAX_POINTS = 50_000
MAX_VALUE = Decimal("1e30")
DESCRIBED_ROWS = 24


@dataclass
class Plot:
    """What a chart shows."""

    kind: Kind
    x_name: str
    xs: list[Value]
    series: dict[str, list[Decimal | None]]
    """A value or a gap for each of `xs`, by the series' name."""
    y_name: str = ""
    point_names: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def given(data: given_rows.Given, language: str | None = None) -> tuple[Rows, list[str]]:
    """Returns the rows of the `data` argument, and notes on them. It may lack a header, or be one object."""
    data = given_rows.unpacked(data)
    if isinstance(data, dict):
        lists = [value for value in data.values() if isinstance(value, list)]
        if lists and (len(lists) < len(data) or len(set(map(len, lists))) > 1):
            raise ToolError('data: give rows, the header first, such as [["Month", "Rent"], ["Jan", 900]].')
        data = [list(data), *map(list, zip(*lists, strict=True))] if lists else [["", ""], *map(list, data.items())]
    elif isinstance(data, list) and data and isinstance(first := data[0], list) and _lacks_header(first, data[1:]):
        data = [[""] * len(first), *data]
    return given_rows.typed(given_rows.read(data, "data"), language)


def _lacks_header(first: list[object], rest: object) -> bool:
    """Returns whether the first row is data. A header may have numbers too, if they are several years."""
    numbers = [cell for cell in first if isinstance(cell, int | float)]
    return bool(numbers) and not (len(numbers) > 1 and all(1900 < number < 2100 for number in numbers) and rest)


def plot(kind: Kind, table: Rows) -> Plot:
    if not table.rows:
        raise ToolError("There are no rows to draw.")
    if len(table.rows) > MAX_POINTS:
        raise ToolError(f"There are {len(table.rows):,} rows, and the limit is {MAX_POINTS:,}. Group them first.")
    found = _scatter(table) if kind == "scatter" else _by_label(kind, table)
    values = [value for each in found.series.values() for value in each if value is not None]
    if any(abs(value) > MAX_VALUE for value in values):
        raise ToolError("A number is too large to draw.")
    if len(found.series) > MAX_SERIES:
        raise ToolError(f"There are {len(found.series)} series, and {MAX_SERIES} can be told apart. Group the rest.")
    if kind == "bar" and (bars := len(found.xs) * len(found.series)) > MAX_BARS:
        raise ToolError(f"There are {bars:,} bars, and {MAX_BARS} can be read on a phone. Group them, or draw a line.")
    return _as_slices(found) if kind == "pie" else found


def _numbers(table: Rows, index: int) -> list[Decimal | None]:
    return [value if isinstance(value, Decimal) else None for value in table.column(index)]


def _no_numbers(table: Rows, wanted: str) -> ToolError:
    odd = next((value for value in table.column(len(table.header) - 1) if not isinstance(value, Decimal | None)), None)
    example = "" if odd is None else f' The last has "{shorten(plain(odd), 40)}".'
    return ToolError(f"A chart of this kind needs {wanted}. The columns are: {', '.join(table.header)}.{example}")


def _by_label(kind: Kind, table: Rows) -> Plot:
    others = range(1, len(table.header))
    numeric = [index for index in others if table.is_numeric(index)]
    if not numeric:
        raise _no_numbers(table, "a column of labels, and then one of numbers")
    if len(table.header) == 3 and numeric == [2] and any(table.column(1)) and kind != "pie":
        return _pivoted(kind, table)
    names = [table.header[index] for index in numeric]
    names = [name if names.count(name) == 1 else f"{name} {number}" for number, name in enumerate(names, 1)]
    series = {name: _numbers(table, index) for name, index in zip(names, numeric, strict=True)}
    found = Plot(kind, table.header[0], table.column(0), series, names[0] if len(names) == 1 else "")
    if len(names) == 1 and (unit := table.units.get(numeric[0])):
        found.y_name = f"{found.y_name} ({unit})"
    if skipped := [table.header[index] for index in others if index not in numeric]:
        found.notes.append(f"Not drawn, since they are not all numbers: {', '.join(skipped)}.")
    return found


def _pivoted(kind: Kind, table: Rows) -> Plot:
    """Returns the plot of rows that each have an x, a series' name and a value."""
    xs, names = list(dict.fromkeys(table.column(0))), dict.fromkeys(map(plain, table.column(1)))
    values = {(row[0], plain(row[1])): value for row, value in zip(table.rows, _numbers(table, 2), strict=True)}
    if len(values) < len(table.rows):
        raise ToolError(f"Some rows have the same {table.header[0]} and {table.header[1]}. Add them up first.")
    if len(names) > MAX_SERIES:
        raise ToolError(f"{table.header[1]} has {len(names):,} values, and {MAX_SERIES} series can be told apart.")
    return Plot(
        kind, table.header[0], xs, {name: [values.get((x, name)) for x in xs] for name in names}, table.header[2]
    )


def _scatter(table: Rows) -> Plot:
    columns = range(len(table.header))
    numeric = [index for index in columns if table.is_numeric(index)]
    dated = [0] if all(isinstance(value, date | None) for value in table.column(0)) and any(table.column(0)) else []
    if len(axes := dated + numeric) < 2:
        raise _no_numbers(table, "two columns of numbers")
    x, *ys = axes
    series = {table.header[index]: _numbers(table, index) for index in ys}
    found = Plot("scatter", table.header[x], table.column(x), series, table.header[ys[0]] if len(ys) == 1 else "")
    if (named := next((index for index in columns if index not in axes), None)) is not None:
        names = [plain(value) for value in table.column(named)]
        groups = dict.fromkeys(names)
        if len(ys) == 1 and len(groups) <= MAX_SERIES and len(groups) < len(names):
            pairs = list(zip(names, series[found.y_name], strict=True))
            found.series = {group: [y if name == group else None for name, y in pairs] for group in groups}
        else:
            found.point_names = names
    return found


def _as_slices(found: Plot) -> Plot:
    """Returns a pie's slices, the largest first, and the smallest together as the last."""
    (name, values), *others = found.series.items()
    if others:
        found.notes.append(f"A pie has one series, so only {name} is drawn.")
    signs = {value > 0 for value in values if value}
    if len(signs) != 1:
        raise ToolError("A pie needs values that are all above zero or all below. Filter them, or draw bars.")
    if signs == {False}:
        found.notes.append("All values are negative, and are drawn without their sign.")
    sums = defaultdict[Value, Decimal](Decimal)
    for x, value in zip(found.xs, values, strict=True):
        sums[x] += abs(value or Decimal())
    slices = sorted(((value, x) for x, value in sums.items() if value), key=lambda pair: -pair[0])
    if len(slices) > MAX_SLICES:
        rest = slices[MAX_SLICES - 1 :]
        slices[MAX_SLICES - 1 :] = [(sum((value for value, _ in rest), Decimal()), f"… (+{len(rest)})")]
        found.notes.append(f"The {len(rest)} smallest are one slice.")
    found.xs, found.series, found.y_name = [x for _, x in slices], {name: [value for value, _ in slices]}, name
    return found


def describe(found: Plot) -> str:
    """Returns the numbers that were drawn, if they are few, so that the model can speak of them."""
    lines = [f"It shows {len(found.xs):,} rows of: {' | '.join([found.x_name, *found.series])}"]
    if len(found.xs) <= DESCRIBED_ROWS:
        rows = zip(found.xs, *found.series.values(), strict=True)
        lines += [" | ".join(shorten(plain(value), 60) for value in row) for row in rows]
    return "\n".join(lines + found.notes)
