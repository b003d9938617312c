"""What counts as a change between two results of a check."""

import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dormouse.reminders.checks import Check
from dormouse.tools.wire import Image, ToolResult
from dormouse_agent.checks import result_text
from dormouse_agent.checks.comparison import Reading, difference

NINE = datetime(2027, 3, 5, 9, 0, 7, tzinfo=UTC).timestamp()


def changed(old, new, tool="web_fetch"):
    """Returns the difference between results at 09:00:07 and 10:00:07 UTC, for a task in Berlin."""
    texts = (result_text.of(tool, [ToolResult(text=text)]) for text in (old, new))
    first, second = (Reading(Check(tool=tool), text, NINE + n * 3600, "Europe/Berlin") for n, text in enumerate(texts))
    return "" if first.fingerprint == second.fingerprint else difference(first, second)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Now 2027-03-05T09:00:07.123Z", "Now 2027-03-05T10:00:07.9Z"),
        ("Fri, 05 Mar 2027 04:00:06 -0500", "Fri, 05 Mar 2027 05:00:07 -0500"),
        ("March 5, 2027 at 2:30:05 PM", "March 5, 2027 at 3:30:06 PM"),
        ("It is 10:00 in Berlin", "It is 11:00 in Berlin"),
        ("Last updated: 4.3.2027 17:12", "Last updated: 5.3.2027 08:41"),
        ("Page generated in 0.031 s", "Page generated in 0.12 s"),
        ("Posted 59 minutes ago", "Posted an hour ago"),
        (f'{{"now":{NINE:.0f},"a":1}}', f'{{"a": 1, "now": {NINE + 3600:.0f}}}'),
        ('{"request_id":"8f14e45fceea"}', '{"request_id":"c9f0f895fb98"}'),
        ("[Cart](/cart?PHPSESSID=ab12&x=1)", "[Cart](/cart?PHPSESSID=cd34&x=1)"),
        ("[http://a.example/?s=1]\nOne  two\n\n", "[http://a.example/?s=2]\n[This is the main content.]\nOne two"),
        ("Written 2027-03-05 09:00:03", "Written 2027-03-05 09:00:03"),
        ("Opens at 11:00", "Opens at 11:00"),
        ("Last incident: 29 days ago", "Last incident: a month ago"),
        ("Updated 5 minutes ago", "Updated 2 minutes ago"),
        ("Heartbeat 12s ago", "Heartbeat just now"),
        ("1 hour ago\n5 hours ago", "2 hours ago\n6 hours ago"),
        ("vor 5 Minuten", "vor einer Stunde"),
        ("il y a 23 heures", "il y a 1 jour"),
        ("hace 2 horas", "hace 3 horas"),
        ("5 минут назад", "1 час назад"),
        ("投稿5分前", "投稿1時間前"),
        ("Caf\u00e9 40", "\ufeffCafe\u0301 4\u200b0"),
    ],
)
def test_noise_is_no_change(old, new):
    assert changed(old, new) == ""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Doors open at 18:00", "Doors open at 19:00"),
        ("Departs 14:00:00", "Departs 15:00:00"),
        ("Next slot: 2027-04-01 09:00", "Next slot: 2027-04-01 10:00"),
        ("Last updated: 1 March 2027", "Last updated: 5 March 2027"),
        ("Delivery in 3 days", "Delivery in 5 days"),
        ("Version 1.2.3", "Version 1.2.4"),
        ("[Get](/a.zip?v=1)", "[Get](/a.zip?v=2)"),
        ("Order 1234567890", "Order 1234567891"),
        ("A\nIn stock\nB\nSold out", "A\nSold out\nB\nIn stock"),
        ("Something", ""),
        ("Last incident: 30 days ago", "Last incident: 5 minutes ago"),
        ("Last backup: 2 hours ago", "Last backup: 3 days ago"),
        ("Updated 3 days ago", "Updated 5 minutes ago"),
        ("Störung vor 3 Tagen", "Störung vor 5 Minuten"),
        ("Last updated: 2027-01-03 10:00", "Last updated: 2027-03-05 08:12"),
        ("Lunch served 12:00", "Lunch served 13:30"),
        ("Departure updated: 14:30", "Departure updated: 16:45"),
        ("Request ID: pending", "Request ID: approved"),
        ("[Top story](/a?sid=12)", "[Top story](/a?sid=13)"),
    ],
)
def test_what_people_watch_for_is_one(old, new):
    assert changed(old, new)


def test_one_long_line_shows_only_the_part_that_changed():
    rows = [{"id": number, "price": 10} for number in range(5000)]
    new = [row | {"price": 9} if row["id"] == 4000 else row for row in rows]
    assert changed(json.dumps(rows), json.dumps(new)) == '  {\n  "id": 4000,\n- "price": 10\n+ "price": 9\n  },\n  {'
    prose = " ".join(f"This is sentence {number}." for number in range(3000))
    assert len(changed(prose, prose.replace("sentence 2000.", "new."))) < 200
    cells = ",".join(map(str, range(5000)))
    assert len(changed(cells, cells.replace(",4000,", ",x,"))) < 200


def test_changes_at_both_ends_of_a_long_text_are_listed():
    lines = [str(number % 7) for number in range(20_000)]
    assert changed("\n".join(["a", *lines, "b"]), "\n".join(["c", *lines, "d"])) == "- a\n- b\n+ c\n+ d"


def atom(*posts):
    entries = (f"<entry>\n<id>{n}</id><title>Post {n}</title><updated>{posts}</updated></entry>" for n in posts)
    return f'<?xml version="1.0"?>\n<feed xmlns="x"><updated>{posts}</updated>{"".join(entries)}</feed>'


def json_feed(*posts):
    items = [{"id": n, "title": f"Post {n}"} for n in posts]
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": items})


def hits(*posts):
    return "\n\n".join(f"{place}. Post {n}\nhttps://a.example/{n}\n{posts}" for place, n in enumerate(posts, 1))


@pytest.mark.parametrize(("listing", "tool"), [(atom, "web_fetch"), (json_feed, "web_fetch"), (hits, "web_search")])
def test_only_new_items_count(listing, tool):
    assert changed(listing(3, 2, 1), listing(1, 3), tool) == ""
    found = changed(listing(3, 2, 1), listing(4, 3, 2), tool)
    assert ("Post 4" in found, "Post 3" in found, "Post 1" in found) == (True, False, False)


@pytest.mark.parametrize(
    "feed",
    [
        "<rss><item><guid>1</guid><description><![CDATA[<p>%s</p>]]></description></item></rss>",
        '<feed><entry><id>1</id><content type="html">&lt;p&gt;%s&lt;/p&gt;</content></entry></feed>',
        '{"version": "https://jsonfeed.org/version/1", "items": [{"id": 1, "content_text": "%s"}]}',
    ],
)
def test_an_item_that_is_reworded_counts_and_one_whose_numbers_move_does_not(feed):
    assert "Resolved" in changed(feed % "Investigating", feed % "Resolved")
    assert changed(feed % "Points: 4 https://a.example/?t=ab", feed % "Points: 17 https://a.example/?t=cd") == ""


def test_another_picture_is_a_change():
    shown = [ToolResult(text="A picture", images=(Image(media_type="image/png", data=data),)) for data in "ab"]
    assert len({result_text.of("web_fetch", [each]) for each in shown}) == 2


@given(*[st.lists(st.sampled_from(["a", "b", "c", "d e"]), max_size=30)] * 2)
def test_plain_lines_differ_exactly_when_they_are_not_the_same(old, new):
    assert bool(changed("\n".join(old), "\n".join(new))) == (old != new)
