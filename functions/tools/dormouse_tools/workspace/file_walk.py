"""Walks a folder as git sees it: without what `.gitignore` names, and never through a link."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from wcmatch import glob

from dormouse.formats import text_encoding
from dormouse.reading import file_types
from dormouse.sdk import ToolError
from dormouse_tools.workspace import text_files
from dormouse_tools.workspace.disk.paths import PROTECTED_FOLDERS, WorkspaceFiles
from dormouse_tools.workspace.ignore_rules import IgnoreRules

MAX_IGNORE_BYTES = 200_000
GLOB_FLAGS = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX | glob.NEGATE | glob.NEGATEALL

Ignores = tuple[tuple[str, IgnoreRules], ...]
"""Sets of ignore rules, each with the folder that it is for. Later ones take precedence."""


@dataclass(frozen=True)
class WalkEntry:
    """A file, folder or link that a walk has reached."""

    name: str
    """Its path from the workspace's root."""
    relative_name: str
    """Its path from where the walk began."""
    entry: os.DirEntry[str]
    is_ignored: bool

    @property
    def is_folder(self) -> bool:
        return self.entry.is_dir(follow_symlinks=False)

    @property
    def is_file(self) -> bool:
        return self.entry.is_file(follow_symlinks=False)


def walk(files: WorkspaceFiles, start: Path, *, depth: int = 1000, everything: bool = False) -> Iterator[WalkEntry]:
    """Yields all below `start` that is not denied, in order of name.

    What is ignored is yielded too, but entered only with `everything`.
    """
    ignores: Ignores = ()
    for folder in reversed([each for each in start.parents if each.is_relative_to(files.root)]):
        ignores = _ignores_inside(ignores, files, folder)
    skip = len(_prefix(files, start))
    stack = [(_children(start), _prefix(files, start), _ignores_inside(ignores, files, start))]
    while stack:
        children, prefix, ignores = stack[-1]
        if (entry := next(children, None)) is None:
            stack.pop()
            continue
        name, is_folder = prefix + entry.name, entry.is_dir(follow_symlinks=False)
        if files.is_denied(name):
            continue
        ignore_name = f"{name}/" if is_folder else name
        is_ignored = entry.name in PROTECTED_FOLDERS or (not everything and _is_ignored(ignores, ignore_name))
        yield WalkEntry(name, name[skip:], entry, is_ignored)
        if is_folder and not is_ignored and len(stack) < depth:
            folder = Path(entry.path)
            stack.append((_children(folder), f"{name}/", _ignores_inside(ignores, files, folder)))


def files_in(
    files: WorkspaceFiles, start: Path, pattern: str | None = None, *, everything: bool = False
) -> Iterator[str]:
    """Yields the names of the files below `start` that match `pattern`. `start` may be one file."""
    if start.is_file():
        yield files.name(start)
        return
    matches = matcher(pattern or "*")
    for found in walk(files, start, everything=everything):
        if found.is_file and not found.is_ignored and matches(found.relative_name):
            yield found.name


def texts_in(files: WorkspaceFiles, names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yields the name and the text, with plain line ends, of each of the named files that is a text file."""
    for name in names:
        with suppress(ToolError):
            data = text_files.load(files.root / name)
            if 0 in data[:8000]:
                text_files.decode(data[:512])  # Raises for binary data, far sooner than for the whole file.
            if file_types.of(data[:1024]) == "text":
                yield name, text_files.decode(data).plain


def matcher(pattern: str) -> Callable[[str], bool]:
    """Compiles a glob pattern to a predicate. A pattern with no `/` matches a name in any folder."""
    sign = "!" if pattern.startswith("!") else ""
    pattern = pattern.removeprefix("!")
    if pattern.startswith("/") or ".." in pattern.split("/"):
        raise ToolError("The pattern must be relative. Give the folder as path.")
    whole = pattern.removeprefix("./") if "/" in pattern else f"**/{pattern}"
    try:
        return glob.compile(sign + whole, flags=GLOB_FLAGS, limit=200).match
    except Exception:  # wcmatch exports no class for its limit.
        raise ToolError("The pattern is invalid, or its braces make over 200 patterns.") from None


def _children(folder: Path) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return iter(sorted(entries, key=lambda entry: entry.name))


def _prefix(files: WorkspaceFiles, folder: Path) -> str:
    return "" if folder == files.root else f"{files.name(folder)}/"


def _ignores_inside(ignores: Ignores, files: WorkspaceFiles, folder: Path) -> Ignores:
    """Returns the ignore rules that apply inside a folder: those from above it, and its own."""
    sources = [folder / ".gitignore"]
    if (folder / ".git").is_dir():  # A repository takes no rules from above it.
        ignores, sources = (), [folder / ".git/info/exclude", *sources]
    for source in sources:
        if source.is_file() and source.resolve() == source and source.stat().st_size <= MAX_IGNORE_BYTES:
            lines = text_encoding.decode(source.read_bytes(), "utf-8")[0].splitlines()
            ignores += ((_prefix(files, folder), IgnoreRules(files.name(source), lines)),)
    return ignores


def _is_ignored(ignores: Ignores, name: str) -> bool:
    for prefix, rules in reversed(ignores):
        if (is_ignored := rules.ignores(name[len(prefix) :])) is not None:
            return is_ignored
    return False
