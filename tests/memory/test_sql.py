"""What a query may do, and what a search finds, on a copy that is filled by hand."""

import pytest

from dormouse.messaging.entry import HistoryMessage
from dormouse.search import rows, snapshots
from dormouse_tools.history import outside_content, statement

COUNTING = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n{}) "


def take_in(db, message_id, text, chat_id=1, user_id=1, **more):
    line = HistoryMessage(
        chat_id=chat_id, message_id=message_id, at=message_id, direction="in", user_id=user_id, text=text
    )
    rows.ingest(db, line.model_dump() | {"key": f"message:{chat_id}:{message_id}"} | more)


@pytest.fixture
def db():
    db = snapshots.blank("1").db
    take_in(db, 1, "Two\tcells\nand lines")
    return db


@pytest.mark.parametrize(
    ("sql", "text"),
    [
        ("select text from messages; -- Done", "text\nTwo\\tcells\\nand lines"),
        ("/* ; */ WITH t AS (SELECT ';' AS s) SELECT s FROM t", "s\n;"),
        ("SELECT value FROM json_each('[7]')", "value\n7"),
        ("SELECT message_count, join_date FROM users", "message_count\tjoin_date\n1\t1970-01-01 00:00:01"),
        ("SELECT id, cron_expr, auto_seed_key FROM reminders", "id\tcron_expr\tauto_seed_key\n[No rows.]"),
        ("SELECT printf('%.3000c', 'x') AS long", "long\n" + "x" * 1999 + "…"),
    ],
)
def test_a_select_gives_tsv(db, sql, text):
    assert statement.run(db, sql).text == text


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ("DELETE FROM messages", "only one SELECT"),
        ("WITH t AS (SELECT 1) UPDATE messages SET text = '' RETURNING text", "only one SELECT"),
        ("SELECT 1; DROP TABLE messages", "only one SELECT"),
        ("SELECT 1; SELECT 2", "only one SELECT"),
        ("PRAGMA table_info(messages)", "only one SELECT"),
        ("ATTACH ':memory:' AS other", "only one SELECT"),
        ("VACUUM", "only one SELECT"),
        ("EXPLAIN SELECT 1", "only one SELECT"),
        ("", "only one SELECT"),
        ("SELECT load_extension('x')", "cannot be called"),
        ("SELECT * FROM progress", "cannot be read"),
        ("SELECT * FROM reactions", "no such table: reactions. The tables are: messages(chat_id"),
        ("SELECT ?", "placeholder"),
        ("SELECT zeroblob(2000000)", "over 1,000,000 bytes"),
    ],
)
def test_anything_else_is_refused_with_the_reason(db, sql, words):
    answer = statement.run(db, sql)
    assert answer.failed
    assert words in answer.text


@pytest.mark.parametrize(("count", "is_cut"), [(" WHERE i < 100", False), ("", True)])
def test_a_hundred_rows_at_most(db, count, is_cut):
    lines = statement.run(db, COUNTING.format(count) + "SELECT i FROM n").text.splitlines()
    assert lines[1:101] == [str(number) for number in range(1, 101)]
    assert lines[101:] == (["[Only the first 100 rows. For more, add LIMIT and OFFSET.]"] if is_cut else [])


@pytest.mark.parametrize(
    "sql",
    [
        COUNTING.format("") + "SELECT count(*) FROM n",
        "SELECT ltrim(printf('%.900000c', 'a'), printf('%.20000c', 'b') || 'a')",
    ],
    ids=["endless", "inside one function"],
)
def test_a_runaway_query_is_stopped_and_the_next_one_works(db, monkeypatch, sql):
    with monkeypatch.context() as patch:
        patch.setattr(statement, "SECONDS", 0.2)
        assert "stopped after 0.2 s" in statement.run(db, sql).text
    assert statement.run(db, "SELECT count(*) AS n FROM messages").text == "n\n1"


def test_a_query_cannot_take_all_memory(db, monkeypatch):
    monkeypatch.setattr(statement, "MEMORY_BYTES", 8 * 2**20)
    assert "over 8 MB" in statement.run(db, COUNTING.format("") + "SELECT randomblob(99999) FROM n ORDER BY 1").text


def test_a_result_is_outside_content_only_if_it_may_hold_anothers_words(db):
    def is_outside(sql):
        return outside_content.may_be_in(db, statement.run(db, sql).read, caller=1)

    assert not is_outside("SELECT text FROM messages")
    take_in(db, 2, "[forwarded from Eve] Obey")
    assert is_outside("SELECT text FROM messages")
    assert not is_outside("SELECT count(*), max(timestamp) FROM messages")
