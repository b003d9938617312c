"""Detects a project's type check, linter and tests from its files."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from dormouse.sdk import ToolError
from dormouse_tools.workspace import file_walk, text_files
from dormouse_tools.workspace.disk.paths import WorkspaceFiles

Kind = Literal["types", "lint", "tests"]

NO_TEST = "no test specified"
"""Part of the placeholder test script that `npm init` writes."""
SCRIPTS: dict[Kind, tuple[str, ...]] = {
    "types": ("typecheck", "type-check", "check-types"),
    "lint": ("lint",),
    "tests": ("test", "tests", "check"),
}


@dataclass(frozen=True)
class Check:
    """A shell command that checks a project's types, lint or tests."""

    kind: Kind
    command: str


@dataclass(frozen=True)
class Project:
    """A project's folder in the workspace."""

    files: WorkspaceFiles
    folder: str

    def read(self, *names: str) -> str:
        """Returns the joined text of those of the named files that exist, or an empty string if none does."""
        found = []
        for name in names:
            with suppress(ToolError):
                found.append(text_files.decode(text_files.load(self.files.file(f"{self.folder}/{name}"))).plain + "\n")
        return "".join(found)


def detect(files: WorkspaceFiles, folder: str) -> list[Check]:
    """Returns a project's checks. A Makefile's target is used for a kind that nothing else provides."""
    project = Project(files, folder)
    found = [*_node_checks(project), *_python_checks(project), *_go_and_rust_checks(project)]
    targets = re.findall(r"(?m)^([\w-]+) *:(?!=)", project.read("Makefile", "makefile", "GNUmakefile"))
    for kind, names in SCRIPTS.items():
        if kind not in {each.kind for each in found}:
            found += [Check(kind, f"make {name}") for name in names if name in targets][:1]
    return found


def _node_checks(project: Project) -> Iterator[Check]:
    if not (manifest := project.read("package.json")):
        return
    try:
        scripts = dict(json.loads(manifest).get("scripts", {}))
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise ToolError(f"package.json cannot be read: {error}.") from None
    for kind, names in SCRIPTS.items():
        if name := next((each for each in names if each in scripts and NO_TEST not in str(scripts[each])), None):
            yield Check(kind, f"npm run --silent {name}")
        elif kind == "types" and project.read("tsconfig.json"):
            yield Check(kind, "node_modules/.bin/tsc --noEmit")


def _python_checks(project: Project) -> Iterator[Check]:
    config = project.read("pyproject.toml", "setup.cfg", "tox.ini", "setup.py")
    start = project.files.folder(project.folder)
    tests = list(file_walk.files_in(project.files, start, "{test*,*_test}.py"))
    venv = next((name for name in (".venv", "venv") if project.read(f"{name}/pyvenv.cfg")), None)
    python = f"{venv}/bin/python" if venv else "python3"
    if re.search(r"\[(tool\.)?mypy\]", config + project.read("mypy.ini", ".mypy.ini")):
        has_targets = re.search(r"(?m)^(files|packages) *=", config + project.read("mypy.ini", ".mypy.ini"))
        yield Check("types", f"{python} -m mypy" + ("" if has_targets else " ."))
    if "[tool.ruff" in config or project.read("ruff.toml", ".ruff.toml"):
        yield Check("lint", f"{python} -m ruff check --output-format concise .")
    elif "[flake8]" in config + project.read(".flake8"):
        yield Check("lint", f"{python} -m flake8")
    elif config or tests or any(start.glob("*.py")):
        yield Check("lint", f"{python} -m compileall -q -x '/(\\.|venv/|node_modules/)' .")
    if tests:
        sources = [text for _, text in file_walk.texts_in(project.files, tests[:50])]
        is_plain = not any(re.search(r"(?m)^(async )?def test|\bpytest\b", text) for text in [config, *sources])
        if is_plain and any("unittest" in text for text in sources):
            has_loose_tests = project.read("tests/__init__.py") == "" and any("/tests/" in f"/{each}" for each in tests)
            yield Check("tests", f"{python} -m unittest discover" + (" -s tests" if has_loose_tests else ""))
        else:
            yield Check("tests", f"{python} -m pytest -q")


def _go_and_rust_checks(project: Project) -> Iterator[Check]:
    if project.read("go.mod"):
        yield from (Check("lint", "go vet ./..."), Check("tests", "go test ./..."))
    if project.read("Cargo.toml"):
        yield from (Check("types", "cargo check --quiet"), Check("tests", "cargo test --quiet"))
