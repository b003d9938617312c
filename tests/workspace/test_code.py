"""Symbols, references, surveys, and which checks a project has."""

import pytest

from dormouse_tools.workspace import checks, syntax
from dormouse_tools.workspace.disk.paths import WorkspaceFiles

SOURCES = {
    "a.py": (
        "import os.path as p\nfrom .b import c\nLIMIT = 3\nclass Cart:\n    size: int = 0\n    @cache\n"
        "    async def total(self):\n        def inner(): local = 1\n# total\nprint('total', f'{Cart().total()}')\n",
        "variable LIMIT, class Cart, field Cart.size, method Cart.total, function Cart.total.inner",
        ["os.path", ".b"],
    ),
    "a.jsx": (
        "import c from './b'\nconst fs = require('fs')\nexport const View = () => <b/>\nclass Cart {\n size = 0\n"
        " total() { const local = 1 }\n}\nexports.old = function () {}\n// total\nlog('total', `${cart.total()}`)\n",
        "variable fs, function View, class Cart, field Cart.size, method Cart.total, function old",
        ["./b", "fs"],
    ),
    "a.ts": (
        "export * from './b'\ninterface Item { price: number }\ntype Id = string\nenum Kind { A }\n"
        "export abstract class Cart<T> {\n abstract total(): number\n}\nexport const LIMIT = 3\n// total\n"
        "log('total', cart.total())\n",
        "interface Item, field Item.price, type Id, enum Kind, class Cart, method Cart.total, variable LIMIT",
        ["./b"],
    ),
    "a.go": (
        'package a\nimport "x/b"\nconst Limit, Most = 3, 4\nvar (\n count int\n)\n'
        "type Cart[T any] struct{ size int }\n"
        'func (c *Cart[T]) total() int { var local int; return local }\n// total\nfunc f() { g("total", c.total()) }\n',
        "constant Limit, constant Most, variable count, type Cart, field Cart.size, method Cart.total, function f",
        ["x/b"],
    ),
    "a.rs": (
        "use crate::b::C;\nconst LIMIT: u8 = 3;\nstruct Cart<T> { size: T }\nenum Kind { A }\ntrait Sum { fn sum(); }\n"
        "impl<T> Cart<T> {\n fn total(&self) { let local = 1; }\n}\n"
        '// total\nfn f() { println!("total {}", c.total()); }\n',
        "constant LIMIT, struct Cart, field Cart.size, enum Kind, variant Kind.A, trait Sum, method Sum.sum, "
        "method Cart.total, function f",
        ["crate::b::C"],
    ),
}


@pytest.mark.parametrize("name", SOURCES)
def test_definitions_references_and_imports_come_from_a_parser(name):
    text, defined, imported = SOURCES[name]
    source = syntax.Source(name, text)
    assert ", ".join(f"{each.kind} {each.whole_name}" for each in source.symbols) == defined
    assert list(source.uses("total")) == [10]
    assert source.imports == imported


def test_find_symbol(workspace):
    workspace.put({name: text.replace("\n", "\r\n") for name, (text, *_) in SOURCES.items()})
    workspace.put({"broken.tsx": "function total( {\nconst ok = () => <p>é</p>", "notes.md": "def total():"})
    found = workspace("find_symbol", name="Cart::total", references=True)
    assert "Definitions (5):" in found and "a.py:7-8 method Cart.total: async def total(self):" in found
    assert "a.go:10: func f()" in found and "notes.md" not in found
    assert "Similar names (1):\na.ts:2-2 interface Item" in workspace("find_symbol", name="ite")


def test_a_project_is_surveyed_and_searched(workspace):
    workspace.put(
        {
            "p/pyproject.toml": "",
            "p/shop/main.py": "from shop.money import Price\n\n\n\n\nx = parse_config()\n",
            "p/shop/config.py": "def parse_config():\n    return 1\n",
            "p/shop/money.py": "class Price:\n    def net(self): ...\n",
            "p/README.md": "A config.\n",
            "p/node_modules/x/config.js": "function parse_config() {}",
        }
    )
    assert workspace("analyze_code", action="scan_project").split("\n") == [
        "Project: Python (p/pyproject.toml)",
        "Files: 5 (3 .py, 1 .md, 1 .toml)",
        *("p/README.md", "p/pyproject.toml", "p/shop/config.py: function parse_config"),
        *("p/shop/main.py: variable x", "p/shop/money.py: class Price"),
    ]
    assert workspace("analyze_code", action="search_context", query="parse config *.py", context_lines=0).split(
        "\n\n"
    ) == [
        "p/shop/config.py:1\n     1\tdef parse_config():",
        "p/shop/main.py:6\n     6\tx = parse_config()",
        "These import:\np/shop/money.py: class Price",
    ]
    assert "query" in workspace.refusal("analyze_code", action="search_context")


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({"package.json": '{"scripts": {"test": "jest"}}', "tsconfig.json": "{}"}, ["tsc --noEmit", "--silent test"]),
        ({"package.json": '{"scripts": {"test": "echo no test specified"}}'}, []),
        (
            {"pyproject.toml": "[tool.ruff]\n[tool.mypy]", "tests/test_a.py": "def test(): 1", ".venv/pyvenv.cfg": ""},
            [".venv/bin/python -m mypy .", "-m ruff", "-m pytest"],
        ),
        ({"tests/test_a.py": "import unittest"}, ["compileall", "unittest discover -s tests"]),
        ({"go.mod": "", "Makefile": "test:\ntypecheck: x\n"}, ["go vet", "go test", "make typecheck"]),
        ({"Cargo.toml": ""}, ["cargo check", "cargo test"]),
    ],
)
def test_a_projects_checks_are_detected(workspace, files, commands):
    workspace.put(files)
    found = checks.detect(WorkspaceFiles(workspace.root), ".")
    assert all(words in check.command for words, check in zip(commands, found, strict=True))
