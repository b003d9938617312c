import errno
import hashlib
import json
import os
import random
import signal
import threading
import zipfile
from collections import Counter
from io import BytesIO
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from werkzeug import Response

from dormouse import clock
from dormouse_cli import progress
from dormouse_cli.backup import archive, layout, retries, stores
from dormouse_cli.connection import local_client
from dormouse_cli.local.server import HangUpError, json_response
from dormouse_cli.local.store import StoreError
from dormouse_cli.main import main
from tests.reminders.test_checks import change_shown, shop, watch
from tests.reminders.test_tasks import next_run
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


def test_a_restored_check_compares_with_its_last_result(bot, cli, tmp_path):
    bot.skip_to_morning()
    watch(bot)
    cli("backup", tmp_path / "bot.zip")
    shop(bot, 30)
    next_run(bot, "It is 30.")
    shop(bot, 20)
    bot.model.will("It is 20.")
    assert bot.after(lambda: cli("restore", tmp_path / "bot.zip", "--yes")) == ["It is 20."]
    assert "- Price: 40\n+ Price: 20" in change_shown(bot)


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


LARGE = random.Random(1).randbytes(stores.PART_BYTES + 1000)


@pytest.fixture
def intercept(bot, monkeypatch):
    """Lets `respond(call, serve)` answer the commands' calls of one operation. Repeats then come without a pause."""
    monkeypatch.setattr(retries, "LONGEST_PAUSE", 0.001)
    monkeypatch.setattr(retries, "FIRST_PAUSE", 0.001)

    def add(operation, respond):
        earlier = bot.stack.gateway.watcher

        def watch(call, serve):
            is_caught = call.caller == "local" and call.operation == operation
            return respond(call, serve) if is_caught else earlier(call, serve)

        monkeypatch.setattr(bot.stack.gateway, "watcher", watch)

    return add


def store_much(bot):
    """Stores more than a page of items, and files on each side of the sizes at which they are moved differently."""
    for number in range(60):
        bot.put_item("journal", {"conversation": f"{number % 3}:0", "seq": number, "v": 1, "body": "語" * 7000})
    for size in (0, 1, stores.CHUNK_BYTES, stores.CHUNK_BYTES + 1, stores.PART_BYTES, len(LARGE)):
        bot.put_object(f"chats/1001/{size} +&<é", LARGE[:size])
    bot.put_object("chats/1001/text", b"words " * 100_000)


def contents(bot):
    return bot.items("journal"), {key: hashlib.sha256(value).digest() for key, value in bot.objects().items()}


def failing_at_first(status, code, times=12):
    """Returns a responder that refuses a number of calls, and then serves them."""
    left = iter(range(times))
    return lambda call, serve: serve(call) if next(left, None) is None else call.refusal(status, code, "")


def cut_short(response, at):
    def start():
        yield b"".join(response.response)[:at]
        raise HangUpError

    return Response(start(), response.status, response.headers)


def test_everything_comes_back_through_throttling_errors_and_short_pages(bot, cli, tmp_path, intercept, monkeypatch):
    store_much(bot)
    monkeypatch.setenv("MOTO_S3_DEFAULT_MAX_KEYS", "2")
    before, file, batches = contents(bot), tmp_path / "bot.zip", []

    def take_ten(call, serve):
        [(table, writes)] = call.body["RequestItems"].items()
        batches.append(len(writes))
        call.body["RequestItems"][table] = writes[:10]
        call.request.environ["wsgi.input"] = BytesIO(data := json.dumps(call.body).encode())
        call.request.environ["CONTENT_LENGTH"] = call.request.environ["HTTP_CONTENT_LENGTH"] = str(len(data))
        assert serve(call).status_code == 200
        return json_response({"UnprocessedItems": {table: writes[10:]} if writes[10:] else {}})

    intercept("Scan", failing_at_first(400, "ProvisionedThroughputExceededException"))
    intercept("ListBucket", failing_at_first(500, "InternalError"))
    intercept("GetObject", failing_at_first(503, "SlowDown"))
    intercept("BatchWriteItem", take_ten)
    assert "7 files" in cli("backup", file)
    bot.reset()
    for number in range(30):
        bot.put_item("journal", {"conversation": "later", "seq": number})
        bot.put_object(f"chats/1001/later {number % 3}", b"")
    intercept("PutObject", failing_at_first(503, "SlowDown"))
    cli("restore", file, "--yes")
    assert contents(bot) == before
    assert {25, 15, 5} <= set(batches)


def test_an_archive_is_read_by_its_documented_layout_and_only_what_shrinks_is_compressed(bot, cli, tmp_path):
    store_much(bot)
    cli("backup", file := tmp_path / "bot.zip")
    with zipfile.ZipFile(file) as zipped:
        manifest = json.loads(zipped.read("manifest.json"))
        assert manifest["v"] == 1
        assert list(map(json.loads, zipped.read("tables/journal.jsonl").splitlines())) == bot.items("journal")
        for number, (key, content) in enumerate(sorted(bot.objects().items())):
            described = {"path": f"files/{number}", "sha256": hashlib.sha256(content).hexdigest(), "size": len(content)}
            assert manifest["files"][key] == described | {"type": "binary/octet-stream"}
            assert zipped.read(described["path"]) == content
            assert (zipped.getinfo(described["path"]).compress_type == zipfile.ZIP_DEFLATED) == key.endswith("text")


def test_a_restore_that_failed_says_so_leaves_no_parts_and_goes_on_when_run_again(bot, cli, tmp_path, intercept):
    store_much(bot)
    before, file, written = contents(bot), tmp_path / "bot.zip", Counter()
    cli("backup", file)
    bot.reset()
    bot.put_item("journal", before[0][0])
    parts = set(bot.stack.store.keys("object-part"))
    refuse = failing_at_first(403, "AccessDenied", times=1)
    intercept(
        "PutObject",
        lambda call, serve: refuse(call, serve) if call.request.args.get("partNumber") == "2" else serve(call),
    )
    intercept(
        "BatchWriteItem",
        lambda call, serve: written.update({k: len(v) for k, v in call.body["RequestItems"].items()}) or serve(call),
    )
    said = cli("restore", file, "--yes", status=1)
    assert "AccessDenied" in said
    assert said.endswith("The restore is not complete. Run it again.")
    assert set(bot.stack.store.keys("object-part")) == parts
    cli("restore", file, "--yes")
    assert contents(bot) == before
    assert written[bot.stack.template.name("JournalTable")] == 59


@pytest.mark.parametrize("moment", range(4))
def test_a_sweep_during_a_restore_fails_nothing_and_loses_no_default_task(
    bot, cli, tmp_path, intercept, monkeypatch, moment
):
    bot.skip_to_morning()
    for text in ("Water the plants", "Feed the cat"):
        assert not bot.tool("reminder_set", text=text, cron_expr="0 9 1 6 *").is_error
    bot.configure("seeds", listed=[])
    cli("backup", file := tmp_path / "bot.zip")
    bot.reset()
    bot.skip_to_morning()
    table, calls, one_at_a_time = bot.stack.template.name("RemindersTable"), [], threading.Lock()

    def sweep_after(call, serve):
        with one_at_a_time:
            response = serve(call)
            if call.body.get("TableName") == table or table in call.body.get("RequestItems", ()):
                calls.append(call)
                if len(calls) == moment + 1:
                    assert not bot.invoke("reminders", {"kind": "sweep"}).failed
            return response

    monkeypatch.setattr(stores, "BATCH_WRITES", 1)
    intercept("Scan", sweep_after)
    intercept("BatchWriteItem", sweep_after)
    cli("restore", file, "--yes")
    assert len(calls) > moment
    bot.after(bot.sweep)
    assert not bot.tool("reminder_set", text="Call the vet", cron_expr="0 9 1 6 *").is_error
    [listed] = bot.chat("/reminders")
    for text in ("Water the plants", "Feed the cat", "self-reflection", "Call the vet"):
        assert listed.count(text) == 1, listed


def test_a_new_reminder_passes_over_an_id_that_a_backup_holds_beyond_its_counter(bot):
    for text in ("Water the plants", "Feed the cat"):
        bot.put_item("reminders", {"box": "counter", "id": 0, "v": 1, "last": 0})
        assert not bot.tool("reminder_set", text=text, cron_expr="0 9 1 6 *").is_error
    [listed] = bot.chat("/reminders")
    assert "1: Water the plants" in listed
    assert "2: Feed the cat" in listed


def test_an_archive_that_is_emptied_during_a_restore_is_named(bot, cli, tmp_path, intercept):
    store_much(bot)
    cli("backup", file := tmp_path / "bot.zip")
    intercept("PutObject", lambda call, serve: file.write_bytes(b"") or serve(call))
    assert f"Cannot read {file} any longer" in cli("restore", file, "--yes", status=1)


@pytest.mark.parametrize("meanwhile", ["nothing", "replaced", "deleted"])
def test_a_download_that_breaks_goes_on_and_never_mixes_two_versions(bot, cli, tmp_path, intercept, meanwhile):
    bot.put_object("chats/1001/large", LARGE)
    bot.put_object("chats/1001/next", b"next")
    s3, ranges = local_client("s3", bot.stack.url, "owner"), []
    place = {"Bucket": bot.stack.template.name("Bucket"), "Key": "chats/1001/large"}

    def break_once(call, serve):
        response = serve(call)
        if call.target.endswith("large"):
            ranges.append(call.request.headers.get("Range"))
            if len(ranges) == 1:
                if meanwhile == "replaced":
                    s3.put_object(**place, Body=LARGE[::-1])
                elif meanwhile == "deleted":
                    s3.delete_object(**place)
                return cut_short(response, 3 * stores.CHUNK_BYTES + 5)
        return response

    intercept("GetObject", break_once)
    cli("backup", file := tmp_path / "bot.zip")
    assert int(ranges[1].removeprefix("bytes=").removesuffix("-")) >= 3 * stores.CHUNK_BYTES
    before = contents(bot)
    bot.reset()
    cli("restore", file)
    assert contents(bot) == before


def hang_up(call, serve):
    raise HangUpError


@pytest.mark.parametrize(
    ("operation", "fault", "cause"),
    [
        ("Scan", "silent", "The stack dormouse-local did not answer in time"),
        ("GetObject", "silent", "The stack dormouse-local did not answer in time"),
        ("ListBucket", hang_up, "The connection to the stack dormouse-local broke"),
        (
            "GetObject",
            lambda call, serve: cut_short(serve(call), 0),
            "The connection to the stack dormouse-local broke",
        ),
        ("Scan", lambda call, serve: call.refusal(400, "ThrottlingException", ""), "AWS is throttling"),
        ("Scan", lambda call, serve: os.kill(os.getpid(), signal.SIGTERM) or serve(call), "Interrupted"),
    ],
)
def test_a_failed_backup_names_its_cause_and_not_the_file(
    bot, cli, tmp_path, intercept, monkeypatch, operation, fault, cause
):
    (file := tmp_path / "bot.zip").write_text("earlier")
    bot.put_object("chats/1001/a", PICTURE)
    ended = threading.Event()
    monkeypatch.setattr(retries, "PATIENCE_SECONDS", 0)
    if fault == "silent":
        monkeypatch.setattr(stores, "TIMEOUT_SECONDS", 0.3)
    intercept(operation, (lambda call, serve: ended.wait() and serve(call)) if fault == "silent" else fault)
    try:
        said = cli("backup", file, status=1)
    finally:
        ended.set()
    assert cause in said
    assert said.endswith("No backup was made, and no file was changed.")
    assert "bot.zip" not in said
    assert [(each, each.read_text()) for each in tmp_path.iterdir()] == [(file, "earlier")]


def test_a_full_disk_is_named_whether_it_is_the_archives_or_the_local_stacks(bot, cli, tmp_path, monkeypatch):
    def no_room(*arguments):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    store_much(bot)
    cli("backup", file := tmp_path / "bot.zip")
    earlier = file.read_bytes()
    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", no_room)
        assert f"Cannot write {file}: the disk is full." in cli("backup", file, status=1)
    assert [(each, each.read_bytes() == earlier) for each in tmp_path.iterdir()] == [(file, True)]

    def refuse(kind, key, value):
        raise StoreError("The local stack cannot save to state.sqlite: the disk is full.")

    with monkeypatch.context() as patched:
        patched.setattr(bot.stack.store, "put", refuse)
        assert "Error: The local stack cannot save to state.sqlite: the disk is full." in cli(
            "restore", file, "--yes", status=1
        )


def test_a_backup_follows_a_link_refuses_a_pipe_and_writes_nothing_that_restore_would_refuse(
    bot, cli, tmp_path, monkeypatch
):
    (link := tmp_path / "latest.zip").symlink_to(file := tmp_path / "bot.zip")
    cli("backup", link)
    assert link.is_symlink() and zipfile.is_zipfile(file)
    os.mkfifo(pipe := tmp_path / "pipe")
    assert "a backup needs a file" in cli("backup", pipe, status=1)
    monkeypatch.setattr(archive, "MAX_MANIFEST_BYTES", 100)
    assert "The list of files is over 100 bytes" in cli("backup", file, status=1)


def test_each_step_shows_progress(bot, cli, tmp_path, monkeypatch):
    store_much(bot)
    monkeypatch.setattr(progress, "PIPE_SECONDS", 0)
    saving = cli("backup", file := tmp_path / "bot.zip").splitlines()
    assert {"Saving journal: 60", "Saving files: 7 of 7, 19.5 of 19.5 MB"} <= set(saving)
    restoring = cli("restore", file, "--yes").splitlines()
    assert {"Checking journal: 60 of 60", "Restoring journal: 60 of 60"} <= set(restoring)
    assert "Restoring files: 7 of 7, 19.5 of 19.5 MB" in restoring


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_redraws_a_terminals_line_and_gives_a_pipe_a_few_plain_ones(capsys, monkeypatch, is_terminal):
    now = [0.0]
    monkeypatch.setattr(progress, "monotonic", lambda: now[0])
    monkeypatch.setattr("sys.stderr.isatty", lambda: is_terminal)
    with progress.Progress() as shown:
        for number in shown.counted(range(1536), "Saving", 1536):
            now[0] = (number + 2) / 128
        shown.note("no answer")
    output, said = capsys.readouterr()
    assert output == ""
    if is_terminal:
        assert 100 < said.count("\r") < 130 and "\n" not in said
        assert said.endswith("\rSaving: 1,536 of 1,536 (no answer)\x1b[K\r\x1b[K")
    else:
        assert said == "Saving: 640 of 1,536\nSaving: 1,280 of 1,536\n"
