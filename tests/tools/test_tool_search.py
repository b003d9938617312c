"""The queries in `tool_search_cases` are model-written and model-labelled.

A line has a query and the tool that must be found, or "-" and any tools that may be. The search was tuned on
`tuned.tsv`. Never tune it on `held_out.tsv`.
"""

from pathlib import Path

import pytest

from dormouse_agent import catalogue
from dormouse_agent.loop_tools.tool_matching import matching
from tests.support.model import use


def rows(name):
    file = Path(__file__).with_name("tool_search_cases") / f"{name}.tsv"
    return [line.split("\t") for line in file.read_text(encoding="utf-8").splitlines()]


def tools(*, with_everything):
    own = [spec for spec in catalogue.load().values() if spec.name != "tool_search" and not spec.account]
    if not with_everything:
        return [spec for spec in own if not spec.group]
    model = catalogue.load()["mcp_read_resource"]
    return own + [
        model.model_copy(update={"name": name, "description": text, "keywords": name.split("__")[1]})
        for name, text in rows("mcp_tools")
    ]


@pytest.mark.parametrize(
    ("cases", "with_everything", "most_missed", "most_noisy"),
    [("tuned", False, 0, 3), ("tuned", True, 0, 3), ("held_out", False, 1, 3), ("held_out", True, 3, 4)],
)
def test_what_fits_is_found_and_nothing_is_where_nothing_fits(cases, with_everything, most_missed, most_noisy):
    specs = tools(with_everything=with_everything)
    names, missed, noisy = {spec.name for spec in specs}, [], []
    for query, label in rows(cases):
        found = {spec.name for spec in matching(specs, query)}
        if label in names - found:
            missed.append(query)
        if label.startswith("-") and found - set(label.split()):
            noisy.append(query)
    assert len(missed) <= most_missed, missed
    assert len(noisy) <= most_noisy, noisy


@pytest.mark.parametrize(
    ("query", "result"),
    [
        ("order a pizza", "No tool fits that"),
        ("?!", "No tool fits that"),
        ("run a Python script", "bash fits, but its group, bash, is off"),
        ("read_file", "read_file fits, but its group, code, is off"),
        ("pdf_* tts", "pdf_fields\npdf_fill\npdf_pages\ntts"),
        ("browser_{click, fill} tts", "browser_click\nbrowser_fill\ntts"),
    ],
)
def test_the_model_is_told_what_a_search_came_to(bot, query, result):
    bot.chat("Go", use("tool_search", query=query), "Done.")
    assert bot.model.requests[-1].results[0].startswith(result)
