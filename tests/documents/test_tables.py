"""Files as banks and people save them give the same table as a clean one."""

import json
import random
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from fpdf import FPDF

from dormouse.reading.tables import grid
from dormouse.sdk import ToolError
from tests.support import documents
from tests.support.tables import PAYMENTS, TOTAL, answer, column, statement_pdf, values, workbook

FILES = Path(__file__).with_name("files")


def german(amount):
    return f"{amount:,.2f}".translate(str.maketrans(",.", ".,"))


def lines(row, header, before=(), after=(), end="\n"):
    return end.join([*before, *header, *(row(*payment) for payment in PAYMENTS), *after]) + end


def semicolons(day, payee, amount):
    return f"{day:%d.%m.%Y};{payee};{german(amount)}"


def commas(day, payee, amount):
    return f'{day},"{payee}",{amount}'


def html_row(day, payee, amount):
    return f"<tr><td>{day:%d/%m/%Y}<td><a href='https://example.org/'>{payee}</a><td>{amount:,}"


CLEAN, GERMAN = ["Date,Payee,Amount"], ["Buchungstag;Empfänger;Betrag"]
STATEMENTS = {
    "clean": lines(commas, CLEAN),
    "no header": lines(commas, []),
    "semicolons": lines(semicolons, GERMAN),
    "a code page and CR LF": lines(semicolons, GERMAN, end="\r\n").encode("cp1252"),
    "UTF-16 and tabs": lines(lambda *each: semicolons(*each).replace(";", "\t"), ["a\tb\tc"]).encode("utf-16"),
    "a mark and a sep line": "\ufeffsep=;\n" + lines(semicolons, GERMAN),
    "a delimiter at each line's end": lines(lambda *each: semicolons(*each) + ";", [GERMAN[0] + ";"]),
    "spaces after commas": lines(lambda day, payee, amount: f'{day}, "{payee}", {amount}', ["Date, Payee, Amount"]),
    "bars": lines(lambda day, payee, amount: f"{day}|{payee}|{amount}", ["Date|Payee|Amount"]),
    "brackets and dollars": lines(
        lambda day, payee, amount: (
            f'{day:%m/%d/%y},"{payee}","{"(" * (amount < 0)}${abs(amount):,}{")" * (amount < 0)}"'
        ),
        CLEAN,
    ),
    "a minus behind": lines(
        lambda day, payee, amount: f"{day:%d.%m.%y};{payee};{german(abs(amount))}{'-' * (amount < 0)} €", GERMAN
    ),
    "month names, CR and DR": lines(
        lambda day, payee, amount: f'{day:%d %b %Y},"{payee}",{abs(amount)} {"DR" if amount < 0 else "CR"}', CLEAN
    ),
    "compact dates": lines(
        lambda day, payee, amount: f'"{day:%Y%m%d}","{payee}","{german(amount)}"', ["Datum,Naam,Bedrag"]
    ),
    "a title": lines(commas, CLEAN, ["Statement for January, February", ""]),
    "a padded title and empty rows": lines(lambda *each: commas(*each) + "\n,,\n", CLEAN, ["Statement,,", ",,"]),
    "account details": lines(
        semicolons, GERMAN, ["Konto:;DE02120300000000202051", "Von:;01.01.2026", "Kontostand:;1.208,44 EUR", ""]
    ),
    "account details with no gap": lines(commas, CLEAN, ["Account,Current", "Balance,1208.44", "From,2026-01-01"]),
    "a totals row": lines(commas, CLEAN, after=[f"Total,,{TOTAL}"]),
    "a totals row that is wrong": lines(commas, CLEAN, after=[",TOTAL:,5.00"]),
    "a totals row with a date": lines(commas, CLEAN, after=[f"2026-02-28,Total,{TOTAL}"]),
    "a totals row with no label": lines(commas, CLEAN, after=["", f",,{TOTAL}"]),
    "a totals row in another language": lines(semicolons, GERMAN, after=[f";Kopā;{german(TOTAL)}"]),
    "balances": lines(
        commas, [*CLEAN, "2026-01-01,Opening balance,100.00"], after=["2026-02-28,Closing Balance,1308.44"]
    ),
    "a footer": lines(commas, CLEAN, after=["", "Generated on 1 March 2026", "Number of transactions:,5"]),
    "a footer with no gap": lines(semicolons, GERMAN, after=["* noch nicht gebucht"]),
    "a rule below the header": lines(commas, [*CLEAN, "********,********,********"]),
    "a summary below": lines(commas, CLEAN, after=["", "STATEMENT SUMMARY :-", ",Debits,Credits", ",3,2"]),
    "a total above": lines(commas, [*CLEAN, f",Total,{TOTAL}"]),
    "each line saved as one cell": lines(lambda *each: '"' + commas(*each).replace('"', '""') + '"', CLEAN),
    "a repeated header": lines(lambda *each: f"{commas(*each)}\n{CLEAN[0]}", CLEAN),
    "a summary table above": lines(commas, CLEAN, ["Account,Currency,Balance", "Current,EUR,1208.44", ""]),
    "a web page named xls": lines(html_row, ["<html><h1>Bank</h1><table><tr><th>Date<th>Payee<th>Amount"]),
    "a Markdown table": lines(lambda *each: "|{}|{}|{}|".format(*each), ["|Date|Payee|Amount|", "|---|---|--:|"]),
    "JSON": json.dumps(
        [{"date": str(day), "payee": payee, "amount": float(amount)} for day, payee, amount in PAYMENTS]
    ),
    "JSON Lines": lines(lambda day, payee, amount: f'{{"d": "{day}", "p": "{payee}", "a": {amount}}}', []),
    "JSON from a chat": "```json\n" + json.dumps([list(map(str, each)) for each in PAYMENTS], indent=1) + "\n```\n",
    "a spreadsheet's day numbers": lines(lambda day, *rest: commas((day - date(1899, 12, 30)).days, *rest), CLEAN),
    "no-break spaces": lines(commas, CLEAN).replace(" ", "\xa0"),
    "xlsx with a cover": documents.xlsx({"Cover": [["Statement"], ["2026 Q1"]], "S": [["a", "b", "c"], *PAYMENTS]}),
    "nested JSON": json.dumps(
        {
            "data": {
                "list": [{"d": str(day), "to": {"name": payee}, "a": str(amount)} for day, payee, amount in PAYMENTS]
            }
        }
    ),
    "xlsx": documents.xlsx({"S": [["Statement"], [], ["Date", "Payee", "Amount"], *PAYMENTS, ["Total", None, TOTAL]]}),
    "xlsx of texts": documents.xlsx(
        {"S": [GERMAN[0].split(";"), *(semicolons(*each).split(";") for each in PAYMENTS)]}
    ),
}


@pytest.mark.parametrize("name", STATEMENTS)
def test_a_statement_gives_the_same_rows_however_it_was_saved(name):
    assert values(STATEMENTS[name]) == PAYMENTS


@pytest.mark.parametrize("name", ["statement.xls", "statement.ods", "statement.fods"])
def test_other_workbooks_give_them_too_and_keep_the_zeros_that_a_format_shows(name):
    assert values((FILES / name).read_bytes()) == [(*payment, "01067") for payment in PAYMENTS]


def test_what_is_left_out_is_quoted_with_its_row():
    _, notes = answer(lines(commas, CLEAN, ["Statement", ""], [f"Total,,{TOTAL}", "", "Printed today"]))
    assert "t (attachments/1-file): 5 rows, 3 columns\nColumns: Date DATE, Payee VARCHAR, Amount DECIMAL(28,2)" in notes
    assert 'above the header: row 1 "Statement"' in notes
    assert 'totals or balances: row 9 "Total | 1208.44"' in notes
    assert 'footers: row 11 "Printed today"' in notes


@pytest.mark.parametrize(
    "text",
    [
        "Name,Score\nAnn,1\nBob,2\nCem,3",
        "Name,Score\nBob,absent\nAnn,5\nCem,3\nDan,4",
        "Name,Score,Age\nBob,,\nAnn,5,30\nCem,3,31\nDan,,",
        "Company,Country,Revenue\nShell,UK,380\nTotal,France,260\nBP,UK,240",
        "Item,Price\nTotal Recall,5\nAlien,6\nSum of All Fears,7",
        "Name,City\nAnn,Rome\nBob,\nTotal,Oslo",
        "Item,Due,Amount\nVenue,TBD,TBD\nBand,2026-03-01,800\nCake,2026-03-02,90\nCar,2026-03-05,200",
        "Datum,Art,Text,Umsatz\n13.01.2026,Karte,A,-5\n14.01.2026,Übertrag,Sparplan,-500\n15.01.2026,Karte,B,-7",
        "Date,Payee,Amount\n2026-01-01,New Balance,80.00\n2026-01-02,B,5.00\n,Total Wine & More,55.00",
        "Name\nAnn\nMüller, Bob\nCem\nDan\nEve",
        "Amount\n12,50\n3,10\n1.200,00",
        "Category,2024,2025\nRent,900,950\nFood,300,310",
        "Date,Payee,Amount\n2026-01-01,A,5.00\n2026-01-02,B,5.00\n2026-01-03,C,10.00",
        "Date,Payee,Amount\nPending,Shop,7.00\n2026-01-01,A,5.00\n2026-01-02,B,6.00\n2026-01-03,C,1.00\n,Late,2.00",
        "Date,Payee,Amount\n2026-01-01,A,5.00\n2026-01-01,A,5.00\n\n2026-01-02,B,\n\n2026-01-03,C,1.00",
    ],
)
def test_no_row_of_a_plain_table_is_taken_for_a_header_or_a_total(text):
    header, *rows = filter(None, text.splitlines())
    table, notes = answer(text)
    assert (len(table.rows), table.header[0]) == (len(rows), header.split(",")[0]), notes
    assert "Left out" not in notes


@pytest.mark.parametrize(
    "last", ["Monthly total (EUR),1250.60", "Gesamtkosten,1251", "Outgoings,1250.60", "Amount due,9"]
)
def test_a_total_is_left_out_under_a_longer_label_a_new_one_or_rounded(last):
    text = f"Item,Cost\nRent,900\nFood,300.10\nBus,50.50\n{last}"
    assert values(text, sql="SELECT sum(cost) FROM t") == [(Decimal("1250.60"),)]
    assert len(values(text, keep_totals=True)) == 4


def test_amounts_above_and_below_a_table_do_not_make_the_comma_its_delimiter():
    text = lines(semicolons, GERMAN, ["Kontostand;2.854,80", "Saldo alt;1,00"], ["", "Alter Kontostand;1,00"])
    assert values(text.replace("Rent, flat", "Rent flat"), sql="SELECT sum(betrag) FROM t") == [(TOTAL,)]


def test_durations_add_up_and_a_workbook_with_several_currencies_says_so():
    def build(book):
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Hours", "Card spend"])
        for row, sign in enumerate("$€", 1):
            sheet.write(row, 0, row * 0.75, book.add_format({"num_format": "[h]:mm"}))
            sheet.write(row, 1, 12000, book.add_format({"num_format": f'"{sign}"0'}))

    rows, notes = answer(workbook(build), sql='SELECT sum(epoch(hours)) / 3600, max(hours), sum("Card spend") FROM t')
    assert rows.rows == [[54, "36:00:00", 24000]]
    assert "Column 2 is formatted in $, €" in notes


def test_subtotals_are_left_out_and_a_total_that_is_not_one_is_named():
    budget = "Item,Cost\nRent,900\nPower,100\nHome Total,1000\nBread,5\nTotal food,5\nGrand total,1005"
    assert values(budget, sql="SELECT sum(cost), count(*) FROM t") == [(1005, 3)]
    assert "Kept, but may be a total" in answer("Firm,Land,Size\nShell,UK,38\nTotal,FR,26\nBP,UK,24")[1]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234,56", "-0,5", "12"], ["1234.56", "-0.50", "12.00"]),
        (["1,234.56", "(12.00)", "12.00-", "+3.00", "\u22124.00"], ["1234.56", "-12.00", "-12.00", "3.00", "-4.00"]),
        (["-$1,200.00", "$-5.00", "$ (7.25)", "($.50)"], ["-1200.00", "-5.00", "-7.25", "-0.50"]),
        (["1\xa0234,50 zł", "-12 000,00 zł"], ["1234.50", "-12000.00"]),
        (["CHF 1'234.50", "CHF 12.–"], ["1234.50", "12.00"]),
        (["₹12,34,567.50", "₹5.00"], ["1234567.50", "5.00"]),
        (["１,２００円", "▲300円"], ["1200", "-300"]),
        (["12,00 S", "5,00 H"], ["-12.00", "5.00"]),
        (["12.00", "5.00 CR"], ["12.00", "-5.00"]),
        (["7.5%", "10%"], ["7.50", "10.00"]),
        (["1.5E-3", "2"], ["0.0015", "2.0000"]),
        (["0.125", "1.250"], ["0.125", "1.250"]),
        (["1.234.567", "1.234"], ["1234567", "1234"]),
        (["5.00", "-", "n/a", ""], ["5.00", "", "", ""]),
        (["0000012.50", "0000100.00"], ["12.50", "100.00"]),
    ],
)
def test_numbers_are_read_as_they_are_meant(cells, expected):
    found, notes = column(cells)
    assert found == expected
    assert "VARCHAR, x VARCHAR" not in notes
    assert "Ambiguous" not in notes or "円" in cells[0]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", ["01067", "10115"]),
        ("x", ["12345678901234567890", "5"]),
        ("x", ["4111111111111111", "5500000000000004"]),
        ("x", ["1234567890", "9876543210"]),
        ("x", ["+4917012345678", "+4917087654321"]),
        ("x", ["12", "13", "14a"]),
        ("x", ["INV 123", "INV 124"]),
        ("x", ["1.2.10", "1.3.11"]),
        ("x", ["12E3", "15E2"]),
        ("Account No.", ["12345678", "87654321"]),
        ("Sort Code", ["20-11-33", "30-12-34"]),
        ("Country", ["NA", "-", "None", "DE"]),
    ],
)
def test_what_only_looks_like_a_number_or_a_date_stays_as_written(name, cells):
    found, notes = column(cells, name)
    assert (found, notes.splitlines()[1][-7:]) == (cells, "VARCHAR")


def test_large_amounts_are_numbers_and_a_cell_quoted_for_excel_is_unwrapped():
    assert values("Item,Amount\nHouse,1500000000\nLand,2500000000", sql="SELECT sum(amount) FROM t") == [(4 * 10**9,)]
    assert column(['="00123"', "'00456"])[0] == ["00123", "00456"]


def test_money_adds_up_exactly():
    rng = random.Random(24)
    amounts = [Decimal(rng.randint(-(10**13), 10**13)) / 100 for _ in range(3000)]
    text = "Payee;Betrag\n" + "".join(f"x;{german(amount)}\n" for amount in amounts)
    assert values(text, sql="SELECT sum(betrag) FROM t") == [(sum(amounts),)]
    noisy = documents.xlsx({"S": [["a", "b"], ["x", 0.1 + 0.2], ["y", 1000.1 - 1000], ["z", 19.99]]})
    assert values(noisy, sql="SELECT sum(b), typeof(any_value(b)) FROM t") == [(Decimal("20.39"), "DECIMAL(28,2)")]


def test_numbers_with_different_decimals_lose_none_where_they_meet():
    files = "a,x\nk,29.95", "a,y\nk,30.0\nk,0.5", "a,z\nk,0.1234", "a,w\nk,30"
    sql = "SELECT coalesce(x, y), coalesce(z, x), x = y, x = w, sum(x) OVER () = sum(w) OVER () FROM t, t2, t3, t4"
    assert set(values(*files, sql=sql)) == {(Decimal("29.95"), Decimal("0.1234"), False, False, False)}
    sql = "SELECT sum(x) FROM t UNION ALL SELECT sum(y) FROM t2 UNION ALL SELECT sum(w) FROM t4"
    assert values(*files, sql=sql) == [(Decimal("29.95"),), (Decimal("30.5"),), (30,)]


def test_an_empty_cell_of_a_table_with_one_column_is_a_row():
    assert values('[{"a": 1}, {"a": null}, {"a": 2}]') == [(1,), (None,), (2,)]


def test_a_cell_that_is_no_number_is_named_and_kept_beside_its_column():
    rows, notes = answer("Payee,Amount\nA,1.50\nB,pending\nC,2.00")
    assert rows.rows == [["A", Decimal("1.50"), None], ["B", None, "pending"], ["C", 2, None]]
    assert '1 NULL for cells that are no number, such as "pending". See Amount_text' in notes


def test_mixed_currencies_get_a_column_and_a_warning():
    rows, notes = answer("Payee,Amount\nA,€1.50\nB,$2.00")
    assert (rows.column(2), "It mixes $, €" in notes) == (["€", "$"], True)


@pytest.mark.parametrize(
    ("cells", "options", "first", "said"),
    [
        (["1.234", "12"], {}, "1.234", '1.234 is read as 1.234. If it means 1234, set decimal_mark ","'),
        (["1,234", "12"], {}, "1234", '1,234 is read as 1234. If it means 1.234, set decimal_mark ","'),
        (["1.234", "12"], {"delimiter": ";"}, "1234", "1.234 is read as 1234"),
        (["$3.499", "$3.599"], {}, "3.499", "$3.499 is read as 3.499"),
        (["1.234 €", "12 €"], {}, "1234", "1.234 € is read as 1234"),
        (["1.234", "12"], {"decimal_mark": ","}, "1234", "1.234 is read as 1234"),
        (["03/04/2026", "05/04/2026"], {}, "2026-04-03", "03/04/2026 is read as 3 April, day first"),
        (["03/04/2026"], {"zone": "America/Chicago"}, "2026-03-04", "03/04/2026 is read as 4 March, month first"),
        (["03/04/2026"], {"date_order": "month first"}, "2026-03-04", 'set date_order "day first"'),
        ([f"{each}/26" for each in ("01/05", "01/09", "02/01", "02/07", "03/02")], {}, "2026-01-05", "month first"),
        (["26-01-13", "26-01-14", "26-02-03"], {}, "2026-01-13", "26-01-13 is read as 2026-01-13, year first"),
        (["26-01-13"], {"date_order": "year first"}, "2026-01-13", "year first"),
        (["03/04", "05/06"], {}, "03/04", "03/04 is read as 3 April"),
    ],
)
def test_an_ambiguous_column_is_named_with_the_reading_that_was_used(cells, options, first, said):
    found, notes = column(cells, **options)
    assert found[0] == first
    assert "x: Ambiguous: " in notes
    assert said in notes


def test_one_day_of_each_month_over_years_is_not_taken_for_a_year():
    cells = [f"25/{month:02}/{year}" for year in range(21, 26) for month in (1, 7)]
    assert column(cells)[0][:3] == ["2021-01-25", "2021-07-25", "2022-01-25"]


def test_one_cell_settles_its_column_whatever_is_asked_for_and_another_column_decides_a_guess():
    found, notes = column(["03/04/2026", "03/25/2026"], date_order="day first")
    assert (found, "Ambiguous" in notes) == (["2026-03-04", "2026-03-25"], False)
    assert values('a,b\n1.234,"5,50"\n2.000,"6,00"', sql="SELECT sum(a) FROM t") == [(3234,)]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *((cell, "2026-03-14") for cell in ("14.03.26", "2026/3/14", "14-Mar-26", "March 14, 2026", "14. März 2026")),
        *((cell, "2026-03-14") for cell in ("2026年3月14日", "14 марта 2026 г.", "Sat, 14th Mar 2026")),
        ("14 de marzo de 2026", "2026-03-14"),
        ("14 juil. 1989", "1989-07-14"),
        ("3/14/2026 12:05 AM", "2026-03-14 00:05:00"),
        ("2026-03-14T13:05:09+01:00", "2026-03-14 13:05:09"),
    ],
)
def test_dates_are_read_in_their_usual_spellings(cell, expected):
    assert column([cell])[0] == [expected]


def test_a_quote_that_is_never_closed_takes_no_later_row_with_it():
    rows, notes = answer(
        'Item,Cost\n"Pipe 5,1.00\nTV 32",2.00\n"Big" box,3.00\n"Two\nlines",4.00\nLast,5.00\n'.replace('TV 32"', "TV")
    )
    assert sum(rows.column(1)) == 15
    assert "1 lines have a quotation mark that is never closed" in notes


def test_a_row_with_too_many_cells_is_named():
    assert 'wrong column: row 3 "Smith | Jo | 2.00"' in answer("Name,Cost\nA,1.00\nSmith, Jo,2.00\nB,3.00\nC,4.00")[1]


def test_columns_get_names_that_can_be_told_apart_and_a_wrong_header_can_be_corrected():
    rows, notes = answer('Cost,cost,,"Unit\n price",Order\n1,2,3,4,5')
    assert rows.header == ["Cost", "cost_2", "column3", "Unit price", "Order"]
    assert '"Unit price" BIGINT, "Order" BIGINT' in notes
    assert answer("a,b\nc,d\ne,f", header_row=2)[0].rows == [["e", "f"]]
    assert len(answer("a,b\nc,d\ne,f", header_row=0)[0].rows) == 3


def test_a_header_of_two_lines_and_merged_cells_are_filled_in():
    def build(book):
        sheet = book.add_worksheet()
        sheet.merge_range("A1:A2", "Team")
        sheet.merge_range("B1:C1", "Sales")
        sheet.write_row("B2", ["Plan", "Actual"])
        sheet.merge_range("A3:A4", "North")
        sheet.write_row("B3", [10, 20])
        sheet.write_row("B4", [30, 45])

    rows, _ = answer(workbook(build))
    assert (rows.header, rows.rows) == (["Team", "Sales Plan", "Sales Actual"], [["North", 10, 20], ["North", 30, 45]])


def test_a_workbook_keeps_its_types_and_says_what_its_values_do_not_show():
    def build(book):
        book.add_worksheet("Empty")
        sheet = book.add_worksheet("Data")
        sheet.write_row(0, 0, ["Zip", "When", "Paid", "Sum"])
        for row in (1, 2):
            sheet.write(row, 0, 1067 * row**4, book.add_format({"num_format": "00000"}))
            sheet.write_row(row, 1, [datetime.fromisoformat("2026-03-04 09:30"), True])
        sheet.write_formula(1, 3, "=1+1", value=2)
        sheet.write_formula(2, 3, "=1/0", value="#DIV/0!")
        sheet.set_row(2, options={"hidden": True})

    rows, notes = answer(workbook(build))
    assert rows.rows[0] == ["01067", datetime.fromisoformat("2026-03-04 09:30"), True, 2]
    assert rows.rows[1][0] == "17072"
    assert "1 cells hold an error" in notes
    assert "1 rows are hidden" in notes
    assert "1 formulas have no saved result" in answer(documents.xlsx({"S": [["a", "b"], ["x", 1], ["y", "=1+1"]]}))[1]


def test_further_files_sheets_and_tables_get_names_that_are_stated():
    book = documents.xlsx({"Jan": [["a", "b"], ["x", 1]], "Feb 2026": [["a", "b"], ["x", 2]]})
    stacked = "Item,Cost\nRent,900\nFood,300\n\nIncome\nSource,Gross,Tax\nJob,3000,500"
    rows, notes = answer(
        book, stacked, sql="SELECT t.b, f.b, sum(cost), any_value(gross) FROM t, t_feb_2026 f, t2, t2_2 GROUP BY ALL"
    )
    assert rows.rows == [[1, 2, 1200, 3000]]
    assert "t_feb_2026 (attachments/1-file, Feb 2026): 1 rows" in notes


@pytest.mark.parametrize("repeats_header", [True, False])
def test_a_statement_in_a_pdf_is_one_table_over_its_pages(repeats_header):
    pages = [
        [
            ("01/03/2026", "Balance brought forward", "", "", "1,000.00"),
            ("02/03/2026", "Card payment", "12.10", "", "987.90"),
            ("", "Corner Bakery, Leeds", "", "", ""),
            ("03/03/2026", "Salary", "", "2,500.00", "3,487.90"),
            ("14/03/2026", "Direct debit", "", "", ""),
            ("", "Water board", "45.20", "", "3,442.70"),
        ],
        [("15/03/2026", "Rent", "1,234.56", "", "2,208.14"), ("", "Bus", "2.00", "", "2,206.14")],
        [("20/03/2026", "Refund", "", "0.30", "2,206.44"), ("", "Total", "1,293.86", "2,500.30", "")],
    ]
    rows, notes = answer(statement_pdf(pages, repeats_header=repeats_header), sql="SELECT * EXCLUDE balance FROM t")
    assert rows.rows[:3] == [
        [date(2026, 3, 2), "Card payment Corner Bakery, Leeds", Decimal("12.10"), None],
        [date(2026, 3, 3), "Salary", None, 2500],
        [date(2026, 3, 14), "Direct debit Water board", Decimal("45.20"), None],
    ]
    assert [(row[0].day, row[1]) for row in rows.rows[3:]] == [(15, "Rent"), (15, "Bus"), (20, "Refund")]
    assert '"Total | 1,293.86 | 2,500.30"' in notes


@pytest.mark.parametrize("align", ["T", "M", "B"])
def test_a_wrapped_cell_stays_with_its_amount_wherever_in_the_row_that_stands(align):
    payees = ["Card payment to a marketplace with a very long name, for order 123-4567 of some day", "Shop", "Salary"]
    expected = [(date(2026, 1, 13), payees[number % 3], Decimal(number) + Decimal("1.25")) for number in range(40)]
    pdf = FPDF(unit="pt")
    pdf.set_font("helvetica", size=9)
    pdf.add_page()
    rows = [("Date", "Payee", "Amount"), *([str(cell) for cell in row] for row in expected)]
    with pdf.table(rows, v_align=align, borders_layout="NONE", padding=3, line_height=11, text_align=("L", "L", "R")):
        pass
    assert values(bytes(pdf.output())) == expected


@pytest.mark.parametrize("is_one_page", [True, False])
def test_the_sections_of_a_statement_become_a_column_since_they_give_the_sign(is_one_page):
    header = ("Date", "Description", "Amount")
    deposits = [("DEPOSITS",), header, ("01/14/2026", "Payroll", "2,000.00"), ("01/28/2026", "Refund", "10.00")]
    withdrawals = [("WITHDRAWALS",), header, ("01/15/2026", "Rent", "900.00"), ("01/16/2026", "Power", "80.00")]
    data = statement_pdf([deposits + withdrawals] if is_one_page else [deposits, withdrawals], header=())
    sql = "SELECT section, sum(amount) FROM t GROUP BY 1 ORDER BY 1"
    assert values(data, sql=sql) == [("DEPOSITS", 2010), ("WITHDRAWALS", 980)]


def test_a_credit_mark_on_the_line_below_its_amount_counts():
    rows = [
        ("13/01/2026", "Shop", "45.20"),
        ("14/01/2026", "Thank you", "500.00"),
        ("", "", "CR"),
        ("15/01/2026", "Bus", "3.00"),
    ]
    data = statement_pdf([rows], header=("Date", "Description", "Amount"))
    assert values(data, sql="SELECT sum(amount) FROM t") == [(Decimal("-451.80"),)]


def test_a_key_in_a_cell_is_redacted_before_a_query_can_cut_it_up():
    book = documents.xlsx({"S": [["Name", "Key"], ["a", "sk-ant-api03-" + "Ab1" * 20], ["b", "none set"]]})
    assert values(book, sql="SELECT reverse(key) FROM t LIMIT 1") == [("[REDACTED]"[::-1],)]


@pytest.mark.parametrize(
    ("file", "said"),
    [
        (" \n\n", "It is empty"),
        (",,\n,,\n", "No table was found"),
        ('[{"a": 1}, {"a": ', "JSON is damaged or cut short at line 1"),
        (documents.xlsx({"S": [["a"], [1]]})[:-200], "damaged or cut short"),
        (documents.zipped({"a.csv": "a,b"}), "It is a zip file"),
        (documents.pdf(documents.pdf_page_text("Dear Ann")), "No table was found"),
        (documents.pdf(documents.pdf_page_text("a"), password=b"x"), "encrypted"),
        (documents.pdf(b"0 0 9 9 re f"), "Pages 1 are scans"),
        (b"\x89PNG\r\n\x1a\n", "It is a picture"),
        (bytes(range(256)), "binary data"),
        (",".join(map("c{}".format, range(501))) + "\n" + "1," * 500 + "1", "501 columns, and the limit is 500"),
    ],
    ids=range(11),
)
def test_a_file_with_no_table_is_named_with_the_cause(file, said):
    with pytest.raises(ToolError, match=rf"^attachments/1-file: .*{said}"):
        answer(file)


def test_too_many_cells_are_refused(monkeypatch):
    monkeypatch.setattr(grid, "MAX_CELLS", 10)
    with pytest.raises(ToolError, match="cells, which is the limit"):
        answer("a,b\n1,2\n3,4", "a,b\n1,2\n3,4\n5,6\n7,8")


def test_any_mix_of_odd_cells_gives_a_table_or_a_clear_error():
    rng = random.Random(24)
    cells = ["", "", "1", "0", "1,5", "1.234", "(3)", "Total", '"', 'a"b', "03/04/26", "31.02.2026", "€", "-", "1e+99"]
    cells += ["Date", "\\N", "NULL", "\u0663", "²", "x\ty", "2026", "9" * 30, ".5", "5.", "Jan 3", "0001-01-01", "5%"]
    for _ in range(150):
        pool, delimiter = rng.sample(cells, rng.randint(1, 6)), rng.choice(",;\t")
        rows = [delimiter.join(rng.choices(pool, k=rng.randint(1, 4))) for _ in range(rng.randint(1, 8))]
        try:
            assert answer("\n".join(rows))[0].header
        except ToolError as error:
            assert str(error).startswith("attachments/1-file: "), rows
