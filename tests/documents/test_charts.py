"""The pictures that `chart` draws."""

import io
from decimal import Decimal

import pytest
from matplotlib.text import Text
from PIL import Image, ImageChops, ImageColor

from dormouse.sdk import ToolError
from dormouse_tools.documents.chart import chart
from dormouse_tools.documents.charts import drawing, series
from tests.support.made_files import context, file_of

COSTS = [["Item", "Cost"], ["Rent", 900], ["Food", 300]]


def picture(kind, data, title=""):
    return Image.open(io.BytesIO(file_of(chart.function(context(), kind, data=data, title=title)))).convert("RGB")


def areas(image):
    """Returns how many pixels have each of the series' colours."""
    counts = {colour: count for count, colour in image.getcolors(2**24)}
    return [counts.get(ImageColor.getrgb(colour), 0) for colour in drawing.COLOURS]


def test_bars_and_slices_are_as_large_as_their_values():
    for kind, data in {"bar": [["Month", "Rent", "Food"], ["Jan", 900, 300]], "pie": COSTS}.items():
        first, second, third, *_ = areas(picture(kind, data))
        assert (first / second, third) == (pytest.approx(3, rel=0.08), 0)


@pytest.mark.parametrize("kind", ["line", "scatter"])
def test_each_series_of_a_line_or_a_scatter_has_its_colour(kind):
    image = picture(kind, [["Year", "Ann", "Bob"], [2024, 5, None], [2025, 7, 3], [2026, 6, 4]])
    assert [area > 100 for area in areas(image)[:3]] == [True, True, False]
    assert image.width == 1080


@pytest.mark.parametrize("labels", ["家賃 食費", "월세 식비", "Дом Еда", "بيت أكل", "בית אכל", "घर जल", "นา ตา"])
def test_labels_of_other_scripts_are_drawn_as_letters_and_not_as_the_same_box(labels):
    one, other = (picture("bar", [["a", "b"], [label, 1]]) for label in labels.split())
    assert ImageChops.difference(one, other).getbbox()
    assert "No font" not in chart.function(context(), "bar", data={labels: 1}).text


def test_a_character_that_no_font_has_is_named():
    assert "No font here has 🥐" in chart.function(context(), "bar", data={"🥐 Bakery": 1}).text


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        (
            "bar",
            {
                f"A long name of the category number {number} for $5 and $6": 1234.56 * (number - 9)
                for number in range(30)
            },
        ),
        ("bar", {f"{2020 + month // 12}-{month % 12 + 1:02}": month * 1000 for month in range(48)}),
        ("bar", {"A": 0, "B": 0}),
        ("line", {f"Calendar week {number}": number for number in range(52)}),
        ("line", {f"2026-03-{day:02}": 10**9 * day for day in range(1, 29)}),
        ("pie", {f"非常长的类别名称，一直写下去 {number}": 12345.67 * number for number in range(1, 20)}),
    ],
    ids=range(6),
)
def test_no_text_is_small_cut_off_or_on_top_of_another(kind, data, monkeypatch):
    drawn = {}
    draw = Text.draw

    def noting(text, renderer):
        if text.get_visible() and text.get_text():
            drawn[id(text)] = text.get_text(), text.get_window_extent(renderer).frozen(), text.get_fontsize()
        draw(text, renderer)

    save = drawing.Figure.savefig

    def saving(figure, *arguments, **options):
        save(figure, *arguments, **options)
        with monkeypatch.context() as patch:
            patch.setattr(Text, "draw", noting)
            save(figure, io.BytesIO(), **options)

    monkeypatch.setattr(drawing.Figure, "savefig", saving)
    image = picture(kind, data, "A title that is far too long for one line of a picture on a phone")
    texts = list(drawn.values())
    assert len(texts) > 3
    for index, (words, box, size) in enumerate(texts):
        assert size >= 11
        assert 0 <= box.x0 < box.x1 <= image.width and 0 <= box.y0 < box.y1 <= image.height, words
        assert [other for other, place, _ in texts[:index] if place.padded(-2).overlaps(box)] == [], words


@pytest.mark.parametrize(
    "data",
    [
        COSTS,
        COSTS[1:],
        {"Rent": 900, "Food": "300"},
        {"Item": ["Rent", "Food"], "Cost": [900, 300]},
        [{"Item": "Rent", "Cost": "$900"}, {"Item": "Food", "Cost": "$300"}],
        '[["Item", "Cost"], ["Rent", 900], ["Food", 300]]',
        "Item,Cost\nRent,900\nFood,300",
    ],
)
def test_data_may_come_in_any_usual_shape(data):
    plot = series.plot("bar", series.given(data)[0])
    assert (plot.xs, list(plot.series.values())) == (["Rent", "Food"], [[900, 300]])


def test_rows_that_name_their_series_are_spread_out_and_a_pie_joins_its_smallest_slices():
    rows = [["Month", "Who", "km"], ["Jan", "Ann", 5], ["Jan", "Bob", 2], ["Feb", "Bob", 3]]
    assert series.plot("line", series.given(rows)[0]).series == {"Ann": [5, None], "Bob": [2, 3]}
    pie = series.plot("pie", series.given({f"c{number}": -number / 10 for number in range(1, 11)})[0])
    assert (pie.xs[0], pie.xs[-1], pie.series[""][-1]) == ("c10", "… (+3)", Decimal("0.6"))
    assert "drawn without their sign" in series.describe(pie)


@pytest.mark.parametrize(
    ("kind", "arguments", "said"),
    [
        ("bar", {}, "Give either sql and files, or data"),
        ("bar", {"data": COSTS[:1]}, "no rows to draw"),
        ("bar", {"data": [["a", "b"], ["x", "much"]]}, 'one of numbers. The columns are: a, b. The last has "much"'),
        ("scatter", {"data": COSTS}, "two columns of numbers"),
        ("pie", {"data": {"In": 5, "Out": -3}}, "all above zero or all below"),
        ("bar", {"data": {f"c{number}": 1 for number in range(61)}}, "61 bars"),
        ("line", {"data": [["x", "who", "y"], ["a", "b", 1], ["a", "b", 2]]}, "Add them up first"),
        ("line", {"data": [list("xabcdefghi"), list(range(10))]}, "9 series"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_the_cause(kind, arguments, said):
    with pytest.raises(ToolError, match=said):
        chart.function(context(), kind, **arguments)
