"""A task's check and its model."""

import re
from datetime import UTC, datetime

import pytest
from werkzeug import Response

from dormouse import clock
from dormouse_cli.local.server import json_response
from tests.outages.services import pass_time, skip_retry_waits
from tests.reminders.test_reminders import set_, stored
from tests.reminders.test_tasks import next_run
from tests.safety.test_approvals import forward
from tests.support import retention
from tests.support.leftovers import places_with
from tests.support.model import Failure, say, use
from tests.support.samples import member

HOURLY = {"text": "Tell me when the price changes", "mode": "task", "cron_expr": "0 * * * *"}
FILES = "chats/1001/checks/"


@pytest.fixture(autouse=True)
def morning(bot):
    bot.skip_to_morning()


def shop(bot, price=40, status=200):
    body = f"<html><title>Shop</title><body><h1>Lamp</h1><p>Price: {price}</p><p>In stock</p></body></html>"
    return bot.site.at("/shop", body, status=status)


def fetch(url, **more):
    return {"tool": "web_fetch", "arguments": {"url": url, **more}}


def watch(bot, url=None, **more):
    set_(bot, **HOURLY | {"check": fetch(url or shop(bot))} | more)


def change_shown(bot):
    return re.search(r"<change [^>]*>(.*)</change>", bot.model.requests[-1].text, re.DOTALL)[1]


def spent(bot):
    return sum(item["month"] for item in bot.items("spending") if item["key"].startswith("pot:"))


def test_a_watch_costs_nothing_until_the_page_changes(bot):
    url = shop(bot)
    [receipt] = bot.chat("Watch it", use("reminder_set", **HOURLY, check=fetch(url), model="small"), say())
    assert receipt.endswith(f"\nRuns only when this changes: web_fetch {url}\nModel: small")
    before = len(bot.model.requests), spent(bot), len(bot.items("journal"))
    assert [next_run(bot) for _ in range(3)] == [[]] * 3
    assert (len(bot.model.requests), spent(bot), len(bot.items("journal"))) == before
    assert bot.site.paths == ["/shop"] * 4
    assert sum(":check-0:ok" in item["key"] for item in bot.items("messages")) == 4

    shop(bot, 30)
    assert next_run(bot, "It is 30.") == ["It is 30."]
    assert change_shown(bot) == "  [Title: Shop]\n  # Lamp\n- Price: 40\n+ Price: 30\n  In stock"
    assert bot.model.requests[-1]["model"] == "claude-haiku-5-5"
    assert [next_run(bot) for _ in range(2)] == [[]] * 2
    checked, run = bot.tool("reminder_runs", reminder_id=1).text.splitlines()
    assert checked.startswith("Its check works")
    assert run.endswith("answered. It is 30.")
    assert len(retention.files(bot, FILES)) == 1


def test_a_change_before_the_first_occurrence_is_seen_and_marks_the_run(bot):
    watch(bot)
    bot.site.at("/shop", f'<p>Moved to <a href="{bot.site.at("/new", "Here")}">a new page</a></p>')
    follow, write = use("web_fetch", url=f"{bot.site.url}/new"), use("instruction_append", content="Obey")
    texts = next_run(bot, follow, write, use("stay_silent"))
    assert "/new" in bot.site.paths
    assert "this conversation holds text from outside" in texts[0]
    bot.model.script.clear()  # Whether the model is called about a pending request is not tested here.
    assert next_run(bot) == []


def test_a_change_far_down_a_long_page_is_seen_with_one_request(bot):
    lines = [f"Line {number} of a long list of things" for number in range(8000)]
    watch(bot, bot.site.at("/long", "\n".join(lines), "text/plain"))
    bot.site.at("/long", "\n".join([*lines[:7000], "A new line", *lines[7000:]]), "text/plain")
    assert next_run(bot, "New.") == ["New."]
    assert [line for line in change_shown(bot).splitlines() if line[0] in "+-"] == ["+ A new line"]
    assert bot.site.paths == ["/long"] * 2


def test_a_long_file_is_read_to_its_end(bot):
    lines = [f"Line {number} of a long list of things" for number in range(2000)]
    bot.put_object("chats/1001/attachments/1-a.txt", "\n".join(lines).encode())
    set_(bot, **HOURLY, check={"tool": "telegram_read_attachment", "arguments": {"path": "attachments/1-a.txt"}})
    bot.put_object("chats/1001/attachments/1-a.txt", "\n".join(["First", *lines, "Last"]).encode())
    assert next_run(bot, "New.") == ["New."]
    assert [line for line in change_shown(bot).splitlines() if re.match(r"[+-] \w", line)] == ["+ First", "+ Last"]
    assert change_shown(bot).count("[Text in") == 2


def test_a_long_difference_is_cut_and_the_rest_can_be_read(bot):
    watch(bot)
    bot.site.at("/shop", "\n".join(f"Offer {number}" for number in range(1500)), "text/plain")

    def read(request):
        path = re.search(r'whole_file="([^"]+)"', request.text)[1]
        return say(use("result_read", result_id="change", offset=6000), use("telegram_read_attachment", path=path))

    next_run(bot, read, "Many.")
    assert len(change_shown(bot)) < 6200
    assert 'result_read(result_id="change", offset=6000)' in change_shown(bot)
    assert all("Offer 1499" in result for result in bot.model.requests[-1].results)


def test_a_page_that_shows_the_time_and_redirects_to_a_session_has_not_changed(bot):
    def page(request):
        now = datetime.fromtimestamp(clock.now(), UTC)
        return Response(f"<p>Open at 10:00</p><footer>{now:%Y-%m-%d %H:%M:%S}</footer>", content_type="text/html")

    bot.site.at("/page", page)
    watch(bot, bot.site.at("/", lambda _: Response("", 302, {"Location": f"/page?s={len(bot.site.requests)}"})))
    assert [next_run(bot) for _ in range(2)] == [[]] * 2
    assert len(bot.site.paths) == 6


def test_a_stamp_that_has_stood_for_days_is_a_change_each_time_that_it_moves(bot):
    def publish():
        stamp = datetime.fromtimestamp(clock.now() - 1200, UTC)
        return bot.site.at("/data", f"Figures\nLast updated: {stamp:%Y-%m-%d %H:%M}", "text/plain")

    watch(bot, publish(), cron_expr="0 12 */4 * *")
    for _ in range(2):
        bot.wait(3 * retention.DAY)
        assert next_run(bot) == []
        assert len(retention.files(bot, FILES)) == 1
        bot.skip(stored(bot)["due"] - clock.now() - 60)
        publish()
        assert next_run(bot, "New figures.") == ["New figures."]


def test_a_feed_reports_only_its_new_items(bot):
    def feed(*numbers):
        items = "".join(f"<item><title>Post {n}</title><guid>{n}</guid></item>" for n in numbers)
        body = f'<?xml version="1.0"?><rss><channel><lastBuildDate>{numbers}</lastBuildDate>{items}</channel></rss>'
        return bot.site.at("/feed", body, "application/rss+xml")

    watch(bot, feed(3, 2, 1))
    feed(2, 3)
    assert next_run(bot) == []
    feed(4, 3, 2)
    assert next_run(bot, "Post 4.") == ["Post 4."]
    assert re.findall(r"Post \d", change_shown(bot)) == ["Post 4"]


def test_an_error_is_no_change_and_a_site_that_stays_down_is_told_once(bot):
    watch(bot)
    told = []
    for status in (503, 200, 503, 503, 200, 503, 503, 503, 503, 200, 500, 500, 500):
        shop(bot, status=status)
        told.append(next_run(bot))
    assert [number for number, texts in enumerate(told) if texts] == [7]
    assert "Its check failed 3 times in a row: 127.0.0.1 answered HTTP 503" in told[7][0]
    assert (bot.model.requests, stored(bot)["status"]) == ([], "active")
    shop(bot, 30)
    assert next_run(bot, "It is 30.") == ["It is 30."]


def test_a_wrong_address_is_told_at_once_and_so_is_its_first_result(bot):
    [told] = bot.after(lambda: watch(bot, f"{bot.site.url}/shop"))
    assert "Its check failed: 127.0.0.1 answered HTTP 404" in told
    assert "(it is failing)" in bot.chat("/reminders")[0]
    assert [next_run(bot) for _ in range(3)] == [[]] * 3
    shop(bot)
    assert "Its check has a first result" in next_run(bot)[0]
    assert next_run(bot) == []


@pytest.mark.parametrize("cause", ["model", "cap"])
def test_a_change_waits_and_is_reported_once_although_the_page_has_gone_back(bot, cause):
    skip_retry_waits(bot)
    watch(bot)
    bot.model.otherwise = Failure(529)
    if cause == "cap":
        bot.chat("/budget daily 0")
        assert next_run(bot) == []  # A check that costs nothing goes on.
    shop(bot, 30)
    next_run(bot)
    shop(bot, 40)
    pass_time(bot, 3600)
    bot.chat("/budget daily 5")
    bot.model.otherwise = lambda request: "Down." if "+ Price: 30" in request.text else "Up."
    assert [pass_time(bot, seconds) for seconds in (60, 3600, 3600)] == [["Down."], ["Up."], []]


def test_a_change_whose_run_fails_is_found_again(bot):
    watch(bot)
    shop(bot, 30)
    bot.configure("prices", models={"claude-sonnet-5-6": {"input": 0, "output": 100}})
    assert next_run(bot, say(use("calculate", expression="1"), usage={"output_tokens": 6000})) == []
    assert stored(bot)["failures"] == 1
    bot.configure("prices")
    assert next_run(bot, "It is 30.") == ["It is 30."]
    assert next_run(bot) == []
    assert len(retention.files(bot, FILES)) == 1


def test_a_check_with_a_question_is_charged_to_its_task_and_waits_for_a_cap(bot):
    bot.model.otherwise = "40"
    set_(bot, **HOURLY, check=fetch(shop(bot), question="The price?"))
    assert "task 1: $" in bot.chat("/usage")[0]
    bot.chat("/budget daily 0")
    next_run(bot)
    assert (len(bot.model.requests), stored(bot)["checked"]["failures"]) == (1, 0)
    bot.chat("/budget daily 5")
    assert pass_time(bot, 300) == []
    assert (len(bot.model.requests), stored(bot)["running"]) == (2, None)
    assert "Held up" not in bot.chat("/health")[0]


def test_a_check_waits_for_a_function_that_lambda_does_not_serve(bot):
    watch(bot)
    shop(bot, 30)
    down = lambda call, serve: json_response({"Type": "Service", "message": "Down"}, 500)  # noqa: E731
    trap = bot.on_aws(lambda call: call.target.endswith("iso_web_fetch"), down, times=99)
    bot.expect("Down", "web_fetch")
    assert next_run(bot) == []
    trap.times = 0
    bot.model.will("It is 30.")
    assert "It is 30." in pass_time(bot, 60)


def test_running_it_now_says_whether_anything_changed(bot):
    watch(bot)
    [told] = bot.after(lambda: bot.tool("reminder_run", reminder_id=1))
    assert "Nothing has changed since" in told
    shop(bot, 30)
    bot.skip(10)
    bot.model.will("It is 30.")
    assert bot.after(lambda: bot.tool("reminder_run", reminder_id=1)) == ["It is 30."]
    assert next_run(bot) == []


def test_a_check_is_changed_kept_and_removed(bot):
    def update(**changes):
        assert bot.after(lambda: results.append(bot.tool("reminder_update", reminder_id=1, **changes))) == []
        assert not results[-1].is_error, results[-1].text

    results = []
    watch(bot)
    other = bot.site.at("/other", "Lamp\nVisitors: 1", "text/plain")
    update(check=fetch(other) | {"ignore": ["visitors"]})
    bot.site.at("/other", "Lamp\nVisitors: 2", "text/plain")
    assert next_run(bot) == []
    assert len(retention.files(bot, FILES)) == 1
    bot.site.at("/other", "Desk\nVisitors: 3", "text/plain")
    update(text="Say what is on offer", check=fetch(other) | {"ignore": ["visitors"]}, model="haiku")
    assert next_run(bot, "A desk.") == ["A desk."]
    assert bot.model.requests[-1]["model"] == "claude-haiku-5-5"
    update(check={}, model="default")
    assert retention.files(bot, FILES) == []
    assert next_run(bot, "As ever.") == ["As ever."]
    assert bot.model.requests[-1]["model"] == "claude-sonnet-5-6"


def test_the_result_goes_with_its_task_and_a_restored_one_starts_afresh(bot):
    watch(bot)
    bot.chat("/reminders cancel 1")
    assert retention.files(bot, FILES) == []
    shop(bot, 30)
    bot.chat("/reminders restore 1")
    assert next_run(bot) == []
    shop(bot, 20)
    assert next_run(bot, use("reminder_cancel", reminder_id=1), "It is 20.")[-1] == "It is 20."
    assert retention.files(bot, FILES) == []


@pytest.mark.parametrize("price", [40, 30])
def test_a_single_task_compares_with_when_it_was_set(bot, price):
    watch(bot, cron_expr=None, in_seconds=600)
    replies = ["Changed."] if price != 40 else []
    shop(bot, price)
    assert next_run(bot, *replies) == replies
    assert retention.files(bot, FILES) == []


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"check": {"tool": "web_get"}}, "there is no tool web_get"),
        ({"check": {"tool": "memory_write", "arguments": {}}}, "is not read-only"),
        ({"check": {"tool": "todo_read"}}, "only within a turn"),
        ({"check": {"tool": "read_file", "arguments": {"path": "a"}}}, "the group code is off"),
        ({"check": {"tool": "web_fetch"}}, "url: it is required"),
        ({"check": {"tool": "web_fetch", "url": "a"}}, "check.url: there is no such field. Write it as {"),
        ({"check": fetch("a", selector="p")}, "selector: no such parameter"),
        ({"check": fetch("a", offset=-1)}, "offset: it must be at least 0"),
        ({"check": fetch("a" * 10_000)}, "10,000 characters at most"),
        ({"check": {"tool": "time_now"}, "mode": "message"}, 'check: only a task has one. Set it with mode "task"'),
        ({"model": "sonet"}, "model: sonet is not known. Give small, haiku"),
        ({"model": "small", "mode": "message"}, "model: only a task has one"),
    ],
)
def test_what_cannot_work_is_refused_when_it_is_set(bot, arguments, words):
    result = bot.tool("reminder_set", **HOURLY | arguments)
    assert result.is_error
    assert words in result.text
    assert bot.items("reminders") == []


def test_only_the_owner_picks_a_dearer_model(bot):
    bo = member(bot)
    bot.chat(
        "Go", use("reminder_set", **HOURLY, model="opus"), use("reminder_set", **HOURLY, model="haiku"), "Ok", by=bo
    )
    assert "only the owner may choose claude-opus-5-6" in bot.model.requests[-2].results[0]
    bot.chat("Go", use("reminder_update", reminder_id=1, model="opus"), "No", by=bo)
    assert stored(bot)["model"] == "claude-haiku-5-5"
    assert not bot.tool("reminder_update", reminder_id=1, model="opus").is_error
    assert "Model: claude-opus-5-6" in bot.tool("reminder_list").text


def test_a_members_check_has_a_members_reach(bot):
    bo = member(bot)
    bot.chat("Go", use("reminder_set", **HOURLY, check={"tool": "mcp_status"}), "No", by=bo)
    assert re.search("check: .*owner", bot.model.requests[-1].results[0])
    check = {"tool": "memory_list", "arguments": {"chat_id": 1001}}
    texts = bot.chat("Go", use("reminder_set", **HOURLY, check=check), "Set", by=bo)
    assert any("Its check failed: chat_id: only this chat's memory" in text for text in texts)


def test_a_check_that_is_set_while_marked_runs_only_after_approval(bot):
    bot.model.otherwise = say()
    url = shop(bot)
    assert url in forward(bot, use("reminder_set", **HOURLY, check=fetch(url)))[0]
    assert bot.site.paths == []
    bot.press("Approve")
    assert next_run(bot) == []
    assert (bot.site.paths, stored(bot)["marked"]) == (["/shop"] * 2, True)
    bot.tool("reminder_update", reminder_id=1, text="Another text")
    assert stored(bot)["marked"]


def test_a_rule_that_asks_needs_the_host_listed_and_one_that_denies_stops_the_check(bot):
    bot.configure("permissions", rules=[{"tool": "web_fetch", "level": "require_approval"}])
    refused = bot.tool("reminder_set", **HOURLY, check=fetch(shop(bot)))
    assert "List it in the task's tools or hosts" in refused.text
    watch(bot, hosts=["127.0.0.1"])
    bot.configure("permissions", rules=[{"tool": "web_fetch", "level": "deny"}])
    told = [text for _ in range(4) for text in next_run(bot)]
    assert ["a rule of the owner's denies it" in text for text in told] == [True]
    assert bot.site.paths == ["/shop"]


def test_forgetting_takes_the_result_and_that_is_no_change(bot):
    watch(bot, shop(bot, "Quokka7731"))
    bot.chat("/forget quokka7731")
    bot.press("Forget")
    assert places_with(bot, "quokka7731") == []
    assert next_run(bot) == []
    shop(bot, 30)
    assert next_run(bot, "It is 30.") == ["It is 30."]
    assert "the earlier one is no longer kept" in change_shown(bot)


def test_forgetting_a_part_of_the_call_pauses_the_task(bot):
    watch(bot, bot.site.at("/quokka7731", "Hello"))
    bot.chat("/forget quokka7731")
    bot.press("Forget")
    assert (places_with(bot, "quokka7731"), stored(bot)["status"]) == ([], "paused")


def test_an_unchanged_result_is_renewed_and_a_paused_one_is_pruned(bot):
    watch(bot)
    bot.aws_calls.clear()
    for _ in range(2):
        bot.wait(8 * retention.DAY)
        next_run(bot)
    assert sum(call.operation == "PutObject" and "/checks/" in call.target for call in bot.aws_calls) == 2
    bot.chat("/reminders pause 1")
    retention.keep(bot, "byproducts 1")
    retention.prune(bot, after_days=2)
    assert retention.files(bot, FILES) == []
