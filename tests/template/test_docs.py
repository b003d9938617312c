"""The docs agree with each other, and with the code that they list."""

import dataclasses
import pkgutil
import re
from pathlib import Path

import pytest

from dormouse import sdk
from dormouse_agent import stages

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "SECURITY.md", *sorted(ROOT.glob("docs/*.md"))]


def prose(page):
    """Returns a page's text without its code blocks."""
    return re.sub(r"^ *```.*?^ *```", "", (ROOT / page).read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """Returns the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def relative_links(page):
    targets = re.findall(r'(?:\]\(|<img src=")([^)"\s]+)', re.sub(r"`[^`\n]*`", "", prose(page)))
    return [target for target in targets if "://" not in target]


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def table_names(page, heading):
    """Returns the name in code that starts each table row, from this heading to the next."""
    section = prose(page).partition(f"# {heading}\n")[2].partition("\n#")[0]
    return sorted(re.findall(r"^\| (?:\d+ \| \[)?`(\w+)`", section, flags=re.MULTILINE))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_resolves(page):
    assert [link for link in relative_links(page) if not resolves(link, page)] == []


def test_every_stage_is_listed():
    modules = [module.name for module in pkgutil.iter_modules(stages.__path__)]
    assert table_names("docs/architecture.md", "The stages") == sorted(modules)


def test_every_export_of_the_sdk_is_listed():
    assert table_names("docs/adding-a-tool.md", "`dormouse.sdk`") == sorted(sdk.__all__)


def test_every_option_of_a_tool_is_listed():
    options = [field.name for field in dataclasses.fields(sdk.tool)]
    assert table_names("docs/adding-a-tool.md", "Options of `@tool`") == sorted(options)


@pytest.mark.parametrize("kind", [sdk.CallContext, sdk.ToolResult])
def test_the_fields_that_a_tool_is_told_of_exist(kind):
    listed = table_names("docs/adding-a-tool.md", f"`{kind.__name__}`")
    assert listed
    assert set(listed) <= {*kind.model_fields, *vars(kind)}


def test_the_readmes_figures_are_the_benchmarks():
    figure = r"\$\d+(?:\.\d+)?|\d+ ms|\d+,\d{3}"
    quoted = set(re.findall(figure, prose("README.md")))
    assert quoted
    assert quoted <= set(re.findall(figure, prose("docs/benchmarks.md")))
