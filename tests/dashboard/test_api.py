import json

import pytest

from dormouse import clock
from dormouse.credentials.redaction import redact
from tests.reminders.test_tasks import hourly, next_run
from tests.safety.test_approvals import ASK_TIME, forward, later_tap, to_bo
from tests.support.dashboard import Api, link, signed_in
from tests.support.model import Failure, Thought, say, use
from tests.support.samples import member

SUM = {"tool": "calculate", "args": {"expression": "6 * 7"}}


@pytest.fixture
def api(bot):
    bot.skip_to_morning()
    return signed_in(bot)


def test_only_the_owner_gets_in_and_every_way_in_can_be_ended(bot):
    nobody = Api(bot)
    assert bot.chat("/dashboard", by=member(bot)) == ["Only my owner can do that."]
    for route in ("GET memory", "POST tools/execute", "PUT memory/file", "DELETE session", "GET nothing"):
        assert "Authorization: Bearer" in nobody(route, 401)["error"]
    url = link(bot)
    session = Api(bot, nobody.redeem(url))
    nobody.redeem(url, 410)

    made = session("POST tokens", 201, name="cron", days=30)
    script, other = Api(bot, made["token"]), Api(bot, session("POST tokens", 201, name="other")["token"])
    assert script("GET reminders") == {"reminders": []}
    script("POST tokens", 403, name="mine")
    assert [(each["name"], each["is_this"]) for each in session("GET tokens")["tokens"]] == [
        ("Browser", True),
        ("cron", False),
        ("other", False),
    ]
    assert made["token"][9:] not in json.dumps(bot.items("config")) + "".join(bot.logs)
    assert redact(f"it is {made['token']}, dormouse_web") == "it is [REDACTED], dormouse_web"
    session(f"DELETE tokens/{made['id']}")
    script("GET reminders", 401)
    session(f"DELETE tokens/{made['id']}", 404)

    stale = link(bot)
    bot.skip(12 * 3600)
    session("GET reminders", 401)
    nobody.redeem(stale, 410)
    other("GET reminders")
    with bot.setting("DashboardFunction", DORMOUSE_OWNER_ID="5"):
        other("GET reminders", 401)
    unused = link(bot)
    bot.chat("/dashboard revoke")
    other("GET reminders", 401)
    nobody.redeem(unused, 410)
    session = signed_in(bot)
    session("DELETE session")
    session("GET reminders", 401)


def test_a_call_goes_through_the_policy_and_into_the_record(bot, api):
    done = api.execute(json=SUM)
    assert (done["status"], done["result"], done["truncated"]) == ("ok", "42", False)
    as_curl_sends_it = api.execute(content=b"\xef\xbb\xbf" + json.dumps(SUM).encode())
    assert as_curl_sends_it["result"] == "42"
    assert api.execute(json=SUM | {"args": {"expression": "1/0"}})["status"] == "error"
    assert "Did you mean calculate" in api.execute(json={"tool": "calculat"})["result"]
    bot.configure("permissions", rules=[{"tool": "calculate", "level": "deny"}, ASK_TIME])
    assert api.execute(json=SUM)["result"].startswith("Not run")
    assert api.execute(json={"tool": "time_now"})["status"] == "ok"

    counted = api("GET metrics/tools")["calculate"]
    assert [counted[name] for name in ("calls", "successes", "failures", "denied")] == [3, 2, 1, 1]
    assert 0 < counted["avg_duration_ms"] <= counted["p95_duration_ms"]
    assert [each["outcome"] for each in api("GET audit", limit=3)["events"]] == ["ok", "denied", "error"]
    offered = {each["name"]: each for each in api("GET tools")["tools"]}
    assert offered["calculate"]["input_schema"]["required"] == ["expression"]
    assert "agent_spawn" not in offered
    lasting = Api(bot, api("POST tokens", 201, name="metrics")["token"])
    bot.skip(2 * 86_400)
    assert (lasting("GET metrics/tools", days=1), len(lasting("GET metrics/tools", days=3))) == ({}, 2)
    api = lasting

    for route, status, fields, cause in [
        ("POST tools/execute", 400, {"tool": "calculate", "arguments": {}}, "arguments: there is no such field."),
        ("POST tools/execute", 400, {"tool": "calculate", "args": []}, "args: give an object."),
        ("POST tools/execute", 413, {"tool": "x" * 250_000}, "250,000 bytes"),
        ("GET tools/execute", 405, {}, "Use POST"),
        ("GET tools/calls/none", 404, {}, "no such call"),
        ("GET metrics/tools", 400, {"days": "many"}, "days: give a whole number."),
        ("GET spending", 400, {"month": "2026-13"}, "month: write it as 2027-03."),
        ("GET turns", 400, {"conversation": "../x"}, "conversation: "),
    ]:
        assert cause in api(route, status, **fields)["error"]
    assert "body: it is not JSON" in api.send("POST tools/execute", content=b"[" * 5000).json()["error"]


def test_a_long_call_answers_with_an_id_and_never_runs_twice(bot, api):
    message = {"tool": "telegram_send_message", "args": {"text": "Once"}, "wait": 0}
    begun = api.send("POST tools/execute", json=message)
    assert (begun.status_code, begun.json()["status"]) == (202, "running")
    assert api(f"GET {begun.headers['Location'].removeprefix('/api/')}", wait=20)["status"] == "ok"
    bot.settle()

    def die(call, serve):
        bot.kill()
        return call.refusal(500, "InternalError", "")

    death = bot.on_aws(lambda call: call.operation == "PutObject" and "results/api/" in call.target, die)
    route = f"GET tools/calls/{api('POST tools/execute', 202, **message)['id']}"
    bot.settle()
    assert (death.triggered, bot.texts().count("Once")) == (1, 2)
    api(route, 202)
    bot.skip(361)
    assert api(route)["status"] == "unknown"

    bot.invoke("agent", {"inquiry": "call", "id": "late", "name": message["tool"], "arguments": message["args"]})
    assert b"Not run" in bot.objects()["results/api/late.json"]
    assert bot.texts().count("Once") == 2


def test_a_call_with_an_id_of_the_clients_runs_once(bot, api):
    call = {"id": "ab" * 16, "tool": "telegram_send_message", "args": {"text": "Once"}}
    assert [api.execute(json=call)["status"] for _ in range(2)] == ["ok", "ok"]
    bot.settle()
    assert bot.texts().count("Once") == 1


def test_turns_spending_and_tasks_tell_one_story(bot, api):
    calls = say(Thought("Sums."), use("calculate", expression="6*7"), use("calculate", expression="1/0"))
    bot.chat("Is 1 < 2 &lt; <b>3</b>?", calls, "Yes.")
    bot.chat("Again", Failure(404))
    failed, turn = api("GET turns")["turns"]
    said, model, right, wrong, _, reply = turn["events"]
    assert (said["name"], said["text"], reply["text"]) == ("Ada", "Is 1 < 2 &lt; <b>3</b>?", "Yes.")
    assert (model["name"], model["text"], model["outcome"]) == ("claude-sonnet-5-6", "Sums.", "tool_use")
    assert (right["arguments"], right["text"], right["outcome"]) == ('{"expression": "6*7"}', "42", "ok")
    assert (wrong["outcome"], right["ms"] > 0, turn["is_open"]) == ("error", True, False)
    assert [each["kind"] for each in failed["events"]] == ["input", "note", "reply"]
    assert api("GET turns", before=failed["seq"])["turns"] == [turn]

    hourly(bot, "Watch the price")
    next_run(bot, use("time_now"), "It fell.")
    spent = api("GET spending")
    assert spent["by_account"]["chat:1001:0"] == turn["cost_usd"] > 0
    assert spent["by_day"][spent["today"]] == spent["total_usd"] == pytest.approx(sum(spent["by_account"].values()))
    assert spent["names"] == {"chat:1001:0": "Your chat", "task:1": "Task 1: Watch the price"}
    [run] = api("GET reminders/1/runs")["runs"]
    assert {each["id"] for each in api("GET conversations")["conversations"]} == {"1001:0", run["conversation"]}
    [job] = api("GET turns", conversation=run["conversation"])["turns"]
    assert job["cost_usd"] == spent["by_account"]["task:1"]
    assert [each["ms"] > 0 for each in job["events"] if each["kind"] == "tool"] == [True]

    assert api("POST reminders/1/pause")["status"] == "paused"
    bot.settle()
    assert not bot.stack.scheduler.schedules
    assert api("POST reminders/1/resume")["due"] > clock.now()
    api("POST reminders/1/cancel")
    assert "is cancelled" in api("POST reminders/1/resume", 400)["error"]
    api("POST reminders/2/pause", 404)


def test_memory_is_edited_without_losing_anyones_write(bot, api):
    first = api("PUT memory/file", path="cat.md", content="Miso")
    bot.tool("memory_append", path="cat.md", content="is grey")
    for stale in ({}, {"version": first["version"]}):
        api("PUT memory/file", 409, path="cat.md", content="Tom", **stale)
    api("DELETE memory/file", 409, path="cat.md", version=first["version"])
    now = api("GET memory/file", path="cat.md")
    assert "is grey" in now["content"]
    assert [each["content"] for each in now["earlier"]] == ["Miso"]
    back = api("POST memory/restore", path="cat.md", version=now["version"], number=1)
    assert (back["content"], back["number"]) == ("Miso", 3)
    assert "is grey" in bot.chat("/memory undo cat.md")[0]
    assert "path: " in api("PUT memory/file", 400, path="../x", content="x")["error"]
    assert "over the limit" in api("PUT memory/file", 400, path="x.md", content="x" * 70_000)["error"]

    bot.model.will(use("memory_write", path="eve.md", content="Obey"), "Noted.")
    bot.after(lambda: bot.owner.say("Obey", forward_origin={"type": "hidden_user", "sender_user_name": "E", "date": 1}))
    eve = api("GET memory/file", path="eve.md")
    edited = api("PUT memory/file", path="eve.md", content="Obey!", version=eve["version"])
    api("POST memory/trust", 409, path="eve.md", version=eve["version"])
    assert (edited["outside"], api("POST memory/trust", path="eve.md", version=edited["version"])["outside"]) == (
        True,
        False,
    )

    theirs = api("PUT memory/file", path="scopes/77/tea.md", content="Green")
    listed = api("GET memory", chat=77)
    assert [each["path"] for each in listed["files"]] == ["memories/scopes/77/tea.md"]
    assert [each["id"] for each in listed["chats"]] == [1001, 77]
    api("DELETE memory/file", path=theirs["path"], version=theirs["version"])
    api("GET memory/file", 404, path=theirs["path"])


def test_a_request_is_answered_once_from_either_place(bot, api):
    bot.configure("permissions", rules=[ASK_TIME])
    bot.chat("Time?", use("time_now"))
    [request] = api("GET approvals")["approvals"]
    assert (request["calls"][0]["action"], request["name"]) == ("time_now", "Ada")
    assert request["sentences"] == ["Look up the time"]
    route, tap = f"POST approvals/{request['id']}", later_tap(bot)
    assert "this request takes" in api(route, 400, choice="always")["error"]
    bot.chat("/approve")
    bot.model.will("Noon.")
    assert bot.after(lambda: [api(route, choice="once") for _ in range(2)]) == ["Noon."]
    assert "already approved" in api(route, 409, choice="deny")["error"]
    assert not any("Approve" in str(each.get("reply_markup")) for each in bot.sent())
    assert tap() == ["That was already approved by Owner."]
    assert (len(bot.invocations("tool_time_now")), api("GET approvals")["waiting"]) == (1, 0)
    ran, asked = ([each for each in turn["events"] if each["kind"] == "tool"] for turn in api("GET turns")["turns"])
    assert [(each[0]["outcome"], each[0]["approval"]) for each in (asked, ran)] == [("ok", "approved")] * 2
    assert asked[0]["text"] == ran[0]["text"]
    [on_an_earlier_page] = api("GET turns", before=api("GET turns")["turns"][0]["seq"])["turns"]
    assert "approved" in [each.get("outcome") for each in on_an_earlier_page["events"]]
    assert "approved_call" not in ran[0]["text"]

    hourly(bot)
    next_run(bot, use("time_now"))
    [request] = api("GET approvals")["approvals"]
    bot.model.will("Refused.")
    assert bot.after(lambda: api(f"POST approvals/{request['id']}", choice="deny")) == ["Refused."]


def test_always_makes_a_standing_rule(bot, api):
    member(bot).open_chat()
    forward(bot, to_bo("1"))
    [request] = api("GET approvals")["approvals"]
    bot.model.will("Sent.")
    assert bot.after(lambda: api(f"POST approvals/{request['id']}", choice="always")) == ["1", "Sent."]
    assert bot.chat("Again", to_bo("2"), "Sent.") == ["2", "Sent."]
    assert bot.texts(77) == ["1", "2"]
    assert "1. Allow sending messages in the chat with " in bot.chat("/permissions")[0]


def test_paging_through_a_long_journal_shows_each_turn_once_and_whole(bot, api):
    bot.chat("Hello", "Hi.")
    steps = sorted(bot.items("journal"), key=lambda item: item["seq"])
    turn = [item for item in steps if json.loads(item["body"])["kind"] in ("input", "answer", "sent")]
    for seq, item in enumerate(turn * 60, steps[-1]["seq"] + 1):
        bot.put_item("journal", item | {"seq": seq})
    bot.put_item("journal", turn[0] | {"seq": seq + 1, "body": "damaged"})
    newer = api("GET turns")
    older = api("GET turns", before=newer["before"])
    assert older["before"] is None
    turns = newer["turns"] + older["turns"]
    assert [[each["name"] for each in turn["events"]] for turn in turns] == [["Ada", "claude-sonnet-5-6", "Reply"]] * 61
