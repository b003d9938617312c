import os
import time
from contextlib import suppress
from pathlib import Path

from dormouse.forgetting.file_report import FileReport
from dormouse.forgetting.phrases import Phrases
from dormouse.formats import text_encoding
from dormouse.reading import file_types
from dormouse.sdk import CallContext, ToolError, ToolResult
from dormouse.text import shorten, well_formed
from dormouse_tools.workspace import file_search
from dormouse_tools.workspace.declarations import changing_tool, on_disk
from dormouse_tools.workspace.disk.paths import WorkspaceFiles

CONVERTING_SECONDS = 100
MAX_NAMED = 100
NAME_CHARS = 200
MAX_REWRITTEN_BYTES = 50_000_000


@changing_tool(internal=True, timeout=240, subjects=())
def dormouse_search_workspace(context: CallContext, texts: list[str]) -> ToolResult:
    """Tell the eraser which files of a workspace hold one of the texts, and remove them if the disk may be written.

    The disk is then stored as one new archive, since the older ones hold files' earlier contents.
    """
    phrases, deadline = Phrases(texts), time.monotonic() + CONVERTING_SECONDS
    removes = bool(context.handover.disk and context.handover.disk.next_url)

    def search(files: WorkspaceFiles) -> str:
        paths, has_git = _paths(files.root)
        found, unreadable = [], 0
        for path in paths:
            holds = False
            try:
                holds = _holds(path, phrases, deadline)
            except ToolError:
                unreadable += 1
            if holds or phrases.are_in(path.name):
                found.append(shorten(well_formed(str(path.relative_to(files.root))), NAME_CHARS))
            if removes:
                _remove(path, phrases, deadline, holds=holds)
        named, unnamed = tuple(found[:MAX_NAMED]), len(found[MAX_NAMED:])
        return FileReport(found=named, unnamed=unnamed, unreadable=unreadable, has_git=has_git).model_dump_json()

    return on_disk(context, search, whole=True)


def _paths(root: Path) -> tuple[list[Path], bool]:
    """Returns all paths, each before its folder's, and whether any was left out for being git's own."""
    paths, has_git = [], False
    for folder, folders, names in os.walk(root):
        if ".git" in folders:
            folders.remove(".git")
            has_git = True
        paths += [Path(folder, name) for name in (*folders, *names)]
    return paths[::-1], has_git


def _holds(path: Path, phrases: Phrases, deadline: float) -> bool:
    if path.is_symlink():
        return phrases.are_in(str(path.readlink()))
    return path.is_file() and file_search.holds(path.read_bytes(), phrases, deadline)


def _remove(path: Path, phrases: Phrases, deadline: float, *, holds: bool) -> None:
    """Takes the texts out of a file and its name. A file that cannot be rewritten is deleted."""
    if holds and not _rewrite(path, phrases, deadline):
        path.unlink()
    elif (name := phrases.remove_from(path.name)) != path.name:
        while os.path.lexists(path.with_name(name)):
            name = f"_{name}"
        path.rename(path.with_name(name))


def _rewrite(path: Path, phrases: Phrases, deadline: float) -> bool:
    """Replaces the passages in a text file. Returns False for any other file, or one that holds them encoded."""
    if path.is_symlink() or path.stat().st_size > MAX_REWRITTEN_BYTES:
        return False
    with suppress(ToolError, UnicodeError):
        if file_types.of(data := path.read_bytes()) == "text":
            text, encoding = text_encoding.decode_exactly(data, "utf-8")
            data = phrases.remove_from(text).encode(encoding)
            if "\0" not in text and not file_search.holds(data, phrases, deadline):
                mode = path.stat().st_mode
                path.unlink()  # It may be read-only.
                path.write_bytes(data)
                path.chmod(mode)
                return True
    return False
