"""Time zones as people type them, and times that name no zone."""

import json
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import click
import pytest

from dormouse import clock
from dormouse.formats import places, time_zones, zone_names
from dormouse.formats.time_zones import UnknownZoneError, choices, find_zone
from dormouse_cli.local import options
from tests.support.model import say, use
from tests.support.samples import member

TYPED = {
    "America/New_York": "EST; edt; Eastern Standard Time; (UTC-05:00) Eastern Time (US & Canada); NYC; Boston; "
    "Portland, Maine; Washington, D.C.; Berlin, NH; america/new york",
    "America/Chicago": "Central time; Paris, Texas; Texas; Smallville, Kansas",
    "America/Denver": "MST",
    "America/Phoenix": "Arizona",
    "America/Los_Angeles": "PST; Pacific time; San Francisco; SF; Portland OR; San Jose, CA, USA",
    "America/Toronto": "London, Ontario; London ON",
    "America/Sao_Paulo": "São Paulo; Sao Paulo; Rio",
    "Europe/London": "BST; London; UK; Scotland; GMT Standard Time",
    "Europe/Berlin": "CET; München; Muenchen; Deutschland; Bavaria; I'm in Berlin; Germany, Berlin",
    "Europe/Paris": "Paris",
    "Europe/Madrid": "España; Barcelona",
    "Europe/Moscow": "Москва; St. Petersburg",
    "Europe/Kyiv": "Kiev; Київ",
    "Africa/Cairo": "القاهرة",
    "Asia/Kolkata": "Mumbai; Bombay; Delhi; दिल्ली; India Standard Time; Asia/Mumbai; +05:30; UTC+5.5; GMT +0530",
    "Asia/Kathmandu": "UTC+5:45",
    "Asia/Shanghai": "Beijing; 北京; 北京时间",
    "Australia/Sydney": "AEST; Sydney, NSW",
    "Pacific/Palau": "Palau",
    "Etc/GMT-7": "UTC+7; gmt + 07:00; +7; ＵＴＣ＋７",
    "Etc/GMT-10": "UTC+10; +1000",
    "Etc/GMT+3": "GMT-3; UTC\u22123; Etc/GMT+3",
    "UTC": "utc; UTC+0",
}


@pytest.mark.parametrize(("name", "key"), [(name, key) for key, names in TYPED.items() for name in names.split("; ")])
def test_a_name_gives_its_zone(name, key):
    assert [choice.key for choice in choices(name)] == [key]


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("IST", "Asia/Kolkata Asia/Jerusalem Europe/Dublin"),
        ("CST", "America/Chicago Asia/Shanghai"),
        ("GMT", "Europe/London UTC"),
        ("Portland", "America/Los_Angeles America/New_York"),
        ("Washington", "America/Los_Angeles America/New_York"),
        ("Georgia", "Asia/Tbilisi America/New_York"),
        ("Córdoba", "America/Argentina/Cordoba Europe/Madrid"),
        ("USA", "America/New_York America/Denver America/Phoenix Pacific/Honolulu"),
        ("Brazil", "America/Sao_Paulo America/Manaus"),
    ],
)
def test_an_ambiguous_name_gives_its_choices(name, keys):
    assert set(keys.split()) <= {choice.key for choice in choices(name)}


@pytest.mark.parametrize("name", ["", ",", "Mars", "home", "Narnia", "Asia", "7", "UTC+15", "+5:17", "../x", "x" * 101])
def test_what_is_no_zone_gets_advice_and_no_guess(name):
    with pytest.raises(UnknownZoneError, match="Give a big city nearby"):
        choices(name)


def test_a_caller_that_cannot_ask_gets_the_choices_with_their_times():
    with pytest.raises(UnknownZoneError, match=r"America/New_York \(Portland, Maine\), now \d\d:\d\d"):
        find_zone("Portland")


def test_every_name_in_the_time_zone_database_is_accepted():
    for name, key in time_zones._zones().items():
        assert find_zone(name).key == key or "/" not in name
    assert all(map(find_zone, time_zones._zone_cities()))


def test_every_zone_in_our_data_exists():
    keys = {line.split(b"\t")[2].decode() for line in places._places()} | {row[1] for row in zone_names.REGIONS}
    assert [key for key in keys if not time_zones.is_key(key)] == []


@pytest.mark.parametrize(("offset", "key"), zone_names.ZONES_BY_OFFSET.items())
def test_a_place_keeps_the_offset_that_it_stands_for(offset, key):
    days = (datetime(2026, month, 1, tzinfo=ZoneInfo(key)) for month in (1, 7))
    assert offset.replace(":", "").zfill(5) in [f"{day:%z}" for day in days]


def test_an_iana_name_does_not_open_the_index(monkeypatch):
    monkeypatch.setattr(places, "INDEX", None)
    assert find_zone("europe/berlin").key == "Europe/Berlin"


def test_the_command_line_takes_a_city():
    assert options.with_iana_zone({"Timezone": "München"}) == {"Timezone": "Europe/Berlin"}
    with pytest.raises(click.ClickException, match="Asia/Jerusalem"):
        options.with_iana_zone({"Timezone": "IST"})


def next_july():
    return datetime(clock.utc_now().year + 1, 7, 1, 9, tzinfo=ZoneInfo("America/New_York"))


def stored_reminder(bot):
    return next(item for item in bot.items("reminders") if (item["box"], item["id"]) == ("reminder", 1))


@pytest.mark.parametrize("was_stored", [False, True])
def test_est_is_new_york_in_july(bot, was_stored):
    if was_stored:
        bot.configure(f"person:{bot.owner.id}", timezone="EST")
    else:
        assert "America/New_York (Eastern Time), where it is" in bot.chat("/timezone EST")[0]
    bot.chat("Remind me", use("reminder_set", text="Go", trigger_at=f"{next_july():%Y-%m-%dT%H:%M}"), say())
    assert json.loads(stored_reminder(bot)["body"])["due"] == next_july().timestamp()


def test_a_reminder_that_was_stored_in_est_moves_to_new_york(bot):
    bot.tool("reminder_set", text="Go", trigger_at=f"{next_july():%Y-%m-%dT%H:%M}", timezone="UTC-5")
    bot.settle()
    item = stored_reminder(bot)
    bot.put_item("reminders", item | {"body": item["body"].replace("Etc/GMT+5", "EST")})
    with bot.setting("RemindersFunction", NEW_PROCESS="1"):
        bot.after(bot.sweep)
    assert json.loads(stored_reminder(bot)["body"])["due"] == next_july().timestamp()
    assert [each["at"] for each in bot.stack.scheduler.schedules.values()].count(next_july().timestamp()) == 1


def test_an_ambiguous_name_is_asked_about_and_changes_nothing(bot):
    [question] = bot.chat("/timezone Portland")
    assert "America/New_York (Portland, Maine): " in question
    assert "Europe/Berlin" in bot.chat("/timezone")[0]
    assert "Your time zone is America/New_York, where it is" in bot.press("America/New_York")[0]


def test_an_offset_is_shown_as_it_was_typed(bot):
    [answer] = bot.chat("/timezone UTC+7")
    assert answer.startswith("Your time zone is UTC+7, where it is")
    assert "no daylight saving" in answer
    assert bot.chat("Remind me", use("reminder_set", text="Go", in_seconds=600), say())[0].endswith("(UTC+7)")
    assert 'UTC+7">Remind me' in bot.model.requests[-2].text


def test_a_member_with_no_zone_gets_the_owners_and_is_asked(bot):
    bot.chat("/timezone Tokyo")
    bo = member(bot)
    with bot.setting("WebhookFunction", DORMOUSE_TIMEZONE=""):
        sent = "\n".join(bot.chat("At 9", use("reminder_set", text="Go", cron_expr="0 9 * * *"), say(), by=bo))
    assert "09:00 (Asia/Tokyo)" in sent
    assert "I do not know your time zone" in sent
    assert "Which time zone" in sent
    assert "Asia/Tokyo (the owner" in bot.model.requests[-2].text


def test_the_history_is_shown_in_the_persons_zone(bot):
    bot.chat("Hi", "Hello.")
    sql = "SELECT local('2026-07-01 23:30:00'), local('2026-01-01 23:30:00'), local(7) IS NULL"
    assert bot.tool("database_query", sql=sql).text.splitlines()[1] == "2026-07-02 01:30:00\t2026-01-02 00:30:00\t1"
    assert "use local(" in bot.tool("database_query", sql="SELECT date('now', 'localtime')").text
    shown = datetime.fromisoformat(bot.tool("database_get_recent_messages").text.splitlines()[1].split("\t")[2])
    assert shown.utcoffset() == shown.astimezone(ZoneInfo("Europe/Berlin")).utcoffset()


def test_a_poll_closes_at_the_persons_time(bot):
    closes = (clock.utc_now() + timedelta(days=2)).astimezone(ZoneInfo("Europe/Berlin")).replace(hour=18, minute=0)
    bot.tool("telegram_create_poll", question="Tea?", options=["Yes", "No"], close_date=f"{closes:%Y-%m-%dT%H:%M}")
    sent = datetime.fromtimestamp(bot.sent()[-1]["poll"]["close_date"], UTC)
    assert sent == closes.replace(second=0, microsecond=0)
