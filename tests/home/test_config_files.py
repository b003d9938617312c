"""permissions.json, prices.json, default-reminders.json and agents.json."""

import json
import re
from pathlib import Path

from tests.support.model import use

DOCS = Path(__file__).parents[2] / "docs"
FILES = {
    "permissions.json": {
        "approvalTimeoutSecs": 600,
        "rules": [
            {"tool": "calculate", "level": "deny"},
            {"tool": "WebFetch", "pattern": " a.example ", "level": "allow"},
        ],
    },
    "prices.json": {"models": {"_why": "Ours", "claude-sonnet-5-6": {"input": 0, "output": 0}}},
    "default-reminders.json": {
        "reminders": [
            {
                "name": "briefing",
                "cron": "30 6 * * 1-5",
                "timezone": "Asia/Tokyo",
                "text": ["Brief me", "on café 東京"],
            },
            {"name": "self-reflection", "enabled": False},
        ]
    },
    "agents.json": {"agents": {"//": "Ours", "reader": {"description": "Reads.", "tools": ["web_fetch"]}}},
    "plugins.json": {"tool_groups": {"subagents": True}},
}
TASK = {"name": "a", "cron": "0 9 * * *", "text": "Go"}
BAD = [
    ("permissions.json", {"rules": [{"tool": "web_fech", "level": "deny"}]}, "web_fetch"),
    ("permissions.json", {"rules": [{"tool": "calculate", "pattern": "1*", "level": "deny"}]}, "could match"),
    *(
        ("permissions.json", {"rules": [{"tool": name, "pattern": "*delete*", "level": "deny"}]}, "could match")
        for name in ("mcp", "mcp__composio", "memory_write", "todo_*")
    ),
    ("permissions.json", {"rules": [{"tool": "git_status", "level": "allow"}]}, "git, which can do more"),
    ("permissions.json", {"rules": [{"level": "ask"}]}, "rules[0].level"),
    ("permissions.json", {"rules": [{"level": "allow", "approvers": [True]}]}, "not true or false"),
    ("prices.json", {"models": {"m": {"input": -1, "output": 0}}}, "models.m.input"),
    ("prices.json", {"models": {"m": {"input": False, "output": 0}}}, "not true or false"),
    ("prices.json", {"services": {"brave": 0}}, "brave_search"),
    ("default-reminders.json", {"reminders": [TASK | {"cron": "* * * * *"}]}, "every 5 minutes at most"),
    ("default-reminders.json", {"reminders": [TASK | {"cron": "0 9 30 2 *"}]}, "never fires"),
    ("default-reminders.json", {"reminders": [TASK | {"timezone": "Europe/Berln"}]}, "Europe/Berlin"),
    (
        "default-reminders.json",
        {"reminders": [TASK | {"chat": True}]},
        "[0].chat: give 'owner'. Or: it must",
    ),
    ("permissions.json", {"rules": [{"level": "deny", "who": "all"}]}, "rules[0].who: give 'owner'"),
    ("default-reminders.json", {"reminders": [TASK, TASK]}, "twice"),
    ("default-reminders.json", {"reminders": [TASK | {"model": "sonet"}]}, "model: sonet is not known"),
    ("default-reminders.json", {"reminders": [TASK | {"check": {"tool": "web_fetch"}}]}, "url: it is required"),
    ("default-reminders.json", {"reminders": [TASK | {"check": {"tool": "fetch"}}]}, "there is no tool fetch"),
    ("agents.json", {"agents": {"a": {"max_steps": True}}}, "not true or false"),
    ("agents.json", {"agents": {"a": {"model": "claude-sonet-5-6"}}}, "Did you mean claude-sonnet-5-6?"),
    ("agents.json", {"agents": {"a": {"model": "hiaku"}}}, "agents.a.model: I know no model"),
    ("agents.json", {"agents": {"a": {"promt": ""}}}, 'Did you mean "prompt"'),
]


def test_each_takes_effect_and_comes_back_as_it_went(bot, home):
    bot.skip_to_morning()
    home.write(FILES).push()
    bot.settle()
    assert "denies it" in bot.tool("calculate", expression="1").text
    assert "Reads." in bot.tool("agents_list").text
    [listed] = bot.chat("/reminders")
    assert re.fullmatch(r"Task 1: briefing\n.* 06:30 \(Asia/Tokyo\).*", listed)
    assert "in 10 min" in bot.chat("Forget", use("memory_forget", path="a.md"))[0]
    assert bot.chat("/usage")[0].startswith("Today: $0.00 of")
    bot.model.will("Gone.")
    bot.press("Always")

    assert home.pull() == "Changed permissions.json"
    assert json.loads(home.files()["permissions.json"])["rules"][1:] == [
        {"level": "allow", "tool": "web_fetch", "pattern": "a.example"},
        {"level": "allow", "tool": "memory_forget"},
    ]
    (fresh := home.sibling("fresh")).root.mkdir()
    fresh.pull()
    assert fresh.files().keys() >= FILES.keys()
    assert fresh.push() == home.push() == "Nothing to push."

    home.write({name: {} for name in FILES}).push()
    bot.settle()
    assert bot.tool("calculate", expression="1").text == "1"
    assert bot.chat("/reminders")[0].startswith("Task 2: self-reflection")


def test_a_mistake_is_named_and_loads_nothing(bot, home):
    before = bot.items("config")
    for name, content, words in BAD:
        told = home.write(FILES | {name: content}).push(status=1)
        assert name in told
        assert words in told
    assert bot.items("config") == before


def test_a_default_task_has_its_model_and_check_and_self_reflection_the_small_model(bot, home):
    bot.skip_to_morning()
    watch = TASK | {"model": "Haiku", "check": {"tool": "web_fetch", "arguments": {"url": bot.site.at("/", "One")}}}
    home.write({"default-reminders.json": {"reminders": [watch]}}).push()
    bot.settle()
    assert bot.site.paths == ["/"]
    [listed] = bot.chat("/reminders")
    assert re.search(r": self-reflection\n.*\nModel: small", listed)
    assert re.search(r": a\n.*\nRuns only when this changes: web_fetch .*\nModel: claude-haiku-5-5", listed)
    reflection = {"name": "self-reflection", "model": "default"}
    home.write({"default-reminders.json": {"reminders": [watch, reflection]}}).push()
    bot.settle()
    assert "Model: small" not in bot.chat("/reminders")[0]
    assert bot.site.paths == ["/"]  # Its baseline stays.


def test_the_examples_in_the_docs_load(home):
    pages = {"permissions": "safety", "prices": "money", "default-reminders": "reminders", "agents": "agents"}
    for name, page in pages.items():
        example = re.search(r"```json\n(.*?)```", (DOCS / f"{page}.md").read_text(encoding="utf-8"), re.DOTALL)
        assert f"Added {name}.json" in home.write({f"{name}.json": example[1]}).push()


def test_a_task_with_no_zone_is_in_the_owners_unless_it_was_pushed_in_utc(bot, home):
    bot.skip_to_morning()
    home.write({"default-reminders.json": {"reminders": [TASK | {"timezone": "UTC"}]}}).push()
    told = home.write({"default-reminders.json": {"reminders": [TASK, TASK | {"name": "b"}]}}).push()
    assert '"a" stays in UTC' in told
    bot.settle()
    [listed] = bot.chat("/reminders")
    assert re.search(r": a\n.* 09:00 \(UTC\)", listed)
    assert re.search(r": b\n.* 09:00 \(Europe/Berlin\)", listed)


def test_the_built_in_task_says_what_it_is_and_is_not_counted_as_the_persons_reminder(bot, home):
    home.write({"default-reminders.json": {"reminders": [{"name": "self-reflection", "enabled": True}]}}).push()
    bot.settle()
    assert "moved with you" not in bot.chat("/timezone Tokyo")[0]
    [listed] = bot.chat("/reminders")
    assert "20:00 (Asia/Tokyo)" in listed and "Built in: " in listed and "You can pause it." in listed
