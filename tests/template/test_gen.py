import json
import shutil
import sys

import pytest
from click.testing import CliRunner

import dormouse_tools.basics
from dormouse_cli import template
from dormouse_cli.generate import manual
from dormouse_cli.main import main

TOOL = '''
from dormouse.identity import Role
from dormouse.tools import grants
from dormouse.tools.declaration import tool
from dormouse.tools.spec import Effect
from dormouse.tools.wire import CallContext

@tool(effect=Effect.READ_ONLY, role=Role.OWNER, grants=grants.table("memory", "Query"), timeout={timeout})
def dice_roll(context: CallContext, sides: int, title: str | None = None) -> str:
    """Roll a die."""
    return "4"
'''


@pytest.fixture
def clone(tmp_path, monkeypatch):
    root = template.default_path().parent
    for path in (
        root / "template.yaml",
        root / "docs/tools.md",
        root / "layers/core/dormouse/tools/shipped_tools.py",
        *(path for path in root.glob("layers/*") if path.is_file()),
        *root.glob("layers/*/*.txt"),
        *root.glob("layers/*/*.sha256"),
        *root.glob("functions/*/*/*.json"),
    ):
        (tmp_path / path.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, tmp_path / path.relative_to(root))
    monkeypatch.setattr(template, "default_path", lambda: tmp_path / "template.yaml")
    monkeypatch.setattr(dormouse_tools.basics, "__path__", [*dormouse_tools.basics.__path__, str(tmp_path)])
    yield tmp_path
    for name in ("dice_roll", "dice_shake", "get_2fa"):
        sys.modules.pop(f"dormouse_tools.basics.{name}", None)


def gen(*options):
    return CliRunner().invoke(main, ["gen", *options])


def test_a_tool_is_one_file_and_gen(clone):
    (clone / "dice_roll.py").write_text(TOOL.format(timeout=7))
    drift = gen("--check")
    assert drift.exit_code == 1
    assert "template.yaml" in drift.output
    assert gen().exit_code == gen("--check").exit_code == 0

    stack = template.Template(template.load(), "s", "", {})
    function = stack.properties("ToolDiceRollFunction")
    assert (function["FunctionName"], function["Timeout"]) == ("s_tool_dice_roll", 7)
    [statement] = stack.properties("ToolDiceRollRole")["Policies"][0]["PolicyDocument"]["Statement"]
    assert statement == {"Effect": "Allow", "Action": ["dynamodb:Query"], "Resource": stack.arn("MemoryTable")}
    catalogue = json.loads((clone / "functions/agent_turn/dormouse_agent/catalogue.json").read_text())
    schema = next(spec["input_schema"] for spec in catalogue if spec["name"] == "dice_roll")
    assert schema["properties"] == {"sides": {"type": "integer"}, "title": {"type": "string"}}
    assert "`dice_roll(sides, title?)`" in (clone / "docs/tools.md").read_text()


def test_a_change_of_isolation_renames_the_function_so_that_cloudformation_can_replace_it(clone):
    plain = TOOL.format(timeout=7).replace('grants=grants.table("memory", "Query")', "isolated=False")
    functions = []
    for source in (plain, plain.replace("isolated=False", "isolated=True")):
        sys.modules.pop("dormouse_tools.basics.dice_roll", None)
        (clone / "dice_roll.py").write_text(source)
        assert gen().exit_code == 0
        functions.append(template.Template(template.load(), "s", "", {}).properties("ToolDiceRollFunction"))
    assert [(each["FunctionName"], "TenancyConfig" in each) for each in functions] == [
        ("s_tool_dice_roll", False),
        ("s_iso_dice_roll", True),
    ]


def test_a_tool_that_could_not_fit_a_step_is_refused(clone):
    (clone / "dice_roll.py").write_text(TOOL.format(timeout=600))
    refused = gen()
    assert refused.exit_code == 1
    assert "dice_roll: its timeout must be 1 to 240 s" in refused.output


def test_tools_that_share_a_function_get_one_with_the_most_that_any_needs(clone):
    shared = TOOL.replace("timeout=", 'function="dice", timeout=')
    (clone / "dice_roll.py").write_text(shared.format(timeout='7, memory=1024, layers=("text",)'))
    other = shared.replace("dice_roll", "dice_shake").replace("Query", "GetItem")
    (clone / "dice_shake.py").write_text(other.format(timeout='20, storage=2048, layers=("sqlite", "text")'))
    assert gen().exit_code == 0

    stack = template.Template(template.load(), "s", "", {})
    function = stack.properties("ToolDiceFunction")
    assert (function["Timeout"], function["MemorySize"], function["EphemeralStorage"]) == (20, 1024, {"Size": 2048})
    assert function["Layers"] == ["s-CoreLayer", "s-TextLayer", "s-SqliteLayer"]
    assert function["Environment"]["Variables"]["DORMOUSE_SHARED_TOOLS"] == "basics.dice_roll basics.dice_shake"
    statements = stack.properties("ToolDiceRole")["Policies"][0]["PolicyDocument"]["Statement"]
    assert [each["Action"] for each in statements] == [["dynamodb:Query"], ["dynamodb:GetItem"]]
    assert "ToolDiceRollFunction" not in template.load()["Resources"]


def test_a_refused_name_is_told_the_rule_that_it_breaks(clone):
    (clone / "get_2fa.py").write_text(TOOL.format(timeout=7).replace("dice_roll", "get_2fa"))
    assert "with a letter first and after each _" in gen().output


@pytest.mark.parametrize(
    ("page", "words"),
    [("overview.md", "README.md has no heading with the anchor #old"), ("gone.md", "There is no page gone.md")],
)
def test_a_section_to_leave_out_of_the_manual_must_exist(clone, monkeypatch, page, words):
    (clone / "README.md").write_text("# Dormouse\n\n## New\n")
    (clone / "docs/questions.md").write_text("# Questions\n\n| Question |\n")
    monkeypatch.setattr(manual, "LEFT_OUT_SECTIONS", {page: ("old",)})
    refused = gen()
    assert (refused.exit_code, words in refused.output) == (1, True)
