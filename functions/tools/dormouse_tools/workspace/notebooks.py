"""Parses, checks and shows Jupyter notebooks of format 4."""

import base64
import binascii
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from dormouse.formats import pictures
from dormouse.sdk import Image, ToolError, ToolResult
from dormouse_tools.workspace.shell.output import readable
from dormouse_tools.workspace.text_files import clipped

PAGE_CHARS = 24_000
OUTPUT_CHARS = 3000
MAX_PICTURES = 4

Json = dict[str, Any]


def parse(text: str) -> Json:
    try:
        notebook = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ToolError(f"The notebook is not JSON: {error}.") from None
    if not isinstance(notebook, dict) or notebook.get("nbformat") != 4 or not isinstance(notebook.get("cells"), list):
        raise ToolError('It is not a notebook of format 4, which has "nbformat": 4 and a list of "cells".')
    for number, cell in enumerate(notebook["cells"], 1):
        if not (
            isinstance(cell, dict)
            and cell.get("cell_type") in ("code", "markdown", "raw")
            and isinstance(cell.get("source"), str | list)
            and isinstance(cell.get("outputs", []), list)
        ):
            raise ToolError(f"Cell {number} of the notebook lacks a valid cell_type, source or outputs.")
    return notebook


def check_if_notebook(name: str, text: str) -> None:
    """Raises `ToolError` if a file named `.ipynb` would not be a valid notebook."""
    if name.lower().endswith(".ipynb"):
        try:
            parse(text)
        except ToolError as error:
            raise ToolError(f"Not written: {name} would be no valid notebook. {error} Use notebook_edit.") from None


def joined(value: Any) -> str:
    """Returns a notebook's text value, which is a string or a list of lines, as one string."""
    return "".join(map(str, value)) if isinstance(value, list) else str(value)


def find(notebook: Json, cell: str) -> int:
    """Returns the index of a cell, given its id or else its number from 1."""
    ids = [each.get("id") for each in notebook["cells"]]
    if cell in ids:
        return ids.index(cell)
    if re.fullmatch(r"[0-9]{1,9}", cell) and 1 <= int(cell) <= len(ids):
        return int(cell) - 1
    raise ToolError(f"cell: there is no cell {cell}. Give an id, or a number from 1 to {len(ids)}.")


def show(notebook: Json, first: int, max_cells: int) -> ToolResult:
    """Returns one page of cells from number `first` on, with their outputs and pictures."""
    cells, images = notebook["cells"], list[Image]()
    if first > max(len(cells), 1):
        raise ToolError(f"offset: the notebook has only {len(cells)} cells.")
    text = f"[Notebook. Cells: {len(cells)}]"
    for number, cell in enumerate(cells[first - 1 :], first):
        shown = list(images)
        label = ", ".join([cell["cell_type"], *([f"id {cell['id']}"] if "id" in cell else [])])
        outputs = [f"[Output]\n{clipped(each.rstrip(), OUTPUT_CHARS)}" for each in _outputs(cell, shown)]
        section = "\n".join([f"\n\n[Cell {number}: {label}]", joined(cell["source"]), *outputs])
        if number > first and (number >= first + max_cells or len(text + section) > PAGE_CHARS):
            text += f"\n\n[There is more. To read on, call again with offset={number}.]"
            break
        text, images = text + section, shown
    return ToolResult(text=text, images=tuple(images))


def _outputs(cell: Json, images: list[Image]) -> Iterator[str]:
    """Yields the text of each of a cell's outputs, and appends its pictures to `images`."""
    for output in (each for each in cell.get("outputs", ()) if isinstance(each, dict)):
        data = output["data"] if isinstance(output.get("data"), dict) else {}
        if picture := data.get("image/png") or data.get("image/jpeg"):
            note = "[A picture, not shown]"
            with suppress(ToolError, binascii.Error):
                if len(images) < MAX_PICTURES:
                    images.append(pictures.for_model(base64.b64decode(joined(picture).encode())))
                    note = f"[See picture {len(images)}]"
            yield note
        elif output.get("output_type") == "error":
            trace = output.get("traceback")
            lines = trace if isinstance(trace, list) else []
            yield readable("\n".join(map(str, [f"{output.get('ename')}: {output.get('evalue')}", *lines])))
        else:
            yield readable(joined(output.get("text") or data.get("text/plain") or f"[{', '.join(data)}]"))
