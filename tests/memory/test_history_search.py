"""`history_search` on the local stack: its filters, files, and how its copy is rebuilt."""

import zlib
from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo

import apsw
import pytest

from dormouse import clock
from dormouse.identity import Caller, Conversation, Role
from dormouse.messaging import erasures
from dormouse.runtime import aws
from dormouse.search import passages, snapshots
from dormouse.tools.wire import CallContext
from dormouse_cli.connection import local_client
from dormouse_tools.history import views
from dormouse_tools.history.history_search import history_search
from tests.support.history import plant
from tests.support.model import use
from tests.support.samples import GROUP, member, picture

BERLIN = ZoneInfo("Europe/Berlin")
# What release 5bc1e61 saved, but for its index.
FORMAT_1 = """
CREATE TABLE messages(chat_id, message_id, user_id, username, first_name, direction, timestamp, text, reply_to_id,
    reply_to_text, edited, deleted, raw_update_json, reactions, consumed, processed, thread_id, outside);
CREATE TABLE users(chat_id, user_id, username, first_name, join_date, last_message_date, message_count);
CREATE TABLE reminders(id, chat_id, user_id, text, trigger_at, cron_expr, status, created_at, auto_seed_key, scope);
CREATE TABLE tool_calls(id, tool_name, args_json, result_json, error, duration_ms, created_at, chat_id, user_id,
    call_id, outside);
CREATE TABLE progress(scope INTEGER PRIMARY KEY, written INTEGER);
CREATE TABLE about(format INTEGER, name TEXT, dropped_until TEXT);
"""


def at(local):
    return int(datetime.fromisoformat(local).replace(tzinfo=BERLIN).timestamp())


def texts(bot, **arguments):
    result = bot.tool("history_search", **arguments)
    assert not result.is_error, result.text
    return [line.rpartition("\t")[2] for line in result.text.splitlines() if not line.startswith("date (")]


def test_since_until_and_sender_narrow_a_search_by_the_persons_own_days(bot):
    plant(bot, "Pizza late", at=at("2026-05-07 23:59"))
    plant(bot, "Pizza early", at=at("2026-05-08 00:00"))
    plant(bot, "Pizza it is", at=at("2026-05-08 23:59"), direction="out")
    plant(bot, "Pizza for Zoë", at=at("2026-06-01 12:00"), chat_id=GROUP, user_id=77, name="Zoë Ng", username="zng")

    def found(**filters):
        return sorted(texts(bot, query="pizza", **filters))

    assert found(since="2026-05-08", until="2026-05-08") == ["Pizza early", "Pizza it is"]
    assert found(until="2026-05-07") == found(until="2026-05-07 23:59") == found(until="2026-05-07T21:59Z")
    assert found(until="2026-05-07") == ["Pizza late"]
    assert found(since="2026-06") == found(sender="zoe") == found(sender="@ZNG") == found(sender=77)
    assert found(since="2026-06") == ["Pizza for Zoë"]
    assert found(sender="you") == ["Pizza it is"]
    assert found(sender="me", since="2026-05-08") == found(sender="Ada", since="8 May 2026") == ["Pizza early"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "Give the words to look for, or since, until or sender"),
        ({"since": "around Easter"}, "since: give a local date or time"),
        ({"until": "2026-13-45 10:00"}, "until: give a local date or time"),
        ({"since": "2026-05-09", "until": "2026-05-08"}, "until: it is before since"),
        ({"sender": "Nobody"}, "sender: nobody of that name"),
    ],
)
def test_a_bad_filter_is_named(bot, arguments, words):
    result = bot.tool("history_search", **arguments)
    assert (result.is_error, words in result.text) == (True, True)


def test_filters_are_taken_as_models_write_them_also_on_a_day_of_25_hours(bot):
    plant(bot, "Pizza before", at=at("2025-10-25 23:59"))
    plant(bot, "Pizza first", at=at("2025-10-26 00:00"))
    plant(bot, "Pizza last", at=at("2025-10-26 23:59"))
    plant(bot, "Pizza after", at=at("2025-10-27 00:00"))
    for since, until in (
        ("Sun 2025-10-26", "Sunday, 2025-10-26"),
        ("2025/10/26", "2025-10-26 22:59 UTC"),
        ("2025-10-26 0:00", "2025-10-26T23:59:59.999+01:00"),
    ):
        assert sorted(texts(bot, query="pizza", since=since, until=until)) == ["Pizza first", "Pizza last"]
    assert len(texts(bot, query="pizza", since="0001-1-1", until="9999-12-31")) == 4
    assert len(texts(bot, query="pizza", since="999 weeks ago", until="now")) == 4
    for unused in (None, ""):
        others = dict.fromkeys(("query", "until", "sender", "around", "limit"), unused)
        assert texts(bot, since="2025-10-27", **others)[:-1] == ["Pizza after"]


def test_numbers_and_codes_are_found_however_they_are_grouped_and_a_quoted_phrase_comes_first(bot):
    queries = {
        "Call +49 170 123 45 67": "01701234567",
        "IBAN DE89370400440532013000": "DE89 3704 0044 0532 0130 00",
        "Die Miete ist 1.250 Euro": "1250",
        "Flight LH4321": "LH 4321",
        "The e-mail is down": "email",
        "I like the old red house": '"red house"',
        "The house is not red": "house red",
    }
    for day, text in enumerate(queries, 1):
        plant(bot, text, at=at(f"2026-05-0{day} 12:00"))
    assert [texts(bot, query=query)[0] for query in queries.values()] == list(queries)


def test_a_day_is_listed_with_no_query_and_can_be_read_on(bot):
    plant(bot, "Before", at=at("2026-05-04 22:00"))
    for hour in range(10, 14):
        plant(bot, f"At {hour}", at=at(f"2026-05-05 {hour}:00"))
    plant(bot, "Elsewhere", at=at("2026-05-05 10:30"), chat_id=GROUP, user_id=77)
    plant(bot, "After", at=at("2026-05-06 08:00"))
    *first, more, _ = texts(bot, since="2026-05-05", until="2026-05-05", limit=3)
    assert (first, more) == (
        ["At 10", "At 11", "At 12"],
        "[There are later ones. To go on, give since=2026-05-05T13:00:00.]",
    )
    assert texts(bot, since="2026-05-05T13:00:00", until="2026-05-05")[:-1] == ["At 13"]
    assert texts(bot, sender="me", limit=2)[:2] == ["At 13", "After"]
    assert not bot.tool("history_search", since="2026-05-05").outside


def test_the_messages_around_a_hit_are_of_its_topic_and_count_as_what_they_are(bot):
    for text, thread_id, user_id in (("One", 4, 77), ("Other", 5, 1001), ("Picnic 🎉", 4, 1001), ("Two", 4, 1001)):
        plant(bot, text, chat_id=-1001234567890, thread_id=thread_id, user_id=user_id)
    assert texts(bot, query="picnic") == texts(bot, query="🎉") == ["Picnic 🎉"]
    assert texts(bot, query="picnic", around=1) == ["One", "Picnic 🎉", "Two"]
    alone, surrounded = (bot.tool("history_search", query="picnic", around=count) for count in (0, 1))
    assert (alone.outside, surrounded.outside) == (False, True)
    assert "\thttps://t.me/c/1234567890/4/" in alone.text


def test_all_that_was_read_of_a_file_is_found_as_outside_content(bot):
    lease = "Clause: nothing.\n" * 600 + "The deposit is 2,400 euros.\n"
    bot.model.will("Got it.")
    bot.after(lambda: bot.owner.send_file(lease.encode(), "lease.txt"))
    assert texts(bot, query="deposit") == ["No message matches."]
    path = next(key for key in bot.objects() if "lease" in key).split("/", 2)[2]
    for _ in range(2):
        bot.chat("Read it", use("telegram_read_attachment", path=path), "Done.")
    [hit] = texts(bot, query="deposits", sender="me")
    assert (hit.startswith(f"[in {path}] "), "The deposit is 2,400 euros." in hit) == (True, True)
    assert bot.tool("history_search", query="deposit").outside


def test_the_readers_own_notes_are_not_found_and_a_file_that_the_owner_read_is_found_in_its_chat(bot):
    bo = member(bot)
    bot.model.will("Got it.", "Got it.")
    bot.after(lambda: bot.owner.send_file(picture(), "a.png"))
    bot.after(lambda: bo.send_file(b"Feed the ocelot", "b.txt"))
    for key in [key for key in bot.objects() if "/attachments/" in key]:
        bot.chat("Open it", use("telegram_read_attachment", path=key), "Done.")
    assert texts(bot, query="picture characters") == ["No message matches."]
    [hit] = texts(bot, query="ocelot", sender="Bo")
    assert hit.endswith("-b.txt] Feed the ocelot")
    assert [item["scope"] for item in bot.items("messages") if item["key"].startswith("text:")].count(bo.id) == 1


def test_a_voice_note_is_found_by_its_words(bot):
    bot.stack.speech.transcript = "The umbrellas are in the cellar"
    voice = bot.telegram_state.add_file(b"OggS" + bytes(24) + b"OpusHead" + bytes(99)) | {"duration": 2}
    bot.model.will("Noted.")
    bot.after(lambda: bot.owner.send({"voice": voice}))
    assert texts(bot, query="umbrella")[0].endswith("The umbrellas are in the cellar")


def test_a_warm_process_drops_what_was_erased_even_if_its_file_comes_back(bot):
    plant(bot, "Zebra")
    plant(bot, "Yak")
    assert texts(bot, query="yak") == ["Yak"]
    assert b"Zebra" in saved(bot).serialize("main")
    [key] = [item["key"] for item in bot.items("messages") if item.get("text") == "Zebra"]
    bot.stack.client("dynamodb").delete_item(
        TableName=bot._table("messages"), Key={"scope": {"N": "1001"}, "key": {"S": key}}
    )
    bot.put_item("messages", {"scope": 1001, "key": erasures.KEY, "body": "1", "written": int(clock.now() * 1000)})
    assert texts(bot, query="zebra yak") == ["Yak"]
    assert b"Zebra" not in saved(bot).serialize("main")


def saved(bot):
    db = apsw.Connection(":memory:")
    db.deserialize("main", zlib.decompress(bot.objects()["history/all.sqlite.gz"], snapshots.GZIP))
    return db


def test_a_snapshot_of_the_last_release_is_indexed_again_in_steps_and_searched_meanwhile(bot, monkeypatch):
    old, count = apsw.Connection(":memory:"), 2 * passages.BATCH + 10
    old.execute(f"{FORMAT_1} INSERT INTO about VALUES (1, 'all', NULL); INSERT INTO progress VALUES (1001, 1)")
    old.executemany(
        """INSERT INTO messages(chat_id, message_id, user_id, direction, timestamp, text, deleted, outside)
        VALUES (1001, ?1, 1001, 'in', datetime(?1 * 86400, 'unixepoch'), ?2, 0, 0)""",
        [(id_, {1: "Hausärztin Roth", count: "Ärztin am Montag"}.get(id_, "Nichts")) for id_ in range(1, count + 1)],
    )
    old.execute(
        """INSERT INTO tool_calls VALUES (1, 'telegram_read_attachment', '{"path": "attachments/2-a.txt"}',
        '"Brief der Zahnärztin"', NULL, 1, '2020-01-01 00:00:00', 1001, 1001, 'c', 1)"""
    )
    bot.put_object("history/all.sqlite.gz", zlib.compress(old.serialize("main"), 1, snapshots.GZIP))
    monkeypatch.setattr(views, "INDEX_SECONDS", -1)  # One batch a call.
    [function] = [each for each in bot.stack.functions.by_name.values() if each.name.endswith("_history_search")]
    for name, value in function.environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(aws, "client", cache(lambda service: local_client(service, bot.stack.url, function.logical_id)))
    owner = Caller(user_id=1001, name="Ada", role=Role.OWNER)
    context, left = CallContext(call_id="1", conversation=Conversation(chat_id=1001), caller=owner), []
    for _ in range(3):
        monkeypatch.setattr(views, "_cache", {})  # Each call is in a new process.
        found = history_search.function(context, query="Ärztin").text.splitlines()[1:]
        assert [line.rpartition("\t")[2] for line in found[:1]] == ["Ärztin am Montag"]
        assert {line.split()[-1] for line in found[1:]} == {"Roth", "Zahnärztin"}
        left.append(passages.count_unindexed(saved(bot)))
    assert left == [passages.BATCH + 11, 11, 0]
    assert bot.tool("database_query", sql="SELECT count(*) AS n FROM messages").text == f"n\n{count}"
