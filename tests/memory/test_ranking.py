"""The search of a snapshot, without a stack."""

from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from dormouse.messaging.entry import HistoryMessage
from dormouse.messaging.history import FileText
from dormouse.search import excerpts, matching, passages, rows, snapshots
from dormouse.search.matching import Filter
from dormouse_tools.history import periods, query, ranking

DAY = 86_400
MAY_8 = int(datetime(2023, 5, 8, 12, tzinfo=UTC).timestamp())


class Chat:
    def __init__(self):
        self.db, self.count = snapshots.blank("1").db, 0

    def add(self, *texts, name="Ada", at=None, **more):
        for text in texts:
            self.count += 1
            sender = {"direction": "in", "user_id": ord(name[0]), "name": name}
            place = {"chat_id": 1, "message_id": self.count, "at": at or MAY_8 + self.count * DAY}
            line = HistoryMessage(**place | sender | more, text=text)
            rows.ingest(self.db, line.model_dump() | {"key": f"message:1:{line.message_id}"})

    def find(self, text, within=None, *, indexed=True):
        if indexed:
            passages.index(self.db, float("inf"))
        parsed = query.parse(self.db, text, ZoneInfo("UTC"))
        return [hit.text for hit in ranking.find(self.db, parsed, within or Filter(), 25)[0]]


@pytest.fixture
def chat():
    return Chat()


@pytest.mark.parametrize("indexed", [True, False])
@pytest.mark.parametrize(
    ("asked", "text"),
    [
        ('gardens" NEAR(cafe*', "A CAFÉ with a garden"),
        ("елки", "Мы купили ёлку"),
        ("北京", "我明天去北京开会"),
        ("Zahnarzt", "Der Zahnarzttermin ist am Montag"),
        ("Ärztin", "Meine Hausärztin heißt Roth"),
        ("Rechnung", "Alle Rechnungen sind bezahlt"),
        ("كتاب", "اشتريت الكتاب أمس"),
        ("רופא", "הלכתי לרופא אתמול"),
        ("fatura", "Faturaları ödedim"),
        ("Kraków", "Mieszkam w Krakowie"),
        ("лікар", "Завтра йду до лікаря"),
        ("the who", "Tickets for The Who"),
    ],
)
def test_any_script_word_form_and_punctuation_is_found_also_before_it_is_indexed(chat, asked, text, indexed):
    chat.add("南京很远", text, "Nothing else")
    assert chat.find(asked, indexed=indexed) == [text]


def test_all_words_come_before_some_and_the_word_before_a_compound(chat):
    chat.add("Zahnarzt am Montag", "Zahnarzttermin am Montag", "Zahnarzt in Bonn", "Kino in Ulm")
    assert chat.find("Zahnarzt Montag")[:2] == ["Zahnarzt am Montag", "Zahnarzttermin am Montag"]
    assert chat.find("Zahnarzt") == ["Zahnarzt in Bonn", "Zahnarzt am Montag", "Zahnarzttermin am Montag"]


def test_an_answer_is_found_by_the_words_of_its_question(chat):
    chat.add("Good evening", "What is the wifi password?", at=MAY_8)
    chat.add("In another topic", at=MAY_8, thread_id=9)
    chat.add("hunter2", name="Bo", at=MAY_8 + 60)
    chat.add("A day later")
    assert set(chat.find("wifi password")) == {"What is the wifi password?", "hunter2"}
    assert chat.find("What did Bo give as the wifi password?") == [
        "hunter2",
        "What is the wifi password?",
        "Good evening",
    ]


def test_the_speaker_and_the_date_that_a_question_names_come_first(chat):
    chat.add("I ran a race", at=MAY_8)
    chat.add("I ran one race", name="Bo", at=MAY_8 + 40 * DAY)
    chat.add("I ran my race", at=MAY_8 + 90 * DAY)
    assert chat.find("Who ran a race?")[0] == "I ran my race"
    assert chat.find("When was Bo's race?")[0] == "I ran one race"
    assert chat.find("Who ran a race on 7 May, 2023?")[0] == "I ran a race"


def test_an_old_message_is_found_behind_more_of_its_words_than_are_read(chat):
    chat.add("apple pear", at=MAY_8)
    chat.add("apple alone", name="Bo", at=MAY_8 + 9 * DAY)
    for days, word in ((400, "apple"), (401, "pear")):
        chat.add(*[word] * (matching.PER_WORD + 1), at=MAY_8 + days * DAY)
    assert chat.find("apple pear")[0] == "apple pear"
    assert chat.find("apple", Filter(senders=(ord("B"),))) == ["apple alone"]
    assert chat.find("apple", Filter(passages.ids_between(0, MAY_8 + 1))) == ["apple pear"]
    assert chat.find("apple 2023")[:2] == ["apple alone", "apple pear"]


def test_an_edit_and_making_room_leave_no_word_behind(chat):
    chat.add(*(f"word{number}" for number in range(20)))
    assert chat.find("word0") == ["word0"]
    chat.add("changed", message_id=9)
    rows.drop_oldest(chat.db)
    assert [chat.find(word) for word in ("word0", "word8", "changed")] == [[], [], ["changed"]]
    assert matching.total(chat.db) == chat.db.execute("SELECT count(*) FROM messages").get == 17


def test_a_long_file_gives_its_best_parts_and_crowds_nothing_out(chat):
    chat.add("[document: lease.pdf]", "The rent went up")
    lines = [f"Clause {number}: the rent is due, and so on and so forth." for number in range(400)]
    lines[300] = "Clause 300: the rent for the garage is 85."
    passages.put_file_text(chat.db, FileText.of_read(1, {"path": "attachments/1-lease.pdf"}, "\n".join(lines), 0))
    hits = chat.find("rent garage")
    assert (lines[300] in hits[0], len(hits), "The rent went up" in hits) == (True, 4, True)


def test_an_excerpt_shows_the_part_with_the_words(chat):
    chat.add(text := "Filler. " * 300 + "Die Rechnungen kamen." + " Filler." * 300)
    chat.find("filler")
    shown = excerpts.best(text, matching.look_up(chat.db, ["rechnung"]), 200)
    assert ("Die Rechnungen kamen." in shown, len(shown)) == (True, 202)


@pytest.mark.parametrize(
    ("text", "first", "after"),
    [
        ("on 8 May, 2023", "2023-05-08", "2023-05-09"),
        ("on May 8th", "2026-05-08", "2026-05-09"),
        ("am 08.05.2023", "2023-05-08", "2023-05-09"),
        ("2024-02", "2024-02-01", "2024-03-01"),
        ("in Dec 2023?", "2023-12-01", "2024-01-01"),
        ("in August", "2025-08-01", "2025-09-01"),
        ("29 February", "2024-02-29", "2024-03-01"),
        ("back in 2022", "2022-01-01", "2023-01-01"),
        ("last Tuesday", "2026-06-02", "2026-06-03"),
        ("last Monday", "2026-06-08", "2026-06-09"),
        ("last week", "2026-06-01", "2026-06-08"),
        ("last month", "2026-05-01", "2026-06-01"),
        ("Yesterday", "2026-06-08", "2026-06-09"),
        ("3 days ago", "2026-06-06", "2026-06-07"),
    ],
)
def test_a_named_time_is_read_from_a_tuesday_in_june(text, first, after):
    assert [str(day) for day in periods.find(text, date(2026, 6, 9)).periods[0]] == [first, after]


@pytest.mark.parametrize("text", ["May I come?", "We march on", "Dentist on Tuesday", "order 120234", "30 February"])
def test_other_words_name_no_time(text):
    assert periods.find(text, date(2026, 6, 9)) is None
