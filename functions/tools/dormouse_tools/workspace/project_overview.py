"""Summarises a project, and finds the snippets of it that best fit a query."""

import math
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from dormouse.sdk import ToolError
from dormouse_tools.workspace import file_walk, syntax, text_files
from dormouse_tools.workspace.disk.paths import WorkspaceFiles

PAGE_CHARS = 24_000
SYMBOLS_PER_FILE = 25
HITS_PER_FILE = 200
MAX_IMPORTS = 10
GENERATED_PATH = re.compile(
    r"(^|/)(node_modules|target|dist|vendor|__pycache__|\.?venv)/|(\.lock|-lock\.json|\.min\.js)$"
)
MARKERS = {
    "Python": ("pyproject.toml", "setup.py", "requirements.txt"),
    "Node": ("package.json",),
    "TypeScript": ("tsconfig.json",),
    "Go": ("go.mod",),
    "Rust": ("Cargo.toml",),
    "Java": ("pom.xml", "build.gradle"),
    "make": ("Makefile",),
}


@dataclass(frozen=True)
class Hit:
    """A line that holds words of the query, with its score and its file's name."""

    score: float
    name: str
    line: int
    """The line's number, from 0."""


def overview(files: WorkspaceFiles, start: Path) -> str:
    """Returns a project's kind, its file counts, and its files with their top-level symbols."""
    names = sorted(_names(files, start), key=lambda name: (name.count("/"), name))
    kinds = [
        f"{kind} ({marker})"
        for kind, markers in MARKERS.items()
        if (marker := next((name for name in names if posixpath.basename(name) in markers), None))
    ]
    extensions = Counter(posixpath.splitext(name)[1] or "other" for name in names).most_common(8)
    rows, size = list[str](), 0
    for name in names:
        rows.append(name + _outline(files, name))
        if (size := size + len(rows[-1])) > PAGE_CHARS:
            break
    file_count = f"Files: {len(names):,}"
    if names:
        file_count += f" ({', '.join(f'{count:,} {extension}' for extension, count in extensions)})"
    lines = [f"Project: {', '.join(kinds) or 'of no known kind'}", file_count, *sorted(rows)]
    if len(names) > len(rows):
        lines.append(f"[{len(names) - len(rows):,} more files, further down. Give a folder as path.]")
    return "\n".join(lines)


def relevant_snippets(files: WorkspaceFiles, start: Path, query: str, max_results: int, context_lines: int) -> str:
    """Returns the snippets that best fit a query, and outlines of the files that they import.

    A word with `*` in it chooses files. Rare words count most, and more so in a definition or a file's name.
    """
    patterns = [word for word in query.split() if "*" in word]
    words = list(dict.fromkeys(re.findall(r"\w{2,}", " ".join(w for w in query.lower().split() if "*" not in w))))[:20]
    if not words:
        raise ToolError("query: give words or names to look for.")
    names = _names(files, start)
    chosen = [name for name in names if not patterns or any(fnmatchcase(name, f"*{each}") for each in patterns)]
    texts = {
        name: text
        for name, text in file_walk.texts_in(files, chosen)
        if len(text) <= syntax.MAX_BYTES and any(map(text.lower().__contains__, words))
    }
    counts = Counter(word for text in map(str.lower, texts.values()) for word in words if word in text)
    weights = {word: math.log(2 + len(chosen) / count) for word, count in counts.items()}
    hits = [hit for name, text in texts.items() for hit in _hits(name, text, weights)]
    shown, snippets = list[Hit](), list[str]()
    for hit in _with_definitions_first(hits, texts, weights, max_results * 10):
        if len(shown) == max_results or sum(map(len, snippets)) > PAGE_CHARS:
            break
        if not any(each.name == hit.name and abs(each.line - hit.line) <= context_lines for each in shown):
            lines = list(enumerate(text_files.lines_of(texts[hit.name]), 1))[
                max(hit.line - context_lines, 0) : hit.line + context_lines + 1
            ]
            rows = (f"{number:6}\t{text_files.clipped(line, 200)}" for number, line in lines)
            shown.append(hit)
            snippets.append("\n".join([f"{hit.name}:{hit.line + 1}", *rows]))
    imported = dict.fromkeys(each for hit in shown for each in _imported(hit.name, texts[hit.name], names))
    outlines = [name + outline for name in list(imported)[:MAX_IMPORTS] if (outline := _outline(files, name))]
    if outlines:
        snippets.append("\n".join(["These import:", *outlines]))
    return "\n\n".join(snippets) or "No matches."


def _names(files: WorkspaceFiles, start: Path) -> list[str]:
    """Returns the names of the files below `start`, without dependencies, build output and lock files."""
    skip = len(files.name(start)) if start != files.root else 0
    return [name for name in file_walk.files_in(files, start) if not GENERATED_PATH.search(name[skip:])]


def _outline(files: WorkspaceFiles, name: str) -> str:
    """Returns a file's top-level symbols, as text to follow its name, or an empty string."""
    if not syntax.can_parse(name, ""):
        return ""
    for _, text in file_walk.texts_in(files, [name]):
        symbols = syntax.Source(name, text).symbols if syntax.can_parse(name, text) else []
        if top := [f"{each.kind} {each.name}" for each in symbols if not each.within]:
            return f": {', '.join(top[:SYMBOLS_PER_FILE])}" + (", …" if len(top) > SYMBOLS_PER_FILE else "")
    return ""


def _hits(name: str, text: str, weights: dict[str, float]) -> list[Hit]:
    by_name = sum(weight for word, weight in weights.items() if word in name.lower()) / 2
    scores = (
        sum(weight for word, weight in weights.items() if word in line) for line in text_files.lines_of(text.lower())
    )
    hits = [Hit(score + by_name, name, number) for number, score in enumerate(scores) if score]
    return sorted(hits, key=lambda hit: -hit.score)[:HITS_PER_FILE]


def _with_definitions_first(
    hits: list[Hit], texts: dict[str, str], weights: dict[str, float], best_count: int
) -> list[Hit]:
    """Ranks hits, doubling the score of those that define a symbol. Only the files of the best hits are parsed."""
    best = {hit.name for hit in sorted(hits, key=lambda hit: -hit.score)[:best_count]}
    defining = {
        (name, symbol.line - 1)
        for name in best
        if syntax.can_parse(name, texts[name])
        for symbol in syntax.Source(name, texts[name]).symbols
        if any(word in symbol.name.lower() for word in weights)
    }
    return sorted(hits, key=lambda hit: -hit.score * (2 if (hit.name, hit.line) in defining else 1))


def _imported(name: str, text: str, names: list[str]) -> Iterator[str]:
    """Yields the files that a file's imports most likely mean: those whose path ends as the import does."""
    sources = {
        "/" + re.sub(r"(/(__init__|index|mod))?\.\w+$", "", each): each for each in names if syntax.can_parse(each, "")
    }
    for module in syntax.Source(name, text).imports if syntax.can_parse(name, text) else ():
        if name.endswith(".go"):
            folder = f"/{module.rpartition('/')[2]}"
            yield from (each for each in sources.values() if posixpath.dirname(f"/{each}").endswith(folder))
            continue
        parts = re.findall(
            r"[\w-]+", re.sub(r"\.[cm]?[jt]sx?$|\{.*|^(crate|self|super)::", "", module, flags=re.DOTALL)
        )
        endings = ["/" + "/".join(parts[:depth]) for depth in range(len(parts), 0, -1)]
        near = sorted(sources, key=lambda stem: -len(posixpath.commonprefix([stem, f"/{name}"])))
        if stem := next((stem for ending in endings for stem in near if stem.endswith(ending)), None):
            yield sources[stem]
