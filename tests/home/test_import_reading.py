"""Reading another assistant's home, with no stack."""

import io
import sys
import tarfile
import zipfile

import click
import pytest

from dormouse_cli.moving import importing, report
from dormouse_cli.moving.found import Schedule
from dormouse_cli.moving.planning import schedules, servers
from tests.support import other_homes
from tests.support.home import Home

OPENED = []
sys.addaudithook(lambda event, details: OPENED[-1].append(str(details[0])) if OPENED and event == "open" else None)


@pytest.mark.parametrize("make", [other_homes.openclaw, other_homes.hermes])
def test_no_credential_file_and_nothing_outside_is_opened(tmp_path, make):
    home = make(Home(tmp_path / "home"))
    OPENED.append([])
    try:
        importing.read(home.root)
    finally:
        opened = [path for path in OPENED.pop() if path.startswith(str(tmp_path))]
    assert any(path.endswith("SOUL.md") for path in opened)
    forbidden = ("env", "credentials", "identity", "auth", "token.json", "outside", "link.md", "stolen")
    assert not [path for path in opened if any(word in path.removeprefix(str(tmp_path)) for word in forbidden)]


@pytest.mark.parametrize(
    "junk",
    [
        "",
        "[]",
        "null",
        '{"agents": 1, "channels": [], "mcp": {"servers": 3}, "jobs": {"a": []}}',
        "{",
        "[" * 5000,
        "\0",
    ],
)
@pytest.mark.parametrize("config", ["openclaw.json", "config.yaml", "plugins.json"])
def test_a_broken_file_stops_nothing_else(tmp_path, config, junk):
    files = (config, "cron/jobs.json", "default-reminders.json", "access.json", "state.db", "data/hamroh.db")
    own = {
        "openclaw.json": files[:2],
        "config.yaml": (*files[:2], files[4]),
        "plugins.json": (config, *files[2:4], files[5]),
    }
    Home(tmp_path).write(dict.fromkeys(own[config], junk) | {"skills/a/SKILL.md": "Do it."})
    assert len(importing.read(tmp_path).skills) == 1


def test_a_workspace_beside_the_state_folder_is_found_and_one_elsewhere_is_named(tmp_path):
    config = {"agents": {"defaults": {"workspace": "C:\\Users\\ada\\clawd"}}}
    Home(tmp_path).write({".clawdbot/clawdbot.json": config, "clawd/SOUL.md": "Be kind.", "taxes.pdf": "x"})
    assert [each.source for each in importing.read(tmp_path).instructions] == ["clawd/SOUL.md"]
    alone = importing.read(tmp_path / ".clawdbot")
    assert not alone.instructions and "It is not in this folder" in alone.left[0][2]
    assert importing.read(tmp_path / "clawd").instructions


def test_what_is_no_home_or_several_is_refused(tmp_path):
    Home(tmp_path).write({"a/notes.txt": "x", "b/.hermes/state.db": "", "b/.openclaw/openclaw.json": "{}"})
    for path, words in (("a", "no home of OpenClaw"), ("b", "several homes"), ("a/notes.txt", "no zip or tar archive")):
        with pytest.raises(click.ClickException, match=words):
            importing.read(tmp_path / path)


def test_an_archive_writes_nothing_outside_and_follows_no_link(tmp_path):
    with tarfile.open(tmp_path / "home.tgz", "w:gz") as tar:
        for name in ("SOUL.md", "../../escaped.md", "memory/note.md"):
            (info := tarfile.TarInfo(name)).size = 2
            tar.addfile(info, io.BytesIO(b"Hi"))
        (link := tarfile.TarInfo("USER.md")).type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "home.tgz")
        tar.addfile(link)
    found = importing.read(tmp_path / "home.tgz")
    assert found.profile is None and len(found.memories) == 1
    assert [what for _, what, _ in found.left] == ["../../escaped.md", "USER.md"]


def test_an_archive_that_unpacks_to_too_much_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("SOUL.md", bytes(80 * 2**20))
    with pytest.raises(click.ClickException, match="500 times its size"):
        importing.read(tmp_path / "bomb.zip")


@pytest.mark.parametrize(
    ("schedule", "cron", "differs"),
    [
        (Schedule(every_seconds=60), "*/5 * * * *", True),
        (Schedule(every_seconds=1800, at=1_772_359_620), "7,37 * * * *", False),
        (Schedule(every_seconds=1800, hours=(8, 22)), "*/30 8-21 * * *", False),
        (Schedule(every_seconds=7200, hours=(22, 4)), "0 0,2,22 * * *", False),
        (Schedule(every_seconds=6 * 3600, at=1_772_359_620), "7 4,10,16,22 * * *", False),
        (Schedule(every_seconds=86_400, at=1_772_359_620), "7 10 * * *", False),
        (Schedule(every_seconds=7 * 86_400, at=1_772_359_620), "7 10 * * 0", False),
        (Schedule(every_seconds=14 * 86_400, at=1_772_359_620), "7 10 1,16 * *", True),
        (Schedule(cron="30 0 9 ? * MON"), "0 9 * * MON", True),
        (Schedule(cron="* 9 * * *"), "*/5 9 * * *", True),
        (Schedule(cron="0,2,30,58 9 * * *"), "0,30 9 * * *", True),
        (Schedule(cron="@daily"), "0 0 * * *", False),
    ],
)
def test_a_schedule_becomes_the_nearest_cron_expression(schedule, cron, differs):
    found, notes = schedules.cron_of(schedule, "UTC")
    assert (found, bool(notes)) == (cron, differs)


@pytest.mark.parametrize(
    "entry",
    [
        {"url": "https://a.invalid/mcp?apiKey=letmein&v=2"},
        {"url": "https://ada:letmein@a.invalid/mcp"},
        {"url": "https://a.invalid/mcp", "headers": {"X-Team": "letmein"}},
        {"command": "npx", "args": ["x", "--api-key=letmein"]},
        {"command": "npx x --token letmein"},
        {"command": "PIN=letmein npx x"},
        {"command": "npx", "args": ["db", "-u", "root", "-p", "letmein"]},
        {"command": "npx", "args": ["db", "Server=a;User Id=sa;Password=letmein"]},
        {"url": "https://a.invalid/s/YWJjZGVm12.letmein.eHl6MTIz/mcp"},
        {"command": "npx", "args": ["mcp-remote", "https://a.invalid/?t=letmein", "--header", "X-Team: letmein"]},
        {"command": "npx", "args": ["pg", "postgres://ada:letmein@db.invalid/x"]},
        {"command": "docker", "args": ["run", "-e", "PIN=letmein"], "env": {"ANYTHING": "letmein"}},
    ],
)
def test_no_value_that_could_be_a_secret_is_taken_from_a_server(entry):
    server, notes = servers._server("a", entry, [])
    assert "letmein" not in server.model_dump_json() and server.variables[0] in notes[-1]


def test_a_name_cannot_command_the_terminal():
    assert report.printable("a\x1b[2Jb\nc") == "a?[2Jb?c"


def test_two_servers_never_share_a_variable_and_a_package_is_no_secret():
    entry = {"command": "npx", "args": ["-y", "-p", "some-package", "serve"], "env": {"API_KEY": "letmein"}}
    weather, bank = (servers._server(name, entry, [])[0] for name in ("weather", "bank"))
    assert (weather.variables, bank.variables, bank.args[2]) == (["WEATHER_API_KEY"], ["BANK_API_KEY"], "some-package")
