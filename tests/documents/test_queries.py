"""What a query may do, and what the model is shown of it."""

import pytest

from dormouse.sdk import ToolError
from dormouse_tools.documents.queries import engine, queries
from tests.support.tables import answer, shown, values

COSTS = "Month,Item,Cost\nJan,Rent,900.10\nJan,Food,0.20\nFeb,Rent,\n"


def test_the_rows_come_first_and_then_the_tables():
    assert shown(
        COSTS, sql="select item, sum(cost) AS total, min(cost) / 3 AS third from t group by 1 order by 1;"
    ) == (
        "[2 rows]\nItem,total,third\nFood,0.20,0.0666666666666667\nRent,900.10,300.033333333333\n\n"
        "t (attachments/1-file): 3 rows, 3 columns\nColumns: Month VARCHAR, Item VARCHAR, Cost DECIMAL(28,2)"
    )
    assert shown(COSTS, sql="FROM t WHERE cost IS NULL").startswith("[1 row]\nMonth,Item,Cost\nFeb,Rent,NULL\n")


@pytest.mark.parametrize(
    "sql",
    [
        "DESCRIBE t",
        "SUMMARIZE t",
        "PIVOT t ON month USING sum(cost)",
        "WITH a AS (FROM t) SELECT list(cost) FROM a -- ok",
    ],
)
def test_every_kind_of_reading_statement_runs(sql):
    assert answer(COSTS, sql=sql)[0].rows


def test_a_long_result_says_how_many_rows_it_has_and_that_they_are_not_all_shown():
    text = shown(COSTS, sql="SELECT range, repeat('x', 9000) FROM range(3000)")
    assert text.startswith("[3,000 rows, of which only the first 28 are shown.")
    assert len(text) < 16_000
    assert shown(COSTS, sql="FROM range(100000000)").startswith("[Over 1,000,000 rows, of which only the first")


def test_a_wrong_query_is_answered_with_the_columns():
    with pytest.raises(ToolError, match=r'(?s)sql: .*"price" not found.*Columns: Month VARCHAR, Item'):
        shown(COSTS, sql="SELECT price FROM t")


@pytest.mark.parametrize(
    "sql",
    [
        *("", "DELETE FROM t", "SELECT 1; DROP TABLE t", "DROP TABLE t; SELECT 1", "SET enable_external_access = true"),
        *("INSTALL httpfs", "LOAD httpfs", "ATTACH '{folder}/new.db'", "COPY t TO '{folder}/new.csv'"),
        *("EXPORT DATABASE '{folder}'", "EXPLAIN ANALYZE COPY t TO '{folder}/new.csv'", "SELECT getenv('HOME')"),
        *("FROM '{folder}/private.csv'", "FROM read_text('{folder}/private.csv')", "FROM glob('{folder}/*')"),
        *("FROM read_csv('http://127.0.0.1:9/a.csv')", "FROM sqlite_scan('{folder}/a', 'b')", "FROM files"),
        "FROM query('FROM read_csv(''{folder}/private.csv'')')",
    ],
)
def test_a_query_reaches_no_file_address_or_extension_and_changes_nothing(sql, tmp_path):
    (tmp_path / "private.csv").write_text("word\nzebra77\n")
    with pytest.raises(ToolError, match=r"^sql: ") as error:
        shown(COSTS, sql=sql.format(folder=tmp_path))
    assert "zebra77" not in str(error.value)
    assert [path.name for path in tmp_path.iterdir()] == ["private.csv"]


def test_values_that_python_cannot_hold_are_no_crash():
    with pytest.raises(ToolError, match="out of range"):
        shown(COSTS, sql="SELECT INTERVAL 3000000 YEAR")
    assert values('[{"\\ud800": "\\ud800"}]') == [("?",)]


def test_a_query_is_stopped_at_its_time(monkeypatch):
    monkeypatch.setattr(engine, "SECONDS", 0.2)
    with pytest.raises(ToolError, match=r"stopped after 0\.2 s"):
        shown(COSTS, sql="WITH RECURSIVE a(n) AS (SELECT 1 UNION ALL SELECT n FROM a) SELECT count(*) FROM a")


def test_a_query_is_stopped_at_its_memory_and_the_function_goes_on(bot):
    bot.put_object(f"chats/{bot.owner.id}/attachments/1-a.csv", COSTS.encode())
    for sql in ("SELECT list(range) FROM range(2000000000)", "SELECT repeat('x', 2000000000)"):
        result = bot.tool("table_query", sql=sql, files=["attachments/1-a.csv"])
        assert (result.is_error, "needs more memory" in result.text) == (True, True), result.text


def test_no_room_for_the_timer_counts_as_no_memory(monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(engine.threading.Timer, "start", refuse)
    with pytest.raises(MemoryError):
        shown(COSTS)


def test_rows_for_a_file_are_never_cut(monkeypatch):
    monkeypatch.setattr(queries, "MAX_SAVED_CELLS", 10)
    assert len(values(COSTS, sql="FROM range(10)")) == 10
    with pytest.raises(ToolError, match="the result has over 10 cells"):
        values(COSTS, sql="FROM range(11)")
