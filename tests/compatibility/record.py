"""Writes a release's data set and public surface: `.venv/bin/python tests/compatibility/record.py FOLDER`.

Run it in a checkout of that release. It uses that checkout's code and stand-ins, so it stores what that release does.
"""

import json
import re
import socket
import sqlite3
import sys
import tempfile
import zipfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

sys.path.insert(0, str(Path.cwd()))

import httpx
import surface
from click.testing import CliRunner

import tests.conftest  # noqa: F401  It sets dummy AWS keys.
from dormouse import clock
from dormouse_cli.backup import layout
from dormouse_cli.local.server import Server
from dormouse_cli.local.stack import LocalStack
from dormouse_cli.main import main
from tests.support import dashboard, harness, site
from tests.support.home import Home
from tests.support.mcp_servers import ScriptedMcpServer, listed
from tests.support.model import StreamGate, Thought, say, use
from tests.support.node import PairedNode
from tests.support.provider import Provider

START = datetime(2026, 12, 1, 9, 5, tzinfo=UTC).timestamp()
MCP_PORT, SITE_PORT = 28651, 28652  # Stored addresses name these, so the tests must listen there too.
PREFIXES = {"browser", "canvas", "chats", "history", "journal", "mcp", "results", "workspaces"}
HOME = {
    "plugins.json": {
        "tool_groups": {"code": True, "subagents": True},
        "builtin_tools_disabled": ["telegram_create_poll"],
    },
    "access.json": {"policy": "allowlist", "allowed_users": [1002], "denied_users": [99]},
    "permissions.json": {"rules": [{"tool": "web_fetch", "pattern": "127.0.0.1", "level": "deny"}]},
    "prices.json": {"models": {"my-model": {"input": 1, "output": 2}}},
    "agents.json": {"agents": {"reader": {"description": "Reads.", "prompt": "Read closely."}}},
    "prompts/project.md": "Sign off as Dozy.\n",
    "skills/packing/SKILL.md": "---\nname: packing\ndescription: Pack for a trip.\n---\nSee the list.\n",
    "skills/packing/references/list.md": "Socks\n",
}


def cli(bot, *arguments, typed=None):
    done = CliRunner().invoke(main, [*map(str, arguments), "--port", str(bot.stack.server.port)], input=typed)
    assert done.exit_code == 0, done.output
    return done.output


def tool(bot, name, /, **arguments):
    result = bot.tool(name, **arguments)
    assert not result.is_error, result.text
    bot.settle()
    return result.text


def set_up(bot, provider, scratch):
    """Returns the credentials that the owner's other programs would hold."""
    mail = {"name": "mail", "type": "http", "url": provider.url, "allowed_tools": ["mcp__mail"], "enabled": True}
    cli(bot, "secret", "set", "FORGE_TOKEN", "--host", "127.0.0.1", typed="dummy-forge-value")
    headers = {"X-Token": "${FORGE_TOKEN}", "X-Team": "${TEAM_KEY}"}
    forge = ScriptedMcpServer(bot.site, "forge", [listed("issues")]).entry(headers=headers)
    files = {"plugins.json": HOME["plugins.json"] | {"mcps": [mail, forge]}, ".env": "TEAM_KEY=dummy-team-value"}
    Home(scratch / "home", str(bot.stack.server.port)).write(HOME | files).push()
    bot.chat("/connect mail")
    link = harness.newest_button(bot.sent(), "Sign in")[1]["url"]
    bot.after(lambda: httpx.get(link, follow_redirects=True, trust_env=False, timeout=40))
    bot.chat("/timezone Asia/Tokyo")
    bot.chat("/budget daily 7")
    return {
        "api_token": dashboard.signed_in(bot)("POST tokens", 201, name="script")["token"],
        "event_secret": cli(bot, "event", "add", "builds", "Tell me of builds").split()[-1],
        "node_token": PairedNode(bot, scratch).token,
        "mcp": {
            kind: [each.model_dump(mode="json") for each in getattr(provider, kind).values()]
            for kind in ("clients", "access", "refresh")
        },
    }


def use_it(bot, api):
    """Returns what is needed to find some of it again."""
    remember = use("memory_write", path="notes/cat.md", content="The cat is Tom.")
    bot.chat("My cat is Мисо 🐈", say(Thought("Worth keeping."), remember), "Noted.")
    tool(bot, "memory_write", path="notes/cat.md", content="The cat is Мисо 🐈.")
    # A step too large for the journal's table, counted as small so that it is not compacted away.
    large = say(Thought("Hmm. " * 14_000), "Good for you.", usage={"output_tokens": 100})
    bot.chat("I row on Sundays", large, by=bot.person(1002, "Guest"))
    bot.model.will("I have the list.")
    bot.after(lambda: bot.owner.send_file(b"Oat milk", "list.txt", "text/plain"))
    [attachment] = [key.split("/", 2)[2] for key in bot.objects() if key.endswith("list.txt")]

    bot.model.otherwise = lambda request: "Trains run hourly." if "</assignment>" in request.text else "On it."
    bot.chat("Look into trains", use("agent_spawn", task="Find trains"))
    bot.model.otherwise = None

    tool(bot, "reminder_set", text="Water the plants", in_seconds=3600)
    tool(bot, "reminder_set", text="Check the price", in_seconds=3600, mode="task")
    tool(bot, "reminder_set", text="Midsummer", cron_expr="0 9 21 6 *")
    tool(bot, "write_file", path="src/a.py", content="print('kept')\n")
    tool(bot, "history_search", query="cat")
    tool(bot, "browser_navigate", url=bot.site.at("/in", "Welcome", **{"Set-Cookie": "who=ada"}))
    page = re.search(r"http://[\d.:]+(/\S+)", tool(bot, "canvas", action="publish", name="plan", html="<h1>Plan</h1>"))
    call = api.execute(json={"tool": "calculate", "args": {"expression": "6*7"}})
    bot.chat("Book the trip", use("request_approval", action="Book the trip", reason="It costs 300"))
    return {
        "attachment": attachment,
        "agent": bot.items("agents")[0]["id"],
        "canvas_path": page[1],
        "api_call": call["id"],
        "spending": api("GET spending"),
    }


def start_a_turn(bot):
    """It has made one tool call, and waits for the model."""
    bot.model.will(use("calculate", expression="1234 * 2"), say(gate := StreamGate(), "Never stored."))
    bot.owner.say("Double 1234")
    gate.wait()


def record(folder, scratch):
    clock.offset += START - clock.now()
    with (
        patch.object(harness, "LocalStack", lambda given, _, log: LocalStack(given, scratch / "data", log)),
        patch.object(site, "Server", lambda app, *_: Server(app, SITE_PORT)),
    ):
        bot = harness.Harness()
    with patch.object(socket, "create_server", return_value=socket.create_server(("127.0.0.1", MCP_PORT))):
        provider = Provider()
    provider.lifetime = None  # The MCP SDK goes by the real clock.
    with bot.stack, closing(provider):
        facts = set_up(bot, provider, scratch)
        facts |= use_it(bot, dashboard.Api(bot, facts["api_token"]))
        (pulled := Home(scratch / "pulled", str(bot.stack.server.port))).pull()
        facts |= {"home": {path: data.decode() for path, data in pulled.files().items()}, "at": int(clock.now())}
        cli(bot, "backup", folder / "backup.zip")
        start_a_turn(bot)
        bot.stack.store._db.execute("VACUUM INTO ?", [str(scratch / "state.sqlite")])  # What a kill would leave.
        assert not [kind for kind in layout.table_schemas() if not bot.items(kind)]
        assert {key.partition("/")[0] for key in bot.objects()} == PREFIXES, list(bot.objects())
        assert not bot.problems(), bot.problems()
        bot.model.open_gates()
        bot.settle()
    require_no_paths(scratch / "state.sqlite", scratch)
    with zipfile.ZipFile(folder / "local-data.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.write(scratch / "state.sqlite", "state.sqlite")
    write_json(folder / "facts.json", facts | {"mcp_port": MCP_PORT, "site_port": SITE_PORT})
    write_json(folder / "surface.json", surface.current(Path.cwd()))
    write_json(folder / "core-names.json", surface.core_names(Path.cwd()))


def require_no_paths(database, scratch):
    with closing(sqlite3.connect(database)) as opened:
        stored = repr(opened.execute("SELECT * FROM state").fetchall())
    assert not [path for path in (Path.cwd(), Path.home(), scratch.parent) if f"{path}/" in stored]


def write_json(path, document):
    """One line for each key."""
    lines = (f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in document.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    (target := Path(sys.argv[1])).mkdir(parents=True)
    with tempfile.TemporaryDirectory() as temporary:
        record(target, Path(temporary))
