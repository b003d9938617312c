"""No module is part of an import circle. Imports inside functions count, and those for type checking do not."""

import tomllib
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import grimp
import pytest

PYPROJECT = Path(__file__).parents[2] / "pyproject.toml"


def find_circle(*packages):
    """Returns one circle as a list of modules, each of which imports the next. It is empty if there is none."""
    graph = grimp.build_graph(*packages, exclude_type_checking_imports=True, cache_dir=None)
    importers = {module: graph.find_modules_that_directly_import(module) for module in sorted(graph.modules)}
    try:
        TopologicalSorter(importers).prepare()
    except CycleError as error:
        return error.args[1]
    return []


def test_no_module_is_part_of_an_import_circle():
    packages = tomllib.loads(PYPROJECT.read_text())["tool"]["importlinter"]["root_packages"]
    circle = find_circle(*packages)
    assert not circle, " imports ".join(circle)


@pytest.mark.parametrize(
    ("place", "modules"),
    [("if True", {"sample.a", "sample.b"}), ("def later()", {"sample.a", "sample.b"}), ("if TYPE_CHECKING", set())],
)
def test_a_lazy_import_closes_a_circle_and_one_for_type_checking_does_not(tmp_path, monkeypatch, place, modules):
    (package := tmp_path / "sample").mkdir()
    (package / "__init__.py").touch()
    (package / "a.py").write_text("from sample import b\n")
    (package / "b.py").write_text(f"from typing import TYPE_CHECKING\n{place}:\n    from sample import a\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert set(find_circle("sample")) == modules
