"""Which tools a chat and a job can call with no `tool_search`, and what that makes the prompt's size."""

import json

import pytest

from dormouse.messaging.entry import Job
from dormouse_agent import catalogue, job_tools
from tests.reminders.test_tasks import hourly, next_run
from tests.safety.test_approvals import press
from tests.support.model import say, use

MAX_CHARS = 12_000
AT_FIRST_RELEASE = 11_286
"""The size for a new bot at 5bc1e61. An owner's skills may take it up to `MAX_CHARS`."""
REFLECTION = '<skill name="self-reflection">run</skill>'


def loaded(request):
    return {tool["name"] for tool in request["tools"] if not tool.get("defer_loading")}


def offered(request):
    return {tool["name"] for tool in request["tools"]}


def size(request):
    """Returns the characters of the loaded tools and the system prompt, as `benchmarks/speed.py` counts them."""
    tools = [tool for tool in request["tools"] if not tool.get("defer_loading")]
    system = [{key: value for key, value in block.items() if key != "cache_control"} for block in request["system"]]
    return sum(len(json.dumps(part, ensure_ascii=False)) for part in (tools, system))


def test_a_chat_can_find_and_change_a_reminder_and_send_a_file_with_no_search(bot):
    bot.chat("Hello", "Hi.")
    [request] = bot.model.requests
    assert loaded(request) >= {"reminder_list", "reminder_update", "reminder_cancel", "telegram_send_document"}
    assert size(request) <= AT_FIRST_RELEASE


def test_a_limit_that_the_schema_leaves_out_is_still_checked(bot):
    bot.chat("Go", say(use("reminder_cancel", reminder_id=0), use("memory_read", path="a.md", lines=3)), "No.")
    assert "more than 0" in bot.model.requests[-1].results[0]
    assert "no such parameter" in bot.model.requests[-1].results[1]


@pytest.mark.parametrize(
    ("text", "tools", "expected"),
    [
        ("Look", [], {"reminder_cancel", "telegram_send_document", "history_search"}),
        ("Look", ["http_request", "render_html", "telegram_send_photo"], {"http_request", "render_html"}),
        ("Look", ["browser_*"], {"browser_navigate", "browser_click", "browser_wait_for", "web_fetch"}),
        ("Use database_query and `tts`, and think of an image", [], {"database_query", "tts"}),
        (REFLECTION, [], {"database_query", "database_get_recent_messages"}),
        ("Draw it as the render-style skill says", [], {"render_html", "telegram_send_photo"}),
    ],
)
def test_a_task_starts_with_its_own_tools_and_without_those_that_it_cannot_use(bot, text, tools, expected):
    bot.chat("Hello", "Hi.")
    hourly(bot, text, tools=tools, hosts=["a.example"])
    next_run(bot, "Done.")
    request = bot.model.requests[-1]
    assert loaded(request) >= expected
    assert not loaded(request) & {"think", "image"}
    assert not offered(request) & {"reminder_set", "reminder_update", "reminder_run", "forget"}
    assert "call forget" not in request["system"][0]["text"]
    assert size(request) <= MAX_CHARS


def test_a_task_is_given_its_skill_unless_a_rule_stands_against_reading_it(bot):
    bot.chat("Hello", "Hi.")
    hourly(bot, REFLECTION)
    next_run(bot, "Done.")
    assert "# Self-reflection" in bot.model.requests[-1].text
    bot.configure("permissions", rules=[{"tool": "skill_read", "level": "deny"}])
    next_run(bot, "Done.")
    assert "# Self-reflection" not in bot.model.requests[-1].text


@pytest.mark.parametrize(("model", "effort"), [(None, "low"), ("default", "high")])
def test_self_reflection_runs_at_low_effort_unless_it_has_the_chats_model(bot, model, effort):
    bot.skip_to_morning()
    bot.chat("Hello", "Hi.")
    bot.chat("/think high")
    bot.configure(
        "seeds", listed=[{"name": "self-reflection", "cron": "0 20 * * *", "text": REFLECTION, "model": model}]
    )
    bot.after(bot.sweep)
    next_run(bot, "Done.")
    assert bot.model.requests[-1]["output_config"] == {"effort": effort}


def test_a_task_keeps_its_prompt_across_an_approval(bot):
    bot.configure("permissions", rules=[{"tool": "time_now", "level": "require_approval"}])
    hourly(bot, "Call time_now")
    next_run(bot, use("time_now"))
    press(bot, "Approve", "Noon.")
    before, after = bot.model.requests
    assert "time_now" in loaded(before)
    assert (after["tools"], after["system"]) == (before["tools"], before["system"])


def test_a_profiles_small_set_is_loaded_whole(bot):
    def model(request):
        return "Done." if request.results or "<assignment" in request.text or "<agent_result" in request.text else spawn

    spawn = use("agent_spawn", task="Count", agent="clerk")
    bot.configure("plugins", tool_groups={"subagents": True})
    bot.configure("agents", by_name={"clerk": {"tools": ["database_query", "time_now", "reminder_set"]}})
    bot.model.otherwise = model
    bot.chat("Go")
    [request] = [each for each in bot.model.requests if "<assignment" in each.text]
    assert loaded(request) == offered(request) >= {"database_query", "time_now"}
    assert "reminder_set" not in offered(request)


@pytest.mark.parametrize(
    ("origin", "expected"), [("reminder", {"reminder_cancel"}), ("event", set()), ("agent", {"agent_spawn"})]
)
def test_a_kind_of_job_is_not_offered_what_always_refuses_it(origin, expected):
    tools = job_tools.offered(Job(origin=origin, name="1", budget=1), catalogue.load())
    assert tools.keys() & {"reminder_cancel", "agent_spawn", "reminder_set"} == expected


def test_a_pattern_that_covers_too_much_loads_nothing():
    jobs = [Job(origin="reminder", name="1", budget=1, tools=tools) for tools in ((), ("*",))]
    assert job_tools.loaded(jobs[0], catalogue.load()) == job_tools.loaded(jobs[1], catalogue.load())
