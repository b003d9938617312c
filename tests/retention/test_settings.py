"""Setting the periods: in the chat, in the home folder, and by a restore."""

import json

import pytest
from click.testing import CliRunner

from dormouse_cli.main import main
from tests.support.home import Home
from tests.support.retention import DAY, keep, places_of, prune

HISTORY = "History (messages and tool calls): "


@pytest.fixture
def home(bot, tmp_path):
    return Home(tmp_path, str(bot.stack.server.port))


def history_period(bot):
    return bot.chat("/retention")[0].partition(HISTORY)[2].partition("\n")[0]


def test_a_shorter_period_waits_for_a_tap_and_a_longer_one_does_not(bot):
    bot.chat("zebra77", "Hello.")
    bot.skip(40 * DAY)
    [shown] = bot.chat("/retention history 30 days")
    assert "This would go now, from 1 chat:\n• 2 messages" in shown
    bot.press("Cancel")
    prune(bot)
    assert history_period(bot) == "for ever"
    keep(bot, "history 30 days")
    assert history_period(bot) == "for 30 days"
    assert "history for 30 days" in bot.tool("gateway", action="settings").text
    assert bot.chat("/retention history 1 year") == ["I keep history for 365 days."]
    prune(bot)
    assert "messages" in places_of(bot, "zebra77")


def test_an_old_button_shows_what_would_go_by_now_and_typing_does_not_confirm(bot):
    bot.chat("/retention history 30")
    bot.skip(2 * 3600)
    assert bot.press("Yes, delete")[0].startswith("Keep history for 30 days?")
    bot.chat("/retention confirm 99999999999 history 30")
    assert history_period(bot) == "for ever"


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("history 0", "A period is 1 to 36,500 days"),
        ("history 101 years", "A period is 1 to 36,500 days"),
        *((f"history {each}", "Give a period such as") for each in ("-3", "1.5 years", "30s", "6m", "never", "9" * 99)),
        *((each, "sets a period") for each in ("history", "memory 3", "delete me", "chats 0")),
    ],
)
def test_a_wrong_period_is_refused(bot, argument, words):
    assert words in bot.chat(f"/retention {argument}")[0]
    assert not [item for item in bot.items("config") if item["id"] == "retention"]


def test_a_member_sees_the_periods_and_cannot_change_them(bot):
    bot.configure("access", policy="open")
    keep(bot, "history 2 weeks")
    bo = bot.person(77, "Bo")
    bo.open_chat()
    assert f"{HISTORY}for 14 days" in bot.chat("/retention", by=bo)[0]
    for argument in ("history 1", "chats", "delete 1001"):
        assert bot.chat(f"/retention {argument}", by=bo) == ["Only my owner can do that."]


def test_a_push_that_deletes_says_what_and_needs_a_yes(bot, home):
    bot.chat("zebra77", "Hello.")
    bot.skip(40 * DAY)
    assert home.write({"retention.json": {"history_days": 90}}).push() == "Added retention.json"
    home.write({"retention.json": {"history_days": 30, "byproducts_days": "forever"}})
    assert "That deletes for good:\n• 2 messages" in home.push("--dry-run")
    assert "Nothing was changed" in home.push(status=1)
    assert history_period(bot) == "for 90 days"
    assert "Changed retention.json" in home.push("--yes")
    prune(bot)
    assert places_of(bot, "zebra77") == []
    keep(bot, "attachments 1 year")
    home.pull()
    pulled = json.loads(home.files()["retention.json"])
    assert pulled == {"history_days": 30, "attachments_days": 365, "byproducts_days": "forever"}


@pytest.mark.parametrize("given", [{"history_days": each} for each in (0, True, "30", 1.5)] + [{"history": 3}])
def test_a_wrong_file_is_refused(bot, home, given):
    assert "retention.json: " in home.write({"retention.json": given}).push(status=1)


def test_a_restored_backup_is_left_whole_for_a_day_and_says_so(bot, tmp_path):
    def run(*arguments):
        done = CliRunner().invoke(main, [*arguments, str(tmp_path / "b.zip"), "--port", str(bot.stack.server.port)])
        assert done.exit_code == 0, done.output
        return done.output

    bot.chat("zebra77", "Hello.")
    keep(bot, "history 30")
    prune(bot)
    run("backup")
    prune(bot, after_days=100)
    assert "keep history for 30 days. What is older is deleted in a day" in run("restore", "--yes")
    prune(bot)
    assert places_of(bot, "zebra77") == ["journal", "messages"]
    prune(bot, after_days=1)
    assert places_of(bot, "zebra77") == []
