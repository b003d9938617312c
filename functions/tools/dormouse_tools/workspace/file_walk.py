"""Going through a folder as git sees it: without what `.gitignore` names, and never through a link."""

import codecs
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec
from wcmatch import glob

from dormouse.reading import file_types
from dormouse.sdk import ToolError
from dormouse_tools.workspace import text_files
from dormouse_tools.workspace.disk.paths import SETTINGS, Files

MAX_IGNORE_BYTES = 200_000
GLOB_FLAGS = glob.GLOBSTAR | glob.BRACE | glob.DOTGLOB | glob.FORCEUNIX | glob.NEGATE | glob.NEGATEALL

Ignores = tuple[tuple[str, GitIgnoreSpec], ...]
"""Each with the folder that it is for. The last one decides first."""


@dataclass(frozen=True)
class Found:
    name: str
    """From the workspace's root."""
    below: str
    """From where the walk began."""
    entry: os.DirEntry[str]
    is_ignored: bool

    @property
    def is_folder(self) -> bool:
        return self.entry.is_dir(follow_symlinks=False)

    @property
    def is_file(self) -> bool:
        return self.entry.is_file(follow_symlinks=False)


def walk(files: Files, start: Path, *, depth: int = 1000, everything: bool = False) -> Iterator[Found]:
    """In order of name. What is ignored comes too, but is entered only with `everything`."""
    ignores: Ignores = ()
    for folder in reversed([each for each in start.parents if each.is_relative_to(files.root)]):
        ignores = _with_own(ignores, files, folder)
    skip = len(_prefix(files, start))
    waiting = [(_children(start), _prefix(files, start), _with_own(ignores, files, start))]
    while waiting:
        children, prefix, ignores = waiting[-1]
        if (entry := next(children, None)) is None:
            waiting.pop()
            continue
        name, is_folder = prefix + entry.name, entry.is_dir(follow_symlinks=False)
        if files.is_denied(name):
            continue
        is_ignored = entry.name in SETTINGS or (not everything and _is_ignored(ignores, name + "/" * is_folder))
        yield Found(name, name[skip:], entry, is_ignored)
        if is_folder and not is_ignored and len(waiting) < depth:
            folder = Path(entry.path)
            waiting.append((_children(folder), f"{name}/", _with_own(ignores, files, folder)))


def files_in(files: Files, start: Path, pattern: str | None = None, *, everything: bool = False) -> Iterator[str]:
    """Their names. `start` may be one file."""
    if start.is_file():
        yield files.name(start)
        return
    matches = matcher(pattern or "*")
    for found in walk(files, start, everything=everything):
        if found.is_file and not found.is_ignored and matches(found.below):
            yield found.name


def texts_in(files: Files, names: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each one's name and its text with plain line ends, if it is a text."""
    for name in names:
        with suppress(ToolError):
            data = text_files.load(files.root / name)
            if _may_be_text(data[:8000]):
                yield name, text_files.decode(data).plain


def matcher(pattern: str) -> Callable[[str], bool]:
    """A pattern with no `/` is for a name, in any folder."""
    sign, pattern = "!" * pattern.startswith("!"), pattern.removeprefix("!")
    if pattern.startswith("/") or ".." in pattern.split("/"):
        raise ToolError("The pattern must be relative. Give the folder as path.")
    whole = pattern.removeprefix("./") if "/" in pattern else f"**/{pattern}"
    try:
        return glob.compile(sign + whole, flags=GLOB_FLAGS, limit=200).match
    except Exception:  # wcmatch exports no class for its limit.
        raise ToolError("The pattern is invalid, or its braces make over 200 patterns.") from None


def _may_be_text(head: bytes) -> bool:
    """Guessing an encoding is slow, so few zeros and no mark of UTF-16 count as binary."""
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or head.count(0) > len(head) / 4
    return (0 not in head or (is_wide and bytes(4) not in head)) and file_types.of(head[:1024]) == "text"


def _children(folder: Path) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        return iter(sorted(entries, key=lambda entry: entry.name))


def _prefix(files: Files, folder: Path) -> str:
    return "" if folder == files.root else f"{files.name(folder)}/"


def _with_own(ignores: Ignores, files: Files, folder: Path) -> Ignores:
    sources = [folder / ".gitignore"]
    if (folder / ".git").is_dir():  # A repository takes no rules from above it.
        ignores, sources = (), [folder / ".git/info/exclude", *sources]
    for source in sources:
        if source.is_file() and source.resolve() == source and source.stat().st_size <= MAX_IGNORE_BYTES:
            lines = source.read_bytes().decode("utf-8-sig", "surrogateescape").splitlines()
            ignores += ((_prefix(files, folder), GitIgnoreSpec.from_lines(filter(_is_pattern, lines))),)
    return ignores


def _is_pattern(line: str) -> bool:
    """git passes over a line that it cannot read."""
    try:
        GitIgnoreSpec.from_lines([line])
    except Exception:
        return False
    return True


def _is_ignored(ignores: Ignores, name: str) -> bool:
    for prefix, spec in reversed(ignores):
        if (verdict := spec.check_file(name[len(prefix) :]).include) is not None:
            return verdict
    return False
