"""Draws a plot with matplotlib, as wide as a phone's screen and with type that can be read there."""

import io
import logging
import math
import re
import textwrap
import warnings
from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import Any

import matplotlib
from matplotlib import dates, font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from dormouse.text import shorten
from dormouse_tools.documents import fonts
from dormouse_tools.documents.charts.series import Plot
from dormouse_tools.documents.rows import Value, for_reader, plain, width_of

WIDTH, DPI = 5.4, 200
"""Inches, and pixels to each. That gives 1,080 pixels, on which 13 points are as large as a chat's own text."""
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7", "#6a4c93", "#8c8c8c")
"""Mostly Okabe and Ito's, which people with colour blindness can tell apart."""
STYLE: dict[Any, Any] = {
    "font.size": 13,
    "text.parse_math": False,  # Or a label with two dollar signs would be a formula.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.edgecolor": "#888",
    "grid.color": "#e4e4e4",
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.1,
    "legend.frameon": False,
    "agg.path.chunksize": 5000,
}
MAX_NAMED_POINTS = 25
MAX_MARKED_POINTS = 40
AXIS_CHARS = 36
"""How many characters fit side by side below a chart."""
PERIOD = re.compile(r"\d{4}(?:-\d\d|-?[QW]\d\d?)?")

logging.getLogger("matplotlib").setLevel(logging.ERROR)  # It warns that the CJK font has no bold.


def draw(plot: Plot, title: str, language: str | None) -> tuple[bytes, str]:
    """Returns a PNG, and a remark if some characters could not be drawn."""
    texts = [title, plot.x_name, plot.y_name, *plot.series, *plot.point_names, *map(plain, plot.xs)]
    needed, missing = fonts.fallbacks("".join(texts))
    _family(fonts.BOLD)
    style: Any = STYLE | {"font.family": [_family(font) for font in (fonts.REGULAR, *needed)]}
    with matplotlib.rc_context(style), warnings.catch_warnings(action="ignore"):
        chart = _Chart(plot, language)
        getattr(chart, plot.kind)()
        if title.strip():
            lines = _wrapped(title, 36, 4)
            chart.figure.suptitle(lines, fontsize=16, fontweight="bold")
            chart.grow(0.3 * len(lines.splitlines()))
        picture = io.BytesIO()
        chart.figure.savefig(picture, format="png", dpi=DPI)
    return picture.getvalue(), fonts.remark_on(missing)


@cache
def _family(font: fonts.Font) -> str:
    """Makes a font known to matplotlib, and returns its name."""
    font_manager.fontManager.addfont(font.path)
    known = (each for each in font_manager.fontManager.ttflist if each.fname == str(font.path))
    return next(each.name for each in known if each.index == font.index)


def _wrapped(text: str, width: int, lines: int) -> str:
    text = "".join(each for each in " ".join(text[:500].split()) if not fonts.is_invisible(each))
    characters = max(width * len(text) // max(width_of(text), 1), 1)
    wrapped = textwrap.wrap(text, characters)
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = [shorten(" ".join(wrapped[lines - 1 :]), characters)]
    return "\n".join(wrapped) or "–"


def _floats(values: Sequence[Value]) -> list[float]:
    return [float(value) if isinstance(value, Decimal) else math.nan for value in values]


class _Chart:
    """A figure, with a method that draws each kind of plot on it."""

    def __init__(self, plot: Plot, language: str | None) -> None:
        self._plot, self._language = plot, language
        self.figure = Figure(figsize=(WIDTH, 4.4), dpi=DPI, layout="constrained")
        self._axes: Axes = self.figure.add_subplot()
        self._values = [value for each in plot.series.values() for value in each if value is not None]
        exact = max((-int(value.as_tuple().exponent) for value in self._values), default=0)
        largest = max(map(abs, self._values), default=Decimal())
        self._decimals = max(min(exact, max(2, 2 - largest.adjusted())), 0)

    def grow(self, inches: float) -> None:
        self.figure.set_figheight(self.figure.get_figheight() + inches)

    def bar(self) -> None:
        """Draws upright bars for periods and a few short labels, and else lying ones, so that no label is turned."""
        plot, axes, count = self._plot, self._axes, len(self._plot.series)
        labels = [plain(x) for x in plot.xs]
        numbers = [self._number(value) for value in self._values]
        fit = max(map(len, numbers), default=0) * len(labels) * count <= AXIS_CHARS + 4
        is_timeline = all(isinstance(x, date) or PERIOD.fullmatch(plain(x)) for x in plot.xs) and len(labels) > 16
        is_upright = is_timeline or (fit and max(map(width_of, labels)) * len(labels) <= AXIS_CHARS)
        thickness = 0.8 / count
        for index, values in enumerate(plot.series.values()):
            places = [place - 0.4 + thickness * (index + 0.5) for place in range(len(labels))]
            lengths = [float(value or 0) for value in values]
            bars = (axes.bar if is_upright else axes.barh)(places, lengths, thickness, color=COLOURS[index])
            if fit or not is_upright:
                axes.bar_label(bars, [self._number(value) for value in values], padding=3, fontsize=12)
        if is_upright:
            self._label_axis(labels)
            self._value_axis()
            axes.margins(y=0.1)
        else:
            self._lay_down(labels, numbers)
        self._legend([_wrapped(name, 30, 2) for name in plot.series] if count > 1 else [])

    def _lay_down(self, labels: list[str], numbers: list[str]) -> None:
        axes = self._axes
        wrapped = [_wrapped(label, 20, 2) for label in labels]
        row = max(0.5 if any("\n" in label for label in wrapped) else 0.36, 0.24 * len(self._plot.series) + 0.1)
        self.figure.set_figheight(max(row * len(labels) + 0.6, 2.2))
        axes.set_yticks(range(len(labels)), wrapped)
        axes.set_ylim(len(labels) - 0.5, -0.5)
        axes.tick_params(axis="y", length=0)
        axes.set_xticks([])  # Each bar has its number.
        axes.spines[["bottom", "left"]].set_visible(False)
        axes.axvline(0, color="#888", linewidth=0.8)
        axes.set_xlabel(_wrapped(self._plot.y_name, 30, 2) if self._plot.y_name else "")
        lengths = [0.0, *_floats(self._values)]
        low, high = min(lengths), max(lengths)
        inches = WIDTH - 0.2 - 0.1 * max(width_of(line) for label in wrapped for line in label.splitlines())
        share = min((0.1 * max(map(len, numbers), default=0) + 0.1) / inches, 0.4)
        room = ((high - low) or 1) * share / (1 - share * ((low < 0) + (high > 0 or low == 0)))
        axes.set_xlim(low - room if low < 0 else 0, high + room if high > 0 or low == 0 else 0)

    def line(self) -> None:
        places = self._x_axis()
        order = sorted(range(len(places)), key=places.__getitem__)
        for colour, values in zip(COLOURS, self._plot.series.values(), strict=False):
            drawn = [index for index in order if values[index] is not None and not math.isnan(places[index])]
            marker = "o" if len(drawn) <= MAX_MARKED_POINTS else ""
            ys = _floats([values[index] for index in drawn])
            self._axes.plot(
                [places[index] for index in drawn], ys, color=colour, marker=marker, lw=2 if marker else 1.5
            )
        self._value_axis()
        self._legend([_wrapped(name, 30, 2) for name in self._plot.series] if len(self._plot.series) > 1 else [])

    def scatter(self) -> None:
        plot, places = self._plot, self._x_axis()
        size, alpha = (50, 0.9) if len(places) <= 200 else (10, 0.5)
        for colour, values in zip(COLOURS, plot.series.values(), strict=False):
            self._axes.scatter(places, _floats(values), s=size, color=colour, alpha=alpha, linewidths=0)
        if len(plot.point_names) <= MAX_NAMED_POINTS:
            for name, x, y in zip(plot.point_names, places, _floats(next(iter(plot.series.values()))), strict=False):
                place: dict[str, Any] = {"xytext": (0, 7), "textcoords": "offset points", "ha": "center"}
                self._axes.annotate(_wrapped(name, 14, 1), (x, y), fontsize=11, **place)
        self._axes.margins(0.12 if plot.point_names else 0.05)
        self._value_axis()
        self._legend([_wrapped(name, 30, 2) for name in plot.series] if len(plot.series) > 1 else [])

    def pie(self) -> None:
        total, names = sum(self._values), []
        for x, value in zip(self._plot.xs, self._values, strict=True):
            share = for_reader(value * 100 / total, 0 if value * 100 >= total else 1, self._language)
            label = _wrapped(plain(x), 22, 2)
            # The mark keeps the numbers after a label that is written from right to left.
            names.append(f"\u200e{label}\u200e   {self._number(value)} ({share}%)")
        self.figure.set_figheight(3.6)
        self._axes.pie(
            _floats(self._values),
            colors=COLOURS,
            startangle=90,
            counterclock=False,
            radius=1.2,
            autopct=lambda share: f"{share:.0f}%" if share >= 5 else "",
            pctdistance=0.72,
            textprops={"color": "white", "fontweight": "bold"},
            wedgeprops={"edgecolor": "white", "linewidth": 1.5},
        )
        self._legend(names, most_columns=1)

    def _number(self, value: Decimal | None) -> str:
        return "" if value is None else for_reader(value, self._decimals, self._language)

    def _tick(self, value: float, *, is_grouped: bool = True) -> str:
        decimals = len(f"{value:.10f}".rstrip("0").partition(".")[2])
        return for_reader(value + 0.0, decimals, self._language, is_grouped=is_grouped)

    def _value_axis(self) -> None:
        axes = self._axes
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=self._decimals == 0))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: self._tick(value)))
        axes.grid(axis="y")
        axes.set_ylabel(_wrapped(self._plot.y_name, 32, 2) if self._plot.y_name else "")
        axes.set_xlabel(_wrapped(self._plot.x_name, 36, 2) if self._plot.x_name else "")

    def _x_axis(self) -> list[float]:
        """Sets the axis up for numbers, dates or labels, and returns each row's place on it."""
        xs, axis = self._plot.xs, self._axes.xaxis
        present = [x for x in xs if x is not None]
        if present and all(isinstance(x, Decimal) for x in present):
            is_whole = all(x % 1 == 0 for x in _floats(present))
            is_years = is_whole and all(1000 < x < 3000 for x in _floats(present))
            axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], integer=is_whole))
            axis.set_major_formatter(FuncFormatter(lambda value, _: self._tick(value, is_grouped=not is_years)))
            return _floats(xs)
        if len(set(present)) > 3 and all(isinstance(x, date) for x in present):
            self._date_axis([x for x in present if isinstance(x, date)])
            return [float(dates.date2num(x)) if x else math.nan for x in xs]  # type: ignore[no-untyped-call]
        self._label_axis([plain(x) for x in xs])
        return list(map(float, range(len(xs))))

    def _date_axis(self, moments: list[date]) -> None:
        """Puts four ticks on the axis, in digits, which need no translation."""
        numbers = dates.date2num(moments)  # type: ignore[no-untyped-call]
        days = max(numbers) - min(numbers)
        has_hours = days < 4 and any(isinstance(moment, datetime) for moment in moments)
        form = "%m-%d\n%H:%M" if has_hours else "%Y" if days > 1500 else "%Y-%m" if days > 120 else "%m-%d\n%Y"
        self._axes.xaxis.set_major_locator(dates.AutoDateLocator(minticks=3, maxticks=5))  # type: ignore[no-untyped-call]
        self._axes.xaxis.set_major_formatter(dates.DateFormatter(form))  # type: ignore[no-untyped-call]

    def _label_axis(self, labels: list[str]) -> None:
        """Shows as many of the labels as fit side by side."""
        wrapped = [_wrapped(label, 11, 2) for label in labels]
        widest = max(width_of(line) for label in wrapped for line in label.splitlines())
        step = math.ceil(len(labels) / max((AXIS_CHARS + 6) // (widest + 1), 1))
        self._axes.set_xticks(range(0, len(labels), step), wrapped[::step])

    def _legend(self, names: list[str], most_columns: int = 3) -> None:
        if names:
            widest = max(width_of(line) for name in names for line in name.splitlines())
            columns = max(min(46 // (widest + 5), most_columns), 1)
            handles = [Patch(color=colour) for colour in COLOURS[: len(names)]]
            self.figure.legend(handles, names, loc="outside lower center", ncols=columns, handlelength=1)
            self.grow(0.28 * math.ceil(sum(len(name.splitlines()) for name in names) / columns) + 0.1)
