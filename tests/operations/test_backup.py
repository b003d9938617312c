import hashlib
import json
import zipfile
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from dormouse import clock
from dormouse_cli.backup import archive, layout
from dormouse_cli.main import main
from tests.support.model import use

RELEASED = Path(__file__).with_name("backup-0.1.0.zip")
"""Made by version 0.1.0 from `store_sample_data`. Never make it again: add one for each later format."""
PICTURE = bytes(range(256)) * 50


def store_sample_data(bot):
    bot.chat("My cat is Мисо 🐈", use("memory_write", path="notes/cat.md", content="The cat is Мисо 🐈."), "Noted.")
    assert not bot.tool("reminder_set", text="Water the plants", cron_expr="0 9 1 6 *").is_error
    bot.put_object("chats/1001/photos/кот 1.bin", PICTURE)
    bot.settle()


def stored(bot):
    tables = {kind: sorted(map(repr, map(sorted, map(dict.items, bot.items(kind))))) for kind in layout.table_schemas()}
    return tables | {"files": bot.objects()}


def test_a_new_stack_goes_on_from_a_backup_which_holds_no_secret(bot, cli, tmp_path):
    file = tmp_path / "bot.zip"
    store_sample_data(bot)
    cli("secret", "set", "FORGE_TOKEN", typed="forge-secret-value")
    bot.chat("/secret OTHER_TOKEN")
    bot.configure("api-tokens", revoked_at=1)
    assert any(item["id"].startswith("ticket:") for item in bot.items("config"))
    bot.put_object("history/all.sqlite.gz", b"derived")
    bot.put_object("browser/1001:0.json", b"session-cookie")
    before, schedules = stored(bot), set(bot.stack.scheduler.schedules)
    assert "1 file " in cli("backup", file)
    assert file.stat().st_mode & 0o777 == 0o600
    with zipfile.ZipFile(file) as zipped:
        everything = b"".join(map(zipped.read, zipped.namelist())).decode(errors="replace")
    for secret in (
        "forge-secret-value",
        "session-cookie",
        "ticket:",
        "api-tokens",
        bot.telegram_state.token,
        bot.model.key,
        bot.stack.secret("webhook-secret"),
    ):
        assert secret not in everything

    cli("secret", "rm", "FORGE_TOKEN")
    bot.reset()
    bot.stack.store.delete("telegram-counter", "message:1001")
    bot.stack.store.delete("telegram-counter", "update")
    assert "`dormouse secret set`: FORGE_TOKEN" in cli("restore", file)
    after = stored(bot)
    assert {kind for kind in before if before[kind] != after[kind]} == {"config", "reminders", "files"}
    assert bot.objects() == {"chats/1001/photos/кот 1.bin": PICTURE}
    assert set(bot.stack.scheduler.schedules) == schedules != set()
    assert bot.chat("Who is my cat?", "Мисо.") == ["Мисо."]
    assert "My cat is Мисо 🐈" in bot.model.requests[-1].text
    assert {"My cat is Мисо 🐈", "Who is my cat?"} <= {item.get("text") for item in bot.items("messages")}

    bot.tool("memory_write", path="notes/later.md", content="Later.")
    bot.put_object("mcp/mail/abc.json", b"[]")
    later = stored(bot)
    assert "is in use" in cli("restore", file, typed="n\n", status=1)
    assert stored(bot) == later
    assert "`dormouse push --force` before you pull" in cli("restore", file, "--yes")
    assert "mcp/mail/abc.json" in bot.objects()
    assert "later.md" not in bot.tool("memory_list").text
    assert stored(bot)["spending"] == later["spending"] != before["spending"]
    assert bot.chat("Again?", "Yes.") == ["Yes."]
    assert "Who is my cat?" not in bot.model.requests[-1].text


def test_the_backup_of_the_first_release_still_opens(bot, cli):
    with zipfile.ZipFile(RELEASED) as zipped:
        bot.skip(json.loads(zipped.read("manifest.json"))["created"] - clock.now())
    bot.configure("access", claimed_by=1001, policy="open")
    cli("restore", RELEASED)
    [access] = [json.loads(item["body"]) for item in bot.items("config") if item["id"] == "access"]
    assert (access["claimed_by"], access["policy"]) == (1001, "owner_only")
    assert "The cat is Мисо 🐈." in bot.tool("memory_read", path="notes/cat.md").text
    assert bot.objects()["chats/1001/photos/кот 1.bin"] == PICTURE
    assert bot.chat("Who is my cat?", "Мисо.") == ["Мисо."]
    assert "My cat is Мисо 🐈" in bot.model.requests[-1].text
    [schedule] = bot.stack.scheduler.schedules.values()
    assert "Water the plants" in bot.wait(schedule["at"] - clock.now() + 1)[0]


def rewritten(path, *, manifest=None, members=(), with_checksums=False):
    with zipfile.ZipFile(RELEASED) as zipped:
        contents = {name: zipped.read(name) for name in zipped.namelist()} | dict(members)
    document = json.loads(contents["manifest.json"]) | (manifest or {})
    kinds = [Path(name).stem for name in members] if with_checksums else []
    for kind in kinds:
        data = contents[name := f"tables/{kind}.jsonl"]
        document["tables"][kind] = {
            "path": name,
            "count": 1,
            "size": len(data),
            "sha256": hashlib.sha256(data).hexdigest(),
        }
    with zipfile.ZipFile(path, "w") as zipped:
        for name, data in (contents | {"manifest.json": json.dumps(document)}).items():
            if data is not None:
                zipped.writestr(name, data)


def with_table(kind, line):
    return lambda path: rewritten(path, members={f"tables/{kind}.jsonl": line}, with_checksums=True)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path: path.write_bytes(b""), "is no backup"),
        (lambda path: path.write_bytes(RELEASED.read_bytes()[:-200]), "is no backup"),
        (lambda path: zipfile.ZipFile(path, "w").close(), "not a Dormouse backup"),
        (lambda path: rewritten(path, manifest={"v": 2}), "newer Dormouse"),
        (lambda path: rewritten(path, manifest={"tables": 3}), "manifest is incomplete"),
        (lambda path: rewritten(path, members={"files/0": PICTURE[::-1]}), "files/0 does not match its checksum"),
        (lambda path: rewritten(path, members={"tables/memory.jsonl": b""}), "wrong size"),
        (lambda path: rewritten(path, members={"tables/journal.jsonl": None}), "tables/journal.jsonl"),
        (with_table("memory", b'{"scope": "1", "key": "a"}'), "item 1 of memory does not fit"),
        (with_table("memory", b'{"scope": 1, "key": "a", "v": 2}'), "data of a newer Dormouse"),
        (with_table("dreams", b"{}"), "lacks (dreams)"),
    ],
)
def test_a_damaged_archive_is_refused_before_the_stack_is_reached(tmp_path, damage, cause):
    damage(file := tmp_path / "bot.zip")
    done = CliRunner().invoke(main, ["restore", str(file), "--port", "9"], catch_exceptions=False)
    assert done.exit_code == 1
    assert cause in done.output
    assert "Nothing was changed" in done.output


def test_no_flipped_byte_gives_other_data_or_a_traceback(tmp_path):
    whole, file = RELEASED.read_bytes(), tmp_path / "bot.zip"
    shapes = layout.table_schemas()

    def contents(path):
        with archive.reading(path, shapes) as opened:
            return opened.manifest, [list(opened.items(kind)) for kind in shapes]

    original, refused = contents(RELEASED), 0
    for place in range(0, len(whole), 23):
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            assert contents(file) == original
        except click.ClickException:
            refused += 1
    assert refused > len(whole) // 23 * 0.8


def test_a_backup_that_fails_leaves_the_earlier_one(bot, cli, tmp_path):
    (file := tmp_path / "bot.zip").write_text("earlier")
    bot.put_object("chats/1001/a", b"a")
    services = bot.stack.gateway.services
    s3, services["s3"] = services["s3"], lambda call: call.refusal(403, "AccessDenied", "")
    try:
        assert "AccessDenied" in cli("backup", file, status=1)
    finally:
        services["s3"] = s3
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(file, "earlier")]
    assert "Cannot write" in cli("backup", tmp_path / "nowhere" / "bot.zip", status=1)
