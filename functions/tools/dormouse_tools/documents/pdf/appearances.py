"""Draws what a filled field shows, with its font embedded.

pypdf would use the form's own font, which is nearly always one with only Western European letters.
"""

import io
import re
from collections.abc import Sequence
from typing import Any

from pypdf import PdfReader, PdfWriter
from pypdf.generic import ArrayObject, DecodedStreamObject, DictionaryObject, FloatObject, NameObject

from dormouse.reading.pdf.pdf_fields import entry, inherited, string
from dormouse.tools.wire import ToolError
from dormouse_tools.documents import fonts
from dormouse_tools.documents.pdf import fields
from dormouse_tools.documents.pdf.fields import Field, Widget
from dormouse_tools.documents.pdf_canvas import Canvas

USUAL_SIZE, LEAST_SIZE = 11.0, 4.0
LEADING = 1.15
PADDING = 2
FONT_SIZE = re.compile(r"(\d+\.?\d*|\.\d+)\s+Tf")
COLOUR_OPERATORS = {1: "g", 3: "rg", 4: "k"}
MATRICES = {90: (0, 1, -1, 0, 0, 0), 180: (-1, 0, 0, -1, 0, 0), 270: (0, -1, 1, 0, 0, 0)}


def draw(writer: PdfWriter, shown: Sequence[tuple[Field, str]], settings: Any) -> str:
    """Gives each field's widgets an appearance with its text. Returns the characters that no font has."""
    if not shown:
        return ""
    canvas = Canvas("".join(text for _, text in shown))
    canvas.set_margin(0)
    canvas.set_auto_page_break(False)
    canvas.c_margin = PADDING
    widgets = [(field, widget, text) for field, text in shown for widget in field.widgets]
    for field, widget, text in widgets:
        canvas.add_page(format=_size(widget))
        if text.strip() and min(_size(widget)) > LEAST_SIZE:
            _write(canvas, field, widget, text, settings)
    # The pages share one subset of each font.
    for (_, widget, _), page in zip(widgets, PdfReader(io.BytesIO(canvas.output())).pages, strict=True):
        drawn = page.get_contents()
        look = _appearance(writer, widget, b"/Tx BMC q\n%s\nQ EMC" % (b"" if drawn is None else drawn.get_data()))
        look.get_object()[NameObject("/Resources")] = page["/Resources"].clone(writer)
        widget.annotation[NameObject("/AP")] = DictionaryObject({NameObject("/N"): look})
    return canvas.missing


def add_tick(writer: PdfWriter, widget: Widget, state: str) -> None:
    """Gives a button that has no appearance one for each state. It is drawn with lines, so it needs no font."""
    width, height = _size(widget)
    points = [f"{width * x:.2f} {height * y:.2f}" for x, y in ((0.2, 0.5), (0.42, 0.25), (0.82, 0.78))]
    tick = f"q 0 G {min(width, height) / 8:.2f} w 1 J 1 j {points[0]} m {points[1]} l {points[2]} l S Q"
    looks = {f"/{state}": _appearance(writer, widget, tick.encode()), "/Off": _appearance(writer, widget, b"")}
    normal = DictionaryObject({NameObject(name): look for name, look in looks.items()})
    widget.annotation[NameObject("/AP")] = DictionaryObject({NameObject("/N"): normal})


def _rotation(widget: Widget) -> int:
    return int(entry(widget.annotation, "/MK", "/R") or 0) % 360


def _size(widget: Widget) -> tuple[float, float]:
    """Returns a widget's width and height as its text runs."""
    box = widget.box
    width, height = max(box.right - box.left, 1), max(box.top - box.bottom, 1)
    return (height, width) if _rotation(widget) in (90, 270) else (width, height)


def _write(canvas: Canvas, field: Field, widget: Widget, text: str, settings: Any) -> None:
    """Writes a value in the form's size of type, or a smaller one if only that fits."""
    text = canvas.prepared(text)
    stated = FONT_SIZE.search(string(inherited(widget.annotation, "/DA") or entry(settings, "/DA")))
    size = min((float(stated[1]) if stated else 0) or USUAL_SIZE, max(canvas.h - 2, LEAST_SIZE))
    places = int(field.get("/MaxLen") or 0) if field.has(fields.COMB) else 0
    if places >= len(text):
        canvas.set_font_size(min(size, canvas.w / places * 1.3))
        for character in text:
            canvas.cell(canvas.w / places, canvas.h, character, align="C")
        return
    is_block = field.has(fields.MULTILINE) if field.kind == "text" else not field.has(fields.COMBO)
    while not _fits(canvas, text, size, is_block):
        if size <= LEAST_SIZE:
            raise ToolError(f"Nothing was filled.\n{field.name}: the text is too long to be read in it. Shorten it.")
        size = max(size - 0.5, LEAST_SIZE)
    quadding = inherited(widget.annotation, "/Q") or entry(settings, "/Q")
    align = "C" if quadding == 1 else "R" if quadding == 2 or fonts.is_right_to_left(text) else "L"
    if is_block:
        canvas.set_y(1)
        canvas.multi_cell(canvas.w, size * LEADING, text, align=align)
    else:
        canvas.cell(canvas.w, canvas.h, text.replace("\n", " "), align=align)


def _fits(canvas: Canvas, text: str, size: float, is_block: bool) -> bool:
    canvas.set_font_size(size)
    if not is_block:
        return canvas.get_string_width(text) <= canvas.w - 2 * PADDING
    if canvas.w < size + 2 * PADDING + 1:
        return False
    height: Any = canvas.multi_cell(canvas.w, size * LEADING, text, dry_run=True, output="HEIGHT")
    return bool(height <= canvas.h)


def _appearance(writer: PdfWriter, widget: Widget, drawn: bytes) -> Any:
    """Adds an appearance to the file, with the widget's own background and border, and returns its reference."""
    width, height = _size(widget)
    frame = ""
    if background := _colour(widget, "/BG"):
        frame += f"q {background} 0 0 {width:.2f} {height:.2f} re f Q\n"
    thickness = entry(widget.annotation, "/BS", "/W")
    thickness = 1.0 if thickness is None else float(thickness)
    if (border := _colour(widget, "/BC")) and thickness:
        box = f"{thickness / 2} {thickness / 2} {width - thickness:.2f} {height - thickness:.2f} re"
        underline = f"0 {thickness / 2} m {width:.2f} {thickness / 2} l"
        path = underline if entry(widget.annotation, "/BS", "/S") == "/U" else box
        frame += f"q {border.upper()} {thickness} w {path} S Q\n"
    stream = DecodedStreamObject()
    stream.set_data(frame.encode() + drawn)
    stream[NameObject("/Type")], stream[NameObject("/Subtype")] = NameObject("/XObject"), NameObject("/Form")
    stream[NameObject("/BBox")] = ArrayObject(map(FloatObject, (0, 0, width, height)))
    stream[NameObject("/Resources")] = DictionaryObject()
    if matrix := MATRICES.get(_rotation(widget)):
        stream[NameObject("/Matrix")] = ArrayObject(map(FloatObject, matrix))
    return writer._add_object(stream)


def _colour(widget: Widget, key: str) -> str:
    """Returns the instruction that sets one of a widget's colours for filling, or "" if it has none."""
    parts = [f"{float(part.get_object()):.3f}" for part in entry(widget.annotation, "/MK", key) or ()]
    return " ".join([*parts, COLOUR_OPERATORS[len(parts)]]) if len(parts) in COLOUR_OPERATORS else ""
