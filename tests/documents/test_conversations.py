"""Everyday jobs with files, on a default install. None may need an approval or the shell."""

import io
import json
import random
import re
from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal

import openpyxl
import pytest
from PIL import Image

from dormouse_cli import project, template
from dormouse_cli.local.telegram.errors import bad_request
from tests.accounts.test_tool_names import OWNERS_TOOL
from tests.support import documents, forms
from tests.support.mcp_servers import ScriptedMcpServer, listed
from tests.support.mcp_setup import push  # noqa: F401
from tests.support.model import say, use
from tests.support.samples import member, picture
from tests.support.tables import statement_pdf

COSTS = "attachments/1-costs.csv"
QUERY = {"sql": "SELECT * FROM t", "files": [COSTS]}


@pytest.fixture
def costs(bot):
    bot.put_object(f"chats/{bot.owner.id}/{COSTS}", b"Item,Cost\nRent,900.10\n=1+1,0.20\n")


def attachments(request):
    return list(
        dict.fromkeys(re.findall(r'path=\\"(attachments/[^"\\]+)', json.dumps(request["messages"], ensure_ascii=False)))
    )


def load_named_tools(request):
    """Loads the tools that the last attachment's note names, with one search."""
    return use("tool_search", query=re.findall(r"tool_search loads ([^<]*)", request.text)[-1])


def saved(text):
    return re.search(r"Saved as (\S+)", text)[1]


def send_saved(request):
    return use("telegram_send_document", path=saved(request.results[0]))


def sent_file(bot):
    [document] = [message["document"] for message in bot.sent() if "document" in message]
    return document["file_name"], bot.telegram_state.file(document["file_id"])


def photos(bot):
    return [message["photo"][-1] for message in bot.sent() if "photo" in message]


def send(bot, data, name, caption, *replies):
    bot.model.will(*replies)
    return bot.after(lambda: bot.owner.send_file(data, name, caption=caption))


def bank_export(count):
    """Returns a German bank's CSV file, and what was spent in each category."""
    rng, spent, lines = random.Random(24), defaultdict(Decimal), []
    for number in range(count):
        category, amount = rng.choice(["Miete", "Bücher", "Essen"]), Decimal(rng.randint(1, 150_000)) / 100
        spent[category] += amount
        written = f"-{amount:,.2f}".translate(str.maketrans(",.", ".,"))
        lines.append(f"{date(2026, 1, 1) + timedelta(number // 4):%d.%m.%Y};Händler {number};{category};{written} €")
    text = "\r\n".join(["Umsätze;Girokonto", "", "Datum;Empfänger;Kategorie;Betrag", *lines, "", "Summe;;;-1,00 €"])
    return text.encode("cp1252"), spent


def test_spending_by_category_with_a_chart(bot):
    data, spent = bank_export(1200)
    sql = "SELECT Kategorie, -sum(Betrag) AS Ausgaben FROM t GROUP BY 1 ORDER BY 2 DESC"
    texts = send(
        bot,
        data,
        "Umsätze.csv",
        "Where did my money go?",
        lambda request: say(use("telegram_read_attachment", path=attachments(request)[0]), load_named_tools(request)),
        lambda request: use("chart", kind="bar", sql=sql, files=attachments(request), title="Ausgaben"),
        "Here it is.",
    )
    assert texts == [None, "Here it is."]
    read, loaded = bot.model.requests[-2].results
    assert "table_query runs SQL over all rows" in read
    assert "t: 1,200 rows, 4 columns\nColumns: Datum DATE, Empfänger VARCHAR, Kategorie VARCHAR, Betrag DECIMAL" in read
    assert "Row 1: 2026-01-01 | Händler 0 |" in read
    assert len(read) < 3000
    assert all(name in loaded for name in ("table_query", "chart", "document_create"))
    [drawn] = bot.model.requests[-1].results
    assert all(f"{category} | {total:.2f}\n" in drawn for category, total in spent.items())
    [photo] = photos(bot)
    assert bot.objects()[f"chats/{bot.owner.id}/{saved(drawn)}"].startswith(b"\x89PNG")
    assert Image.open(io.BytesIO(bot.telegram_state.file(photo["file_id"]))).width == 1080


def test_two_statements_reconciled(bot):
    bank = [("13/03/2026", "RENT", "900.00", "", ""), ("14/03/2026", "GYM", "29.90", "", "")]
    bank.append(("15/03/2026", "GYM", "29.90", "", ""))
    own = [["Day", "What", "Paid"], [date(2026, 3, 13), "Rent", 900], [date(2026, 3, 14), "Gym", 29.9]]
    own.append([date(2026, 3, 20), "Cash", 50])
    sql = """SELECT coalesce(Date, Day) AS day, Description, What, coalesce(Debit, Paid) AS amount
        FROM t FULL JOIN t2 ON Date = Day AND Debit = Paid WHERE Date IS NULL OR Day IS NULL ORDER BY 1"""
    send(bot, statement_pdf([bank]), "bank.pdf", "My bank's statement", "Got it.")
    [reply] = send(
        bot,
        documents.xlsx({"March": own}),
        "mine.xlsx",
        "Does it match mine?",
        load_named_tools,
        lambda request: use("table_query", sql=sql, files=attachments(request)),
        lambda request: request.results[0].partition("\n\n")[0],
    )
    assert reply == "[2 rows]\nday,Description,What,amount\n2026-03-15,GYM,NULL,29.90\n2026-03-20,NULL,Cash,50.00"


def test_a_form_filled_from_memory(bot):
    assert not bot.tool("memory_write", path="address.md", content="My address: Zoë Żak, 01067 Dresden").is_error

    def fill(request):
        remembered, fields = request.results
        name, code, city = re.search(r"address: (.+), (\d+) (\w+)", remembered).groups()
        by_label = {
            label: re.search(rf"(?m)^(.+?) \|.*{label}", fields)[1] for label in ("Full name", "Postal", "city")
        }
        values = dict(zip(by_label.values(), (name, code, city), strict=True))
        return use("pdf_fill", path=attachments(request)[0], values=values | {"Check Box1": True})

    texts = send(
        bot,
        form := forms.form(),
        "Anmeldung.pdf",
        "Fill this in for me",
        load_named_tools,
        lambda request: say(use("memory_search", query="address"), use("pdf_fields", path=attachments(request)[0])),
        fill,
        send_saved,
        "It only needs your signature.",
    )
    assert texts == [None, "It only needs your signature."]
    name, filled = sent_file(bot)
    assert (name, forms.drawn_text(filled, "name").strip()) == ("Anmeldung-filled.pdf", "Zoë Żak")
    assert all(forms.ink(forms.rendered(filled), each) for each in ("name", "zip", "city", "agree"))
    assert [data for key, data in bot.objects().items() if "/attachments/" in key] == [form]


def test_receipts_turned_into_an_expense_sheet_and_one_pdf(bot):
    for _ in range(2):
        bot.model.will("Noted.")
        bot.after(lambda: bot.owner.send_photo(picture(kind="JPEG")))
    rows = [["Date", "Shop", "Amount"], ["2026-03-04", "Taxi", 23.1], ["2026-03-05", "+Café", 4.2]]
    texts = bot.chat(
        "Make an expense sheet of these receipts, and one PDF of them",
        use("tool_search", query="document_create pdf_pages"),
        lambda request: say(
            use("document_create", filename="Expenses.xlsx", content=rows), use("pdf_pages", parts=attachments(request))
        ),
        lambda request: say(
            send_saved(request),
            use("table_query", sql="SELECT sum(amount) FROM t", files=[saved(request.results[0])]),
            use("telegram_read_attachment", path=saved(request.results[1])),
        ),
        lambda request: f"{request.results[1].splitlines()[2]} {request.results[2].splitlines()[0]}",
    )
    assert texts == [None, "27.30 [PDF. Pages: 2]"]
    name, data = sent_file(bot)
    assert (name, list(openpyxl.load_workbook(io.BytesIO(data)).active.values)[2][1:]) == (
        "Expenses.xlsx",
        ("+Café", 4.2),
    )


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("add up the transactions in a bank statement", "table_query"),
        ("query a spreadsheet", "table_query"),
        ("plot my expenses", "chart"),
        ("create an Excel file", "document_create"),
        ("make a Word document", "document_create"),
        ("fill in a PDF form", "pdf_fill"),
        ("merge two PDFs", "pdf_pages"),
        ("turn photos into a PDF", "pdf_pages"),
    ],
)
def test_one_search_in_other_words_finds_the_tool(bot, query, name):
    assert f"\n{name}: " in bot.tool("tool_search", query=query).text


def test_a_long_table_is_summarised_and_can_still_be_read_on_from_where_that_ends(bot):
    rows = [["Number", "Name"], *([number, f"Customer {number}"] for number in range(3000))]
    files = {
        "a.xlsx": documents.xlsx({"Notes": [["Hello"]], "All": rows}),
        "a.json": json.dumps([dict(zip(*rows[:1], row, strict=True)) for row in rows[1:]]).encode(),
        "a.txt": "".join(
            f"Dear reader, line {number} is prose{', too' * (number % 3)}.\n" for number in range(900)
        ).encode(),
    }
    for name, data in files.items():
        bot.put_object(f"chats/{bot.owner.id}/attachments/{name}", data)
    book, listing, prose = (bot.tool("telegram_read_attachment", path=f"attachments/{name}").text for name in files)
    assert "t (All): 3,000 rows, 2 columns\nColumns: Number BIGINT, Name VARCHAR" in book
    assert "t: 3,000 rows, 2 columns" in listing
    assert ("table_query" in prose, len(prose) > 20_000) == (False, True)
    last, offset = re.search(r"Customer (\d+)\n\n\[There is more.*offset=(\d+)", book).groups()
    following = bot.tool("telegram_read_attachment", path="attachments/a.xlsx", offset=int(offset)).text
    assert following.splitlines()[1].endswith(f",Customer {int(last) + 1}")


def test_a_long_statement_in_a_pdf_points_to_the_query_and_a_table_past_the_limit_warns_of_sums(bot):
    page = [("13/03/2026", f"A payment with a long name, number {number}", "9.00", "", "1.00") for number in range(40)]
    bot.put_object(f"chats/{bot.owner.id}/attachments/a.pdf", statement_pdf([page] * 12))
    bot.put_object(f"chats/{bot.owner.id}/attachments/a.csv", b"1,2\n" * 3_100_000)
    statement, huge = (
        bot.tool("telegram_read_attachment", path=f"attachments/a.{kind}").text for kind in ("pdf", "csv")
    )
    assert statement.splitlines()[1].startswith("[table_query runs SQL over all rows")
    assert huge.splitlines()[1] == "[It is too large for table_query too. Give no total from a part of it.]"


def test_a_query_becomes_a_file_whole_and_only_what_opened_a_file_marks_the_chat(bot, costs):
    sql = "SELECT t.*, range AS n, DATE '2026-03-04' AS day FROM t, range(4000) ORDER BY n, cost"
    result = bot.tool("document_create", filename="All.csv", sql=sql, files=COSTS)
    lines = bot.objects()[f"chats/{bot.owner.id}/{saved(result.text)}"].decode().splitlines()
    assert (len(lines), lines[1], lines[-1]) == (8001, "'=1+1,0.20,0,2026-03-04", "Rent,900.10,3999,2026-03-04")
    assert (result.outside, bot.tool("document_create", filename="a.csv", content="a\n1").outside) == (True, False)


def test_a_failed_query_draws_and_sends_nothing(bot, costs):
    result = bot.tool("chart", kind="bar", sql="SELECT price FROM t", files=[COSTS])
    assert (result.is_error, "Columns: Item VARCHAR" in result.text) == (True, True)
    assert (
        "This chat has no file attachments/9.csv"
        in bot.tool("chart", kind="bar", sql="FROM t", files=["attachments/9.csv"]).text
    )
    assert (photos(bot), [key for key in bot.objects() if "exports/" in key]) == ([], [])


def test_a_chart_that_telegram_refuses_is_kept_and_not_called_sent(bot, costs):
    def refuse(*_):
        raise bad_request("not enough rights to send photos to the chat")

    bot.on_telegram("sendPhoto", refuse)
    bot.on_telegram("sendDocument", refuse)
    result = bot.tool("chart", kind="pie", **QUERY)
    assert (result.is_error, result.text[:18]) == (True, "Sending it failed:")
    assert f"chats/{bot.owner.id}/{saved(result.text)}" in bot.objects()


def test_a_member_reaches_no_file_of_another_chat(bot, costs):
    theirs = f"chats/{bot.owner.id}/{COSTS}"
    calls = say(
        use("table_query", sql="FROM t", files=[COSTS]),
        use("document_create", filename="a.csv", sql="FROM t", files=[theirs]),
        use("pdf_pages", parts=[{"path": f"../{bot.owner.id}/{COSTS}"}]),
    )
    bot.chat("Go", calls, "No.", by=member(bot))
    assert [("has no file" in each, "give it as" in each) for each in bot.model.requests[-1].results] == [
        *((True, False), (True, False), (False, True))
    ]


def test_a_servers_tool_keeps_its_name_and_ours_still_queries(bot, costs, push):  # noqa: F811
    theirs = ScriptedMcpServer(bot.site, "db", [listed("query", annotations={"readOnlyHint": True})])
    push(theirs.entry(tool_name_prefix="table_", trusted=True))
    assert bot.tool("table_query").text.startswith("query got")
    assert "Rent,900.10" in bot.tool("dormouse_table_query", **QUERY).text
    assert "Rent | 900.10" in bot.tool("chart", kind="bar", send="no", **QUERY).text
    assert photos(bot) == []


def test_an_owners_tools_keep_their_names_and_no_tool_of_ours_has_a_grant(tmp_path):
    (tools := tmp_path / "tools").mkdir()
    for name in ("chart", "table_query"):
        (tools / f"{name}.py").write_text(OWNERS_TOOL.format(name=name, function=None))
    resources = template.load(project.assemble(root := tmp_path / "project", tools))["Resources"]
    specs = json.loads((root / "functions/agent_turn/dormouse_agent/catalogue.json").read_text())
    functions = {spec["name"]: spec["function"] for spec in specs}
    assert [functions[name] for name in ("chart", "dormouse_chart", "dormouse_table_query")] == [
        *("tool_own_chart", "iso_chart", "iso_table_query")
    ]
    for name in ("TableQuery", "Chart", "DocumentCreate", "PdfFields", "PdfFill", "PdfPages"):
        role = resources[resources[f"Tool{name}Function"]["Properties"]["Role"]["Fn::GetAtt"].partition(".")[0]]
        assert set(re.findall(r"'(\w+):[A-Z*]\w*'", str(role))) == {"sts"}
