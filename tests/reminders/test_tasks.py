import json
import re

import pytest

from dormouse import clock
from dormouse.identity import Caller, Conversation, Role
from dormouse.messaging.entry import Job
from dormouse.policy.rules import Permissions
from dormouse.tools.wire import CallContext
from dormouse_agent import catalogue
from dormouse_agent.policy.decision import PolicyContext
from dormouse_agent.policy.task_grants import granted
from dormouse_agent.stages.call_model import MAX_FAILED_ROUNDS
from tests.reminders.test_reminders import set_, stored
from tests.safety.test_approvals import forward
from tests.support.model import StreamGate, say, use
from tests.support.policy import decide_by_rules
from tests.support.samples import member

HOUR = 3600


def hourly(bot, text="Check the price", **more):
    set_(bot, text, mode="task", in_seconds=HOUR - 10, cron_expr=f"{(clock.utc_now().minute - 2) % 60} * * * *", **more)


def next_run(bot, *replies, id_=1):
    return bot.wait(stored(bot, id_)["due"] - clock.now() + 1, *replies)


def test_a_task_runs_fresh_knows_its_last_run_and_joins_the_chat(bot):
    bot.chat("My cat is Tom", "Noted.")
    hourly(bot)
    assert next_run(bot, use("stay_silent", reason="It is 40")) == []
    assert "Tom" not in bot.model.requests[-1].text
    bot.chat(f"/quiet {(clock.utc_now().hour + 23) % 24}-{(clock.utc_now().hour + 6) % 24}")
    again = use("reminder_set", text="Check", in_seconds=60, mode="task")
    assert next_run(bot, again, "It fell to 30. Buy?") == ["It fell to 30. Buy?"]
    assert "<last_run>It is 40</last_run>" in bot.model.requests[-2].text
    assert "a task cannot use reminder_set" in bot.model.requests[-1].results[0]
    assert bot.requests_to("sendMessage")[-1]["disable_notification"] is True
    bot.chat("yes", "Bought.")
    assert "It fell to 30. Buy?</you_sent>" in bot.model.requests[-1].text
    assert not bot.requests_to("sendMessage")[-1].get("disable_notification")
    runs = bot.tool("reminder_runs", reminder_id=1).text.splitlines()
    assert [line.partition("): ")[2] for line in runs] == ["answered. It fell to 30. Buy?", "silent. It is 40"]
    assert "task 1: $" in bot.chat("/usage")[0]


def test_runs_never_overlap_and_end_at_until(bot):
    hourly(bot)
    gate = StreamGate()
    bot.model.will(say(gate, "Slow"))
    bot.skip(HOUR)
    bot.stack.scheduler.fire_due()
    gate.wait()
    bot.invoke("reminders", {"v": 1, "kind": "run", "id": 1, "due": 5})
    assert bot.after(bot.model.open_gates) == ["Slow"]
    assert "skipped. The run before it had not ended." in bot.tool("reminder_runs", reminder_id=1).text
    until = clock.utc_now().fromtimestamp(stored(bot)["due"] + 60, clock.utc_now().tzinfo)
    bot.tool("reminder_update", reminder_id=1, until=until.isoformat())
    assert next_run(bot, "Last") == ["Last"]
    assert (stored(bot)["status"], bot.stack.scheduler.schedules) == ("done", {})


def test_three_failures_pause_a_task_and_its_budget_stops_a_run(bot):
    hourly(bot)
    costly = say(use("calculate", expression="1"), usage={"input_tokens": 10, "output_tokens": 30_000})
    in_vain = [use("calculate", expression="1/0")] * MAX_FAILED_ROUNDS
    assert next_run(bot, *in_vain) == next_run(bot, *in_vain) == []
    [told] = next_run(bot, costly)
    assert "failed 3 times in a row" in told
    assert "per-run cap of $0.25" in told
    assert bot.wait(HOUR) == []
    bot.press("Resume")
    assert next_run(bot, "Fine") == ["Fine"]


def test_a_task_from_a_marked_context_asks_once_for_what_it_lists(bot):
    member(bot).open_chat()
    plain = use("reminder_set", text="Call Bo", in_seconds=99_999)
    task = use("reminder_set", text="Tell Bo", mode="task", cron_expr="0 9 * * *", tools=["telegram_send_message"])
    receipt, request = forward(bot, say(plain, task))
    assert receipt.startswith("⏰ Reminder 1")
    assert "allowed in every run" in request
    bot.model.will(say())
    bot.press("Approve")
    to_bo, rule = use("telegram_send_message", chat_id=77, text="Hi Bo"), use("instruction_append", content="x")
    sent, request = next_run(bot, to_bo, rule, id_=2)
    assert (sent, request.split("\n")[1]) == ("Hi Bo", "👤 May I do this for a task?")
    assert stored(bot, 2)["running"]
    bot.model.will("Saved.")
    assert "Saved." in bot.press("Approve")
    assert not stored(bot, 2)["running"]


def test_seeds_are_reconciled_and_reflection_needs_a_conversation(bot):
    bot.skip_to_morning()
    in_half_a_year = (clock.utc_now().month + 5) % 12 + 1
    seed = {"name": "news", "cron": f"0 7 1 {in_half_a_year} *", "text": "Brief me"}
    bot.configure("seeds", listed=[seed])
    bot.after(bot.sweep)
    assert [(stored(bot, n)["origin"], stored(bot, n)["zone"]) for n in (1, 2)] == [
        ("seed:self-reflection", "Europe/Berlin"),
        ("seed:news", "UTC"),
    ]
    assert "comes from the configuration" in bot.tool("reminder_cancel", reminder_id=1).text
    assert next_run(bot) == []
    bot.skip(HOUR)
    bot.chat("No, shorter", "Sorry.")
    [request] = next_run(bot, use("skill_read", name="self-reflection"), use("instruction_append", content="x"))
    assert "# Self-reflection" in bot.model.requests[-1].results[0]
    assert request.startswith("🔐")
    assert '<skill name="self-reflection">run</skill></reminder>' in json.dumps(bot.model.requests[-1]).replace(
        "\\", ""
    )
    bot.chat("/reminders cancel 1")
    bot.configure("seeds", listed=[])
    bot.after(bot.sweep)
    assert [stored(bot, n)["status"] for n in (1, 2)] == ["paused", "cancelled"]


def test_what_a_task_lists_must_be_able_to_allow_something(bot):
    task = {"text": "Go", "mode": "task", "in_seconds": 9999}
    assert "write web_fetch for WebFetch" in bot.tool("reminder_set", **task, tools=["WebFetch"]).text
    assert "list some" in bot.tool("reminder_set", **task, tools=["http_request"]).text
    assert not bot.tool("reminder_set", **task, tools=["http_request"], hosts=["a.example"]).is_error
    assert "list some" in bot.tool("reminder_update", reminder_id=1, hosts=[]).text
    assert [bool("Go" in bot.tool("reminder_list", chat_id=id_).text) for id_ in (1001, 77)] == [True, False]


@pytest.mark.parametrize(("host", "verdict"), [("forge.example", "allow"), ("evil.example", "ask")])
def test_a_task_that_lists_git_may_push_to_its_hosts_alone(host, verdict):
    owner = Caller(user_id=1, name="Ada", role=Role.OWNER)
    job = Job(origin="reminder", name="1", budget=1, tools=("git",), hosts=("forge.example",))
    context = CallContext(call_id="1", conversation=Conversation(chat_id=1), caller=owner)
    arguments, policy_context = (
        {"operation": "push", "url": f"https://{host}/a.git"},
        PolicyContext(granted=granted(job, owner)),
    )
    assert (
        decide_by_rules(catalogue.load()["git"], arguments, context, policy_context, Permissions()).verdict == verdict
    )


def test_a_runs_status_shows_what_the_task_has_cost(bot):
    hourly(bot)
    next_run(bot, use("session_status"), "Cheap.")
    assert re.search(r"Cost in \w+: \$0\.0*[1-9]", bot.model.requests[-1].results[0])
