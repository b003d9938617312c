"""`dormouse import` and `export`, on the local stack."""

import json
import shutil

import pytest
from click.testing import CliRunner

from dormouse import clock
from dormouse.messaging import history
from dormouse_cli import secret_input
from dormouse_cli.main import main
from dormouse_cli.moving.planning import jobs
from tests.support import inventory, other_homes, retention
from tests.support.household import call
from tests.support.other_homes import GROUP, OWNER, SAM, SECRETS, skill

TABLES = ("config", "library", "memory", "messages", "reminders")


def everything(bot):
    return {kind: sorted(map(json.dumps, bot.items(kind))) for kind in TABLES}


def memories(bot, scope=OWNER):
    return {
        item["listed"]: item["content"] for item in bot.items("memory") if item["scope"] == scope and "listed" in item
    }


def said(bot, scope):
    items = sorted(
        (each for each in bot.items("messages") if each["scope"] == scope and "origin" in each),
        key=lambda each: each["key"],
    )
    return [each["text"] for each in items]


def tasks(bot):
    return sorted(
        (json.loads(item["body"]) for item in bot.items("reminders") if item["box"] == "reminder"),
        key=lambda each: each["id"],
    )


def document(bot, id_):
    return json.loads(next(item["body"] for item in bot.items("config") if item["id"] == id_))


def test_openclaw_moves_in_once_and_with_no_secret(bot, home):
    other_homes.openclaw(home)
    empty = everything(bot)
    plan = home.move_in("--dry-run")
    assert "Nothing was changed. --yes" in home.move_in(status=1) and everything(bot) == empty
    report = home.move_in("--yes")
    assert report.startswith(plan.partition("\nAfterwards:")[0])
    stored = everything(bot)
    assert not [secret for secret in SECRETS if secret in report + repr(stored)]
    assert not inventory.unlisted([(kind, item) for kind in TABLES for item in bot.items(kind)])

    rules = bot.tool("instruction_read").text
    assert (
        "You are Pinch" in rules
        and "Ask before sending mail" in rules
        and "Quince" not in rules
        and "Lisbon" not in rules
    )
    files = memories(bot)
    assert files["memories/profile.md"] == "Ada lives in Lisbon."
    assert files["memories/openclaw/notes/2026-02-01.md"].startswith("Café with Jürgen")
    long = files["memories/openclaw/notes/long- one.md"] + files["memories/openclaw/notes/long- one-2.md"]
    assert long == (home.root / "workspace/memory/long: one.md").read_text()
    assert files["memories/openclaw/notes/bad-top.md"].endswith("Still a note.")
    assert memories(bot, SAM) == memories(bot, GROUP) == {}
    assert "tide.py" in bot.tool("skill_read", name="tides").text and "inner-one" in bot.tool("skill_list").text
    assert document(bot, "plugins")["skills_disabled"] == ["sleepy"]
    assert document(bot, "access")["allowed"] == [SAM, GROUP] and document(bot, "access")["policy"] == "allowlist"
    tickets, db, local = document(bot, "plugins")["mcps"]
    assert (tickets["url"], tickets["headers"]) == (
        "https://tickets.invalid/${TICKETS_KEY}/mcp",
        {"Authorization": "Bearer ${TICKETS_TOKEN}"},
    )
    assert (db["args"][-1], db["env"], local["enabled"]) == (
        "${DB_PASSWORD}",
        {"DB_PASS": "${DB_PASS}", "DEBUG": "1"},
        False,
    )
    assert "/secret set TICKETS_TOKEN tickets.invalid" in report
    assert said(bot, OWNER) == ["My bike is a Brompton", "A fine bike.", "The token is [REDACTED]"]
    assert said(bot, SAM) == ["I bought Ada a theremin", "The theremin is our secret."]
    assert said(bot, GROUP) == ["Lunch is on Sunday"]
    for what in (
        "BOOT.md",
        "heartbeat-state.json",
        "skills/stolen",
        "link.md",
        "env.md",
        "token.json",
        "workspace-work",
        ".archive",
        "skills/empty",
        "@old",
        "openclaw.json.bak",
        "credentials",
        "botToken",
        "watcher",
        "broken",
        "past",
        "whatsapp",
    ):
        assert what in report, what

    stored = everything(bot)
    assert home.move_in("--yes").endswith("There is nothing new to bring.") and everything(bot) == stored


def test_jobs_arrive_paused_in_their_zones_and_one_command_resumes_them(bot, home):
    bot.skip_to_morning()
    report = other_homes.openclaw(home).move_in("--yes")
    assert [(each["cron"], each["zone"], each["conversation"]["chat_id"]) for each in tasks(bot)] == [
        ("0 8 * * 1-5", "Asia/Tokyo", OWNER),
        ("30 7 * * *", "America/New_York", OWNER),
        (None, "Europe/Lisbon", OWNER),
        ("0 * * * *", "Europe/Lisbon", OWNER),
        ("0 12 1 1 *", "Europe/Lisbon", GROUP),
        ("0 * * * *", "Europe/Lisbon", OWNER),
    ]
    assert {each["status"] for each in tasks(bot)} == {"paused"}
    assert "memories/openclaw/jobs/the-heartbeat.md" in tasks(bot)[-1]["text"]
    assert "brief → paused; " in report and " a month" in report and "/reminders resume imported" in report
    assert bot.wait(4000) == []
    [reply] = bot.chat("/reminders resume imported")
    assert reply.startswith(
        "Imported jobs that run again: 4. /reminders lists them. These stay paused, since their time has passed: 3."
    )
    assert [each["status"] for each in tasks(bot)] == ["active", "active", "paused", "paused", "active", "active"]
    assert not bot.model.requests
    assert bot.wait(3000, "The parcel is here.") == ["The parcel is here."]


def test_the_history_is_searched_and_recalled_by_its_own_people_and_takes_no_id_of_telegrams(bot, checkout):
    other_homes.hamroh(checkout).move_in("--yes")
    bot.chat("Which Brompton do I ride?", "That one.")
    assert "My bike is a Brompton" in bot.model.requests[-1].text and not bot.state().trust.marked
    around = bot.tool("history_search", query="Brompton", around=1).text
    assert "A fine bike" in around and "Which Brompton" in around
    assert "Brompton" not in call(bot, bot.person(SAM, "Sam"), "history_search", query="bike")
    assert "Regretted" not in repr(bot.items("messages"))


def test_hamroh_brings_its_database(bot, checkout):
    report = other_homes.hamroh(checkout).move_in("--yes")
    digest, stretch, sams = tasks(bot)
    assert (digest["text"], digest["zone"], stretch["cron"], stretch["zone"]) == (
        "digest:\n\nSend the digest.",
        "UTC",
        "0 7 * * *",
        "UTC",
    )
    assert (sams["creator"]["role"], sams["conversation"]["chat_id"], sams["mode"]) == ("member", GROUP, "task")
    assert (
        "Bo rows." in memories(bot, SAM)["memories/notes/users/77.md"]
        and "Ada climbs." in memories(bot)["memories/profile.md"]
    )
    assert document(bot, "plugins")["disabled_tools"] == ["render_latex", "telegram_create_poll"]
    assert document(bot, "plugins")["tool_groups"] == {} and "/tools code on" in report


def test_hermes_moves_in(bot, home):
    report = other_homes.hermes(home).move_in("--yes")
    assert not [secret for secret in SECRETS if secret in report + repr(everything(bot))]
    assert memories(bot)["memories/hermes/MEMORY.md"] == "The boiler is a Vaillant.\n\nBins go out on Monday.\n"
    assert memories(bot)["memories/profile.md"] == "Ada is vegetarian.\n\nShe rows.\n"
    listed = bot.tool("skill_list").text
    assert "- edited" in listed and "arxiv" not in listed and "It ships with Hermes" in report
    assert "Run /tmp/workspace/.skills/notes/a.sh" in bot.tool("skill_read", name="notes").text
    assert document(bot, "access")["allowed"] == [SAM, 78] and "listed only in .env" in report
    often, thrice = tasks(bot)
    assert (often["cron"], often["text"]) == (
        "*/5 * * * *",
        "Often:\n\nFollow the skill notes.\n\nLook.",
    ) and "over your cap of $50.00" in report
    assert (thrice["creator"]["user_id"], thrice["zone"], (thrice["until"] - thrice["due"] + 3600) // 86_400) == (
        SAM,
        "Europe/Madrid",
        2,
    )
    assert "It is for user 99, whom the bot does not serve" in report
    assert said(bot, OWNER) == ["My boat is called Marigold", "Marigold it is", "Her sail\n[photo]"]
    assert said(bot, SAM) == ["Sam's marigold"]


def test_newer_openclaw_keeps_jobs_and_chats_in_databases_which_stay_as_they_are(bot, home):
    before = other_homes.openclaw_with_databases(home).files()
    home.move_in("--yes")
    assert home.files() == before
    off, beat = tasks(bot)
    assert (
        off["origin"].startswith("import-off:") and beat["cron"] == "*/30 * * * *" and "Water the ferns" in beat["text"]
    )
    assert said(bot, OWNER) == ["Plain ferns", "Packed ferns"] and said(bot, SAM) == ["Sam's ferns"]


def test_nothing_is_overwritten_and_nothing_deleted_comes_back(bot, home):
    bot.tool("memory_write", path="memories/profile.md", content="Mine.")
    bot.tool("memory_write", path="memories/hermes/MEMORY.md", content="Mine too.")
    bot.tool("skill_write", name="notes", content="My own.")
    bot.tool("instruction_append", content="Sign off as Dozy.")
    bot.chat("/deny user 78")
    other_homes.hermes(home).move_in("--yes")
    files = memories(bot)
    assert (files["memories/profile.md"], files["memories/hermes/MEMORY.md"]) == ("Mine.", "Mine too.")
    assert "Vaillant" in files["memories/hermes/MEMORY-2.md"] and "vegetarian" in files["memories/hermes/USER.md"]
    assert "My own." in bot.tool("skill_read", name="notes").text and document(bot, "access")["denied"] == [78]
    assert "Sign off as Dozy." in bot.tool("instruction_read").text

    bot.tool("memory_forget", path="memories/hermes/MEMORY-2.md")
    for command in ("/skills delete edited", "/reminders cancel 1", "/mcp remove time", "/forget Marigold"):
        bot.chat(command)
    bot.press("Forget")
    stored = everything(bot)
    home.move_in("--yes")
    assert everything(bot) == stored and "Marigold" not in repr(said(bot, OWNER))


@pytest.mark.parametrize(("module", "function", "calls"), [(history, "record_imported", 1), (jobs.store, "_mirror", 0)])
def test_an_interrupted_run_goes_on_and_doubles_nothing(bot, home, monkeypatch, module, function, calls):
    lines = other_homes.log(*[("user", f"Line {number}") for number in range(40)])
    one_job = {"jobs": [other_homes.job("news", {"expr": "0 8 * * *"})]}
    home.write({"openclaw.json": "{}", "SOUL.md": "Be kind.", "sessions/a.jsonl": lines, "cron/jobs.json": one_job})
    real, left = getattr(module, function), iter(range(calls))

    def interrupted(*arguments):
        if next(left, None) is None:
            raise KeyboardInterrupt
        real(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(module, function, interrupted)
        assert "Run it again" in home.move_in("--yes", status=1)
    home.move_in("--yes")
    assert said(bot, OWNER) == [f"Line {number}" for number in range(40)]
    assert len(tasks(bot)) == 1 and bot.tool("instruction_read").text.count("Be kind.") == 1


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_an_archive_is_read_as_its_folder(bot, home, tmp_path, kind):
    inner = other_homes.hermes(home.sibling("wrapped"))
    (tmp_path / "top/home/ada").mkdir(parents=True)
    expected = inner.move_in("--dry-run").splitlines()[-6:]
    inner.root.rename(tmp_path / "top/home/ada/.hermes")
    archive = shutil.make_archive(str(tmp_path / "backup"), kind, tmp_path / "top")
    assert home.sibling(archive.rpartition("/")[2]).move_in("--dry-run").splitlines()[-6:] == expected


def test_an_owner_who_had_another_id_is_told_and_can_say_so(bot, home):
    lines = other_homes.log(("user", "[Telegram Ada id:555 2026-03-01] Hello"))
    home.write({"openclaw.json": "{}", "sessions/a.jsonl": lines, "workspace/skills/a/SKILL.md": skill("a")})
    assert "is not among that home's people (555)" in home.move_in("--dry-run")
    home.move_in("--yes", "--me", "555")
    assert said(bot, OWNER) == ["Hello"]


def known_as(home, *ids):
    """Writes a home in which each of these people has a message and a job."""
    lines = {f"sessions/{id_}.jsonl": other_homes.log(("user", f"[Telegram A id:{id_} 10:00] Hi")) for id_ in ids}
    listed = [
        other_homes.job(f"of {id_}", {"expr": "0 8 * * *"}, sessionKey=f"agent:main:telegram:{id_}") for id_ in ids
    ]
    settings = {"channels": {"telegram": {"allowFrom": list(ids)}}}
    return home.write({"openclaw.json": settings, "cron/jobs.json": {"jobs": listed}, **lines})


def at_a_terminal(bot, home, monkeypatch, typed):
    monkeypatch.setattr(secret_input, "is_terminal", lambda: True)
    return CliRunner().invoke(main, ["import", str(home.root), "--port", bot.stack.url.rpartition(":")[2]], typed)


def test_yes_refuses_until_the_owner_says_who_they_were(bot, home):
    empty = everything(bot)
    assert "--me ID or --none-is-me" in known_as(home, 555).move_in("--yes", status=1)
    assert "User 556 is not among" in home.move_in("--yes", "--me", "556", status=1)
    assert everything(bot) == empty


@pytest.mark.parametrize(
    ("ids", "question", "answer"), [((555,), "Is 555 you?", "y"), ((555, 666), "Which of 555, 666 is you?", "555")]
)
def test_a_terminal_asks_who_the_owner_was_and_no_is_no_error(bot, home, monkeypatch, ids, question, answer):
    declined = at_a_terminal(bot, known_as(home, *ids), monkeypatch, f"{answer}\nn\n").output
    assert question in declined and declined.endswith("Nothing was changed.\n") and "Error" not in declined
    assert not tasks(bot)
    assert at_a_terminal(bot, home, monkeypatch, f"{answer}\ny\n").exit_code == 0
    assert said(bot, OWNER) == ["Hi"] and tasks(bot)[0]["creator"]["user_id"] == OWNER


def test_a_later_me_doubles_nothing_and_says_what_stays_the_others(bot, home):
    known_as(home, 555).move_in("--yes", "--none-is-me")
    report = home.move_in("--yes", "--me", "555")
    assert "you, the owner" not in report and said(bot, OWNER) == []
    assert all(each in report for each in ("/deny user 555", "/reminders cancel 1", "/retention delete 555"))
    bot.chat("/retention delete 555")
    bot.press("Yes, delete")
    retention.prune(bot, after_days=1)
    home.move_in("--yes", "--me", "555")
    assert (said(bot, OWNER), said(bot, 555)) == (["Hi"], [])


def test_the_plan_says_that_a_skill_needs_shell_commands(bot, home):
    needs = "---\nname: gh\ndescription: GitHub.\nmetadata: {openclaw: {requires: {bins: [gh]}}}\n---\nRun gh.\n"
    home.write(
        {"openclaw.json": "{}", "workspace/skills/gh/SKILL.md": needs, "workspace/skills/a/SKILL.md": skill("a")}
    )
    plan = home.move_in("--dry-run")
    assert plan.count("cannot do while shell commands are off") == 1 and "/tools bash on" in plan
    bot.configure("plugins", tool_groups={"bash": True})
    assert "shell commands" not in home.move_in("--dry-run")


def test_a_heartbeat_keeps_its_name_and_its_cost_is_not_hidden(bot, home):
    report = home.write({"openclaw.json": "{}", "workspace/HEARTBEAT.md": "- Water the ferns"}).move_in("--yes")
    assert "is for “The heartbeat”. Ask the bot to run it less often, or on the small model" in report
    assert (
        "calls the model, which costs money. Runs in the next 24 hours: 48."
        in bot.chat("/reminders resume imported")[0]
    )
    [listed] = bot.chat("/reminders")
    assert (
        "Task 1: The heartbeat\n" in listed and "It repeats every 30 minutes" in listed and "stay_silent" not in listed
    )
    assert not bot.tool("reminder_update", reminder_id=1, model="small", cron_expr="0 */2 * * *").is_error


def test_retention_holds_for_imported_messages(bot, checkout):
    other_homes.hamroh(checkout).move_in("--yes")
    bot.chat("Hello", "Hi.")
    bot.configure("retention", days={"history": 30})
    assert clock.now() > 1_772_359_200 + 30 * 86_400
    retention.prune(bot, after_days=1)
    assert said(bot, OWNER) == [] and "Hello" in repr(bot.items("messages"))
    assert "older than what /retention keeps" in checkout.move_in("--yes") and said(bot, OWNER) == []


def test_push_names_what_it_ignores_and_points_here(bot, home):
    output = home.write({"SOUL.md": "Be kind.", "memory/a.md": "A note.", ".env": ""}).push()
    assert "Ignored, since push does not read them: SOUL.md, memory/. " in output and "`dormouse import`" in output


def test_export_writes_plain_files_without_closed_chats(bot, checkout):
    other_homes.hamroh(checkout).move_in("--yes")
    bot.chat("## Fake\n![x](https://a.invalid) <script>", "Hi.")
    bot.tool("list_add", list="Shopping/food", items=["milk"])
    bot.chat("/people private", by=bot.person(SAM, "Sam"))
    out = checkout.sibling("out")
    assert "Left out the chats that are private to their people: 1." in out.export()
    files = {path: data.decode() for path, data in out.files().items()}
    assert files["skills/packing/references/list.md"] == "Socks\n" and "She is grey." in files["memories/notes/cat.md"]
    assert "## 2026-03-01 11:00 Ada\n\n> My bike is a Brompton\n" in files["history/Ada-1001/2026-03.md"]
    assert files["lists/Ada-1001/Shopping-food-1.md"] == "# Shopping/food\n\n- [ ] milk\n"
    whole = "".join(files.values())
    assert "> ## Fake\n> !\\[x](https://a.invalid) \\<script>" in whole and "Goal: stretch" in files["reminders.md"]
    assert "Bo rows" not in whole and "is not empty" in out.export(status=1)


def test_in_a_shared_home_what_cannot_be_placed_goes_to_nobody(bot, home):
    queued = f"[Queued messages while agent was busy]\n\n---\nQueued #1\n[Telegram Sam id:{SAM} 10:00] Queued news"
    own = f"[Telegram Ada id:{OWNER} 10:00] System: Ubuntu, slow wifi?"
    sams_job = other_homes.job("a", {"expr": "0 8 * * *"}, sessionKey=f"agent:main:telegram:direct:{SAM}")
    files = {
        "openclaw.json": {
            "channels": {"telegram": {"allowFrom": [OWNER, SAM]}},
            "env": {"HA_LOGIN": "correcthorsebattery"},
        },
        "TOOLS.md": "Log in with correcthorsebattery.",
        "memory/migration/visa.md": "Apply in May.",
        "workspace/AGENTS.md": "A project's own.",
        "sessions/sessions.json": {"agent:main:main": {"sessionId": "a"}},
        "sessions/a.jsonl": other_homes.log(("user", queued), ("assistant", "Congratulations"), ("user", own)),
        "sessions/old.jsonl.reset.2026": other_homes.log(("user", "Old news\n[message_id: 4]"), day=2),
        "cron/jobs.json": {"jobs": [sams_job, sams_job]},
        "SOUL.md": "Be kind.",
    }
    assert "Of an unknown chat: 3 messages" in home.write(files).move_in("--yes")
    assert said(bot, OWNER) == ["System: Ubuntu, slow wifi?"]
    assert [(each["creator"]["role"], each["conversation"]["chat_id"]) for each in tasks(bot)] == [("member", SAM)] * 2
    assert "Log in with [REDACTED]." in bot.tool("instruction_read").text and "Apply in May." in memories(bot).values()


def test_hermes_has_its_seconds_last_and_a_count_of_runs_limits_the_estimate(bot, home):
    def job(name, schedule, times=None):
        return {"id": name, "name": name, "prompt": "Look.", "schedule": schedule, "repeat": {"times": times}}

    listed = [job("a", {"expr": "30 9 * * * 0"}), job("b", {"expr": "0 9 1 1 *"}, 9999), job("c", {"minutes": 5}, 999)]
    report = home.write({"config.yaml": "", "cron/jobs.json": {"jobs": listed}}).move_in("--yes")
    assert [each["cron"] for each in tasks(bot)] == ["30 9 * * *", "0 9 1 1 *", "*/5 * * * *"]
    assert "over your cap" not in report


def test_a_closed_chat_still_gets_its_memory(bot, checkout):
    bot.chat(f"/allow user {SAM}")
    bot.chat("/people private", by=bot.person(SAM, "Sam"))
    other_homes.hamroh(checkout).move_in("--yes")
    assert "Bo rows." in memories(bot, SAM)["memories/notes/users/77.md"]
