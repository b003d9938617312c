"""Times a grouped sum over a bank's export on the local stack, and measures how its memory grows with the file.

The target is for a function that is running. The time of one that has to start is printed beside it.
"""

import io
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path

import xlsxwriter

from tests.support.harness import Harness

ROWS, TARGET_SECONDS, RUNS = 200_000, 3, 5
HEADER = ("Date", "Payee", "Category", "Amount", "Balance")
SQL = "SELECT category, sum(amount) FROM t GROUP BY 1 ORDER BY 1"
PEAK = """
import re, sys
from dormouse_tools.documents.queries import queries
queries.show([open(sys.argv[1], "rb").read()], sql=sys.argv[2], paths=["a"], zone="", options={})
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
Payment = tuple[date, str, str, Decimal, Decimal]


def payments(count: int) -> list[Payment]:
    rng, balance, rows = random.Random(24), Decimal(), []
    for number in range(count):
        balance += (amount := Decimal(rng.randint(-200_000, 200_000)).scaleb(-2))
        day = date(2016, 1, 1) + timedelta(number * 3650 // count)
        rows.append((day, f"Händler {rng.randint(1, 50_000)}", f"Category {rng.randint(1, 12):02}", amount, balance))
    return rows


def clean_csv(rows: list[Payment]) -> bytes:
    return "".join(",".join(map(str, row)) + "\n" for row in (HEADER, *rows)).encode()


def bank_csv(rows: list[Payment]) -> bytes:
    def german(amount: Decimal) -> str:
        return f"{amount:,.2f} €".translate(str.maketrans(",.", ".,"))

    lines = [f"{day:%d.%m.%Y};{payee};{kind};{german(one)};{german(rest)}" for day, payee, kind, one, rest in rows]
    total = f"Summe;;;{german(sum((row[3] for row in rows), Decimal()))};"
    return "\r\n".join(["Umsätze", "", ";".join(HEADER), *lines, "", total]).encode("cp1252")


def xlsx(rows: list[Payment]) -> bytes:
    with xlsxwriter.Workbook(file := io.BytesIO(), {"default_date_format": "yyyy-mm-dd"}) as book:
        sheet = book.add_worksheet()
        for index, row in enumerate((HEADER, *rows)):
            sheet.write_row(index, 0, row)
    return file.getvalue()


def json_list(rows: list[Payment]) -> bytes:
    names = ("day", "to", "category", "amount")
    objects = [dict(zip(names, (str(day), payee, kind, float(one)), strict=True)) for day, payee, kind, one, _ in rows]
    return json.dumps(objects, separators=(",", ":"), ensure_ascii=False).encode()


FORMATS: dict[str, Callable[[list[Payment]], bytes]] = {
    "clean CSV": clean_csv,
    "a German bank's CSV": bank_csv,
    "JSON": json_list,
    "xlsx": xlsx,
}


def seconds(bot: Harness, data: bytes, rows: list[Payment], *, is_cold: bool) -> float:
    """Returns the median time of a call, whose sum must be right."""
    bot.put_object(f"chats/{bot.owner.id}/attachments/1-export", data)
    expected, times = f"Category 01,{sum(row[3] for row in rows if row[2] == 'Category 01')}\n", []
    for _ in range(RUNS):
        if is_cold:
            bot.stack.processes.kill("ToolTableQueryFunction", idle_too=True)
        began = time.perf_counter()
        text = bot.tool("table_query", sql=SQL, files=["attachments/1-export"]).text
        times.append(time.perf_counter() - began)
        assert expected in text, text
    return statistics.median(times)


def peak_mb(data: bytes) -> float:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "file")).write_bytes(data)
        return int(subprocess.check_output([sys.executable, "-c", PEAK, path, SQL])) / 1024


def main() -> int:
    bot, rows, missed = Harness(), payments(ROWS), False
    bot.reset()
    with bot.stack:
        bot.tool("time_now")
        for name, build in FORMATS.items():
            cold, taken = seconds(bot, data := build(rows), rows, is_cold=True), seconds(bot, data, rows, is_cold=False)
            peaks = [*(peak_mb(build(rows[:count])) for count in (10, ROWS // 4, ROWS // 2)), peak_mb(data)]
            growth = (peaks[3] - peaks[0]) / (peaks[2] - peaks[0])
            missed |= taken > TARGET_SECONDS or growth > 2.2
            memory = ", ".join(f"{peak:.0f}" for peak in peaks)
            print(f"{name}, {len(data) / 10**6:.1f} MB: {taken:.1f} s, cold {cold:.1f} s")
            print(f"  Peak MB with 10 rows, a quarter, half and all: {memory}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
