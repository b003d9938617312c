"""Whole jobs from a phone, with the programs that the layer ships. Each call finds a new environment."""

import re
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image
from werkzeug import Response

from dormouse_cli.local.sandbox import confinement
from dormouse_cli.local.server import Server
from tests.support import documents, harness
from tests.support.model import text_of, use
from tests.support.shell_commands import COMMANDS
from tests.support.workspace import FUNCTION, GitHost, enable_workspace, force_cold_start, sh

pytestmark = pytest.mark.timeout(600)

WHEELS = Path(__file__).parents[2] / ".tools/wheels"
GLIBC = {"libc", "libdl", "libm", "libpthread", "libresolv", "librt", "libutil"}
SHOP = {
    "shop/__init__.py": "",
    "shop/prices.py": "def with_discount(price, percent):\r\n    return price - percent\r\n",
    "tests/test_prices.py": (
        "import unittest\nfrom shop.prices import with_discount\n\nclass Prices(unittest.TestCase):\n"
        "    def test_discount(self):\n        self.assertEqual(with_discount(200, 10), 180)\n"
    ),
}
CHART = """
import sys
from collections import Counter
from openpyxl import load_workbook
from PIL import Image, ImageDraw

totals = Counter()
for region, amount in load_workbook(sys.argv[1]).active.iter_rows(min_row=2, values_only=True):
    totals[region] += amount
chart = Image.new("RGB", (400, 300), "white")
for place, total in enumerate(totals.values()):
    ImageDraw.Draw(chart).rectangle((50 + place * 150, 300 - total, 150 + place * 150, 300), "blue")
chart.save("chart.png")
print(dict(totals))
"""


@pytest.fixture
def bot(bot, monkeypatch):
    monkeypatch.setattr(harness, "WAIT_SECONDS", 300)
    applies = confinement.find()
    assert applies.kind == "bubblewrap" and applies.layer, applies.summary
    enable_workspace(bot)
    return bot


def steps(bot, *pairs):
    """Replies of the model, each given once the last result is seen to hold these words and the function is killed."""

    def step(words, reply):
        def answer(request):
            result = text_of(request.last)
            assert words in result, result
            force_cold_start(bot)
            return reply(result) if callable(reply) else reply

        return answer

    return [step(*pair) for pair in pairs]


def test_a_repository_is_cloned_a_bug_fixed_its_tests_run_and_the_diff_shown(bot, tmp_path, monkeypatch):
    with GitHost(tmp_path).reachable(bot, monkeypatch) as host:
        url = host.publish("private/shop", SHOP)
        fix = {"old_string": "price - percent\n", "new_string": "price - price * percent / 100\n"}
        looking = steps(
            bot,
            ("discount", use("git", operation="clone", url=url)),
            ("Cloned into shop", use("bash", command="cd shop && rg -l with_discount | sort")),
            ("shop/prices.py\ntests/test_prices.py", use("diagnostics")),
        )
        [request] = bot.chat(f"Discounts are wrong in {url}, as in discount(200, 10)", *looking)
        assert "it runs code" in request and "any command in the sandbox" in request
        bot.model.will(
            *steps(
                bot,
                ("190 != 180", use("find_symbol", name="with_discount")),
                ("shop/shop/prices.py:1-2 function", use("read_file", path="shop/shop/prices.py")),
                ("2\t    return price - percent", use("edit_file", path="shop/shop/prices.py", **fix)),
                ("Edited", use("bash", command="python -m unittest discover -s tests", cwd="shop")),
                ("\nOK", use("git", operation="diff")),
                ("1 file changed", lambda result: f"Fixed:\n```diff\n{result}\n```"),
            )
        )
        *_, reply = bot.press("Allow for this task")
        assert "-    return price - percent\n+    return price - price * percent / 100\n" in f"{reply}\n"
        assert len(bot.items("approvals")) == 1

        pushing = steps(
            bot,
            ("Push", use("git", operation="commit", message="Take the discount as a percentage")),
        )
        bot.chat("Push it to a branch", *pushing)
        bot.model.will(*steps(bot, ("1 file", use("git", operation="push", url=url, ref="fix"))))
        assert "sends commits" in bot.press("Allow for this task")[-1]
        bot.model.will(*steps(bot, ("[new branch]", "Pushed")))
        assert bot.press("Approve")[-1] == "Pushed"
        assert host.git("private/shop", "diff", "--numstat", "main", "fix") == "1\t1\tshop/prices.py"


def test_a_spreadsheet_is_analysed_by_a_script_and_the_chart_sent_back(bot):
    def index(request):
        if request.path == "/":
            return Response(
                "".join(f'<a href="{each.name}">{each.name}</a>' for each in WHEELS.glob("*.whl")), mimetype="text/html"
            )
        return Response((WHEELS / request.path[1:]).read_bytes())

    sheet = documents.xlsx({"Sales": [["Region", "Amount"], ["North", 120], ["South", 80], ["North", 90]]})
    server = Server(index)
    with bot.setting(FUNCTION, DORMOUSE_ALLOW_PRIVATE_HOSTS=f"127.0.0.1:{server.port}"):
        bot.model.will(
            *steps(
                bot,
                ("sales.xlsx", lambda text: use("workspace_import", path=re.search(r"attachments/[\w.-]+", text)[0])),
                ("It is in", use("bash", command=f"pip install --no-index -f {server.url}/ openpyxl pillow")),
            )
        )
        bot.after(lambda: bot.owner.send_file(sheet, "sales.xlsx", caption="Chart these by region"))
        bot.model.will(
            *steps(
                bot,
                ("Successfully installed", use("write_file", path="chart.py", content=CHART)),
                ("Created", use("bash", command="python chart.py attachments/*.xlsx")),
                ("{'North': 210, 'South': 80}", use("read_file", path="chart.png")),
                ("PNG picture", use("workspace_export", path="chart.png")),
                ("exports/", lambda result: use("telegram_send_photo", path=result.split()[-1], caption="Sales")),
                ("as message", "North leads."),
            )
        )
        assert bot.press("Allow for this task")[-2:] == ["Sales", "North leads."]
    server.close()
    [photo] = [message["photo"][-1] for message in bot.sent() if "photo" in message]
    chart = Image.open(BytesIO(bot.telegram_state.file(photo["file_id"]))).convert("RGB")
    assert chart.getpixel((100, 100))[0] < 50 < chart.getpixel((250, 100))[0]


@pytest.mark.parametrize("how", ["bubblewrap", "as on Lambda"])
def test_the_layers_programs_work_and_need_only_the_c_library(bot, monkeypatch, how):
    if how != "bubblewrap":
        monkeypatch.setattr(confinement, "_bubblewrap_fault", lambda: "this test wants none")
    with bot.setting(FUNCTION):
        script = r"""
            set -e; PATH=${PATH%%:*}
            which bash sh awk sed grep find xargs diff patch tar gzip zip unzip curl jq make rg git npx pip >/dev/null
            echo '{"a": "é"}' | jq -r .a | sed s/é/b/ | awk '{print $1 $1}' | gzip | zcat | rg -o b+
            python -c 'import bz2, ctypes, lzma, sqlite3, ssl, zoneinfo; zoneinfo.ZoneInfo("Asia/Tokyo")
print(ssl.create_default_context().cert_store_stats()["x509_ca"] > 100)'
            python -m venv .venv && .venv/bin/pip --version | cut -d' ' -f1
            echo '{"scripts": {"test": "node -p 6*7"}}' > package.json && npm test --silent
            grep -c CERTIFICATE "$(git config http.sslCAInfo)" >/dev/null
        """
        monkeypatch.delenv("SSL_CERT_FILE", raising=False)
        assert sh(bot, script, timeout=170) == "bb\nTrue\npip\n42"
        force_cold_start(bot)
        if how == "bubblewrap":
            assert sh(bot, ".venv/bin/pip --version").startswith("pip ")
            every = "bin/* libexec/git-core/* lib/python3.13/lib-dynload/*"
            outside = "awk '/=>/ && !/programs/ {print $1}'"
            needed = sh(bot, f"cd /tmp/programs; ldd {every} 2>/dev/null | {outside} | sort -u")
            assert {name.partition(".")[0] for name in needed.split()} == GLIBC


def test_commands_work_without_the_devices_that_lambda_lacks(bot):
    assert sh(bot, "echo /dev/*") == " ".join(
        f"/dev/{name}" for name in ("full", "null", "random", "stderr", "stdin", "stdout", "urandom", "zero")
    )
    assert {command: sh(bot, command) for command in COMMANDS} == COMMANDS
