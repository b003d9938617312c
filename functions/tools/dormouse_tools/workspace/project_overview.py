"""A project at a glance, and the parts of it that bear on some words."""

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
from dormouse_tools.workspace.disk.paths import Files

PAGE_CHARS = 24_000
SYMBOLS_OF_A_FILE = 25
HITS_OF_A_FILE = 200
MAX_IMPORTS = 10
BULK = re.compile(r"(^|/)(node_modules|target|dist|vendor|__pycache__|\.?venv)/|(\.lock|-lock\.json|\.min\.js)$")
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
    score: float
    name: str
    line: int
    """From 0."""


def overview(files: Files, start: Path) -> str:
    names = sorted(_names(files, start), key=lambda name: (name.count("/"), name))
    kinds = [
        f"{kind} ({marker})"
        for kind, markers in MARKERS.items()
        if (marker := next((name for name in names if posixpath.basename(name) in markers), None))
    ]
    endings = Counter(posixpath.splitext(name)[1] or "other" for name in names).most_common(8)
    rows, size = list[str](), 0
    for name in names:
        rows.append(name + _outline(files, name))
        if (size := size + len(rows[-1])) > PAGE_CHARS:
            break
    head = [
        f"Project: {', '.join(kinds) or 'of no known kind'}",
        f"Files: {len(names):,}" + f" ({', '.join(f'{count:,} {ending}' for ending, count in endings)})" * bool(names),
    ]
    more = [f"[{len(names) - len(rows):,} more files, further down. Give a folder as path.]"] * (len(names) > len(rows))
    return "\n".join([*head, *sorted(rows), *more])


def relevant(files: Files, start: Path, query: str, most: int, around: int) -> str:
    """A word with `*` in it chooses files. Rare words count most, and more so in a definition or a file's name."""
    patterns = [word for word in query.split() if "*" in word]
    words = list(dict.fromkeys(re.findall(r"\w{2,}", " ".join(w for w in query.lower().split() if "*" not in w))))[:20]
    if not words:
        raise ToolError("query: give words or names to look for.")
    names = _names(files, start)
    chosen = [name for name in names if not patterns or any(fnmatchcase(name, f"*{each}") for each in patterns)]
    found = {
        name: text
        for name, text in file_walk.texts_in(files, chosen)
        if len(text) <= syntax.MAX_BYTES and any(map(text.lower().__contains__, words))
    }
    counts = Counter(word for text in map(str.lower, found.values()) for word in words if word in text)
    weights = {word: math.log(2 + len(chosen) / count) for word, count in counts.items()}
    hits = [hit for name, text in found.items() for hit in _hits(name, text, weights)]
    shown, snippets = list[Hit](), list[str]()
    for hit in _with_definitions_first(hits, found, weights, most * 10):
        if len(shown) == most or sum(map(len, snippets)) > PAGE_CHARS:
            break
        if not any(each.name == hit.name and abs(each.line - hit.line) <= around for each in shown):
            lines = list(enumerate(text_files.lines_of(found[hit.name]), 1))[
                max(hit.line - around, 0) : hit.line + around + 1
            ]
            rows = (f"{number:6}\t{text_files.clipped(line, 200)}" for number, line in lines)
            shown.append(hit)
            snippets.append("\n".join([f"{hit.name}:{hit.line + 1}", *rows]))
    imported = dict.fromkeys(each for hit in shown for each in _imported(hit.name, found[hit.name], names))
    outlines = [name + outline for name in list(imported)[:MAX_IMPORTS] if (outline := _outline(files, name))]
    return "\n\n".join(snippets + ["\n".join(["These import:", *outlines])] * bool(outlines)) or "No matches."


def _names(files: Files, start: Path) -> list[str]:
    skip = len(files.name(start)) if start != files.root else 0
    return [name for name in file_walk.files_in(files, start) if not BULK.search(name[skip:])]


def _outline(files: Files, name: str) -> str:
    for _, text in file_walk.texts_in(files, [name] * syntax.can_parse(name, "")):
        symbols = syntax.Source(name, text).symbols if syntax.can_parse(name, text) else []
        if top := [f"{each.kind} {each.name}" for each in symbols if not each.within]:
            return f": {', '.join(top[:SYMBOLS_OF_A_FILE])}" + ", …" * (len(top) > SYMBOLS_OF_A_FILE)
    return ""


def _hits(name: str, text: str, weights: dict[str, float]) -> list[Hit]:
    by_name = sum(weight for word, weight in weights.items() if word in name.lower()) / 2
    scores = (
        sum(weight for word, weight in weights.items() if word in line) for line in text_files.lines_of(text.lower())
    )
    hits = [Hit(score + by_name, name, number) for number, score in enumerate(scores) if score]
    return sorted(hits, key=lambda hit: -hit.score)[:HITS_OF_A_FILE]


def _with_definitions_first(hits: list[Hit], found: dict[str, str], weights: dict[str, float], most: int) -> list[Hit]:
    """Only the files of the best hits are parsed."""
    best = {hit.name for hit in sorted(hits, key=lambda hit: -hit.score)[:most]}
    defining = {
        (name, symbol.line - 1)
        for name in best
        if syntax.can_parse(name, found[name])
        for symbol in syntax.Source(name, found[name]).symbols
        if any(word in symbol.name.lower() for word in weights)
    }
    return sorted(hits, key=lambda hit: -hit.score * (2 if (hit.name, hit.line) in defining else 1))


def _imported(name: str, text: str, names: list[str]) -> Iterator[str]:
    """The files that its imports most likely mean: those whose path ends as the import does."""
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
