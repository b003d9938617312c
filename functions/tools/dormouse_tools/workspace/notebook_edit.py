import json
import re
import uuid
from typing import Annotated, Literal

from pydantic import Field

from dormouse.sdk import CallContext, ToolError, ToolResult, translatable
from dormouse.text import well_formed
from dormouse_tools.workspace import editing, notebooks, secret_scan, text_files
from dormouse_tools.workspace.declarations import changing_tool, on_disk
from dormouse_tools.workspace.disk.paths import WorkspaceFiles, WorkspacePath

EMPTY = '{\n "cells": [],\n "metadata": {},\n "nbformat": 4,\n "nbformat_minor": 5\n}\n'
FIRST_MINOR_WITH_IDS = 5

CellType = Literal["code", "markdown", "raw"]


@changing_tool(sentence=translatable("Edit the notebook {path}"), icon="📓", keywords="ipynb")
def notebook_edit(
    context: CallContext,
    path: WorkspacePath,
    cell: Annotated[
        str | None,
        Field(
            max_length=64,
            coerce_numbers_to_str=True,
            description="Its id, or number from 1. insert goes after it: give 0 for first, or leave it out for last.",
        ),
    ] = None,
    new_source: editing.NewText | None = None,
    cell_type: CellType | None = None,
    edit_mode: Literal["replace", "insert", "delete"] = "replace",
) -> ToolResult:
    """Replace, insert or delete a cell of a Jupyter notebook in the workspace. An insert also creates the notebook."""
    if new_source is None and edit_mode != "delete":
        raise ToolError(f"new_source: it is needed to {edit_mode} a cell.")
    if cell is None and edit_mode != "insert":
        raise ToolError(f"cell: say which to {edit_mode}.")

    def edit(files: WorkspaceFiles) -> ToolResult:
        full_path = files.resolve_to_change(path)
        name, is_new = files.name(full_path), edit_mode == "insert" and not full_path.exists()
        data = EMPTY.encode() if is_new else text_files.load(files.file(path))
        is_known = is_new or text_files.version(name, data).items() <= context.seen.items()
        if not (is_known or context.by_hand or edit_mode == "insert"):
            raise ToolError(f"path: you have not read {name} as it is now. Read it first.")
        old = text_files.decode_to_change(data)
        notebook = notebooks.parse(old.plain)
        summary = _change(notebook, cell, new_source or "", cell_type, edit_mode)
        secret_scan.check(name, new_source or "", old.plain)
        indent = re.match(r"\{\n([ \t]+)", old.plain)
        text = json.dumps(notebook, indent=indent[1] if indent else 1, ensure_ascii=False) + "\n"
        text_files.save(full_path, data := old.with_raw(old.match_line_ends(well_formed(text))).encode())
        seen = text_files.version(name, data) if is_known else {}
        return ToolResult(text=f"{summary} of {name}. Cells: {len(notebook['cells'])}.", seen=seen)

    return on_disk(context, edit)


def _change(notebook: notebooks.Json, cell: str | None, source: str, kind: CellType | None, mode: str) -> str:
    """Changes the notebook in place, and returns a summary of the change."""
    cells = notebook["cells"]
    if mode == "insert":
        if cell is None:
            at = len(cells)
        elif cell == "0":
            at = 0
        else:
            at = notebooks.find(notebook, cell) + 1
        minor = notebook.get("nbformat_minor")
        has_ids = isinstance(minor, int) and minor >= FIRST_MINOR_WITH_IDS
        cells.insert(
            at, _cell_with_source({"id": f"c{uuid.uuid4().hex[:7]}"} if has_ids else {}, source, kind or "code")
        )
        return f"Inserted cell {at + 1}"
    at = notebooks.find(notebook, cell or "")
    if mode == "delete":
        del cells[at]
        return f"Deleted cell {at + 1}"
    cells[at] = _cell_with_source(cells[at], source, kind or cells[at]["cell_type"])
    return f"Replaced cell {at + 1}"


def _cell_with_source(old: notebooks.Json, source: str, kind: CellType) -> notebooks.Json:
    """Returns a cell with a new source and type.

    Its outputs are dropped, since they came from other code. The keys are in Jupyter's order.
    """
    kept_keys = ("id", "metadata") if kind == "code" else ("id", "metadata", "attachments")
    cell: notebooks.Json = {"metadata": {}} | {key: old[key] for key in kept_keys if key in old}
    cell |= {"cell_type": kind, "source": text_files.plain(source).splitlines(keepends=True)}
    return dict(sorted((cell | ({"execution_count": None, "outputs": []} if kind == "code" else {})).items()))
