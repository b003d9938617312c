"""Commands, and the disk under them, through the agent and the real function."""

import socket
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from werkzeug import Response

from dormouse.runtime.program_archive import relocated
from dormouse.tools.wire import ToolResult
from dormouse_cli.local.sandbox import confinement, egress_proxy
from dormouse_cli.local.server import Server, json_response
from dormouse_tools.workspace.shell.output import Output, readable
from tests.support.harness import wait_until
from tests.support.home import Home
from tests.support.model import use
from tests.support.workspace import FUNCTION, enable_workspace, force_cold_start, sh

confined = pytest.mark.skipif(confinement.find().kind != "bubblewrap", reason="needs bubblewrap")


@pytest.fixture
def bot(bot):
    enable_workspace(bot)
    return bot


def running(mark):
    found = []
    for place in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if place.read_bytes() == f"sleep\0{mark}\0".encode():
                found.append(place)
        except OSError:
            continue
    return found


def stored(bot, ending):
    return [key for key in bot.objects() if key.startswith("workspaces/") and key.endswith(ending)]


def is_head_write(call):
    return call.operation == "PutObject" and call.target.endswith("head.json")


@pytest.mark.parametrize("how", [pytest.param("bubblewrap", marks=confined), "unconfined"])
def test_a_command_runs_ends_whole_and_leaves_its_files(bot, monkeypatch, how):
    if how == "unconfined":  # As on Lambda, where nothing but the function stands around a command.
        monkeypatch.setattr(confinement, "_bubblewrap_fault", lambda: "bubblewrap is not installed")
    with bot.setting(FUNCTION):
        made = "mkdir -p d/empty; echo 'echo ran' > d/run; chmod 750 d/run; ln -s d/run link; mkfifo pipe"
        assert sh(bot, f"{made}; echo out; echo err >&2; exit 3") == "out\nerr\n[Exit code 3]"
        force_cold_start(bot)
        assert sh(bot, "../link; ls -F . ..", cwd="d") == "ran\n.:\nempty/\nrun*\n\n..:\nd/\nlink@"
        assert not [line for line in sh(bot, "env").split("\n") if line.startswith(("AWS_", "ANTHROPIC", "TELEGRAM"))]
        assert sh(bot, "print(6 * 7)", interpreter="python") == "42"
        assert sh(bot, "yes | head -1; read -r line") == "y\n[Exit code 1]"

        long = sh(bot, "seq 1000000")
        assert long.startswith("1\n2\n") and long.endswith("\n1000000") and "bytes left out" in long
        assert len(long) < 31_000
        detached = 'python3 -c \'import os; os.setsid(); os.execve("/bin/sleep", ["sleep", "91.1"], {})\''
        assert sh(bot, f"sleep 91.1 & ({detached} &); sleep 0.3; echo left") == "left"
        late = bot.tool("bash", command="echo so far | tee partial; sleep 91.1 | cat", timeout=1)
        assert late.is_error and late.text.startswith("so far\n[Ended after 1 s")
        assert sh(bot, "cat partial; sleep 91.1", until="so f.r$").startswith("so far\n[It printed")
        slow = bot.tool("bash", command=f"echo {'a' * 60}.; sleep 91.1", until="(a+)+$")
        assert slow.is_error and "a.\n[Ended, since the pattern in until took over 5 s" in slow.text
        assert not running("91.1")

        refused = sh(bot, 'rm link; python3 -c \'open("big", "w").truncate(501_000_000)\'; echo done')
        assert "undone" in refused and "limit is 500 MB" in refused and refused.endswith("done")
        assert sh(bot, "ls") == "d\nlink\npartial"


def test_without_bubblewrap_or_the_flag_commands_are_refused_and_files_still_work(bot, monkeypatch):
    monkeypatch.setattr(confinement, "_bubblewrap_fault", lambda: "bubblewrap is not installed")
    monkeypatch.setattr(bot.stack.processes, "may_be_unconfined", False)
    with bot.setting(FUNCTION):
        assert "dormouse local --unconfined" in sh(bot, "true")
        assert not bot.tool("write_file", path="a", content="a").is_error


@confined
def test_bubblewrap_shows_a_command_neither_this_computers_files_nor_its_ports(bot, tmp_path):
    (tmp_path / "private").write_text("mine")
    with ExitStack() as stack:
        allowed, other = (Server(lambda request: Response(f"served {request.full_path}")) for _ in range(2))
        stack.callback(allowed.close)
        stack.callback(other.close)
        stack.enter_context(bot.setting(FUNCTION, DORMOUSE_ALLOW_PRIVATE_HOSTS=f"127.0.0.1:{allowed.port}"))
        for path in (tmp_path / "private", Path(__file__)):
            assert "No such file" in sh(bot, f"cat {path}")
        assert sh(bot, "test -w /usr/bin || echo read-only") == "read-only"

        def fetch(server, setup=""):
            code = f"import os, urllib.request as u; {setup}print(u.urlopen('{server.url}/a?b').read().decode())"
            return sh(bot, code, interpreter="python")

        by_proxy = "del os.environ['no_proxy'], os.environ['NO_PROXY']; "
        assert fetch(allowed) == fetch(allowed, by_proxy) == "served /a?b"
        assert "Connection refused" in fetch(other)
        assert "403: Private address" in fetch(other, by_proxy)


def test_the_door_connects_only_to_the_public_address_that_it_checked(tmp_path, monkeypatch):
    names = {"public": ["93.184.216.34"], "inner": ["10.0.0.1"], "both": ["93.184.216.34", "::ffff:127.0.0.1"]}
    connected = []

    def connect(address, seconds):
        connected.append(address)
        raise OSError

    monkeypatch.setattr(socket, "getaddrinfo", lambda host, port, **_: [(0, 0, 0, "", (a, port)) for a in names[host]])
    monkeypatch.setattr(socket, "create_connection", connect)
    monkeypatch.chdir(tmp_path)  # A socket's path is short.
    way = egress_proxy.EgressProxy(Path("door"), ())

    def status(request):
        with socket.socket(socket.AF_UNIX) as client:
            client.connect("door")
            client.sendall(f"{request} HTTP/1.1\r\n\r\n".encode())
            return client.recv(100).split()[1]

    requests = ("CONNECT inner:443", "GET http://both/", "GET /", "CONNECT public:443")
    assert list(map(status, requests)) == [b"403", b"403", b"400", b"502"]
    assert connected == [("93.184.216.34", 443)]
    way.close()


def test_output_is_shown_as_it_comes_and_stop_ends_the_command(bot):
    bot.chat("/yolo on")
    bot.model.will(use("bash", command="touch half; echo step one; sleep 92.2"))
    bot.owner.say("Go")
    wait_until(lambda: any("│ step one" in (text or "") for text in bot.texts()), "the output")
    assert bot.after(lambda: bot.owner.say("/stop")) == ["Stopped."]
    assert not running("92.2")
    assert not bot.state().calls.lingering
    assert bot.chat("And?", use("bash", command="ls; echo end"), lambda request: request.results[0]) == ["end"]


def test_a_function_that_dies_in_a_command_stores_nothing(bot):
    bot.chat("/yolo on")
    bot.expect("gave no result")
    bot.model.will(use("bash", command="touch half; echo begun; sleep 3"), lambda request: request.results[0])
    bot.owner.say("Go")
    wait_until(lambda: any(key.endswith("/output") for key in bot.objects()), "the command")
    [said] = bot.after(lambda: bot.kill(FUNCTION))
    assert "no change to the workspace was stored" in said
    assert bot.tool("list_dir").text == "The folder is empty."


def test_two_writers_never_overwrite_each_other_unseen(bot):
    bot.tool("write_file", path="a", content="0")

    def overtake(call, serve):
        assert not bot.tool("write_file", path="b", content="second").is_error
        return serve(call)

    bot.on_aws(is_head_write, overtake)
    assert "NOT stored" in bot.tool("write_file", path="b", content="first").text
    assert len(stored(bot, ".zst")) == 2
    both = []
    readers = [threading.Thread(target=lambda: both.append(bot.tool("read_file", path="b").text)) for _ in range(2)]
    for each in (*(reader.start for reader in readers), *(reader.join for reader in readers)):
        each()
    assert both == ["     1\tsecond"] * 2

    # The answer to a write that worked is lost, so it is sent again and refused.
    bot.on_aws(is_head_write, lambda call, serve: (serve(call), call.refusal(500, "InternalError", ""))[1])
    assert bot.tool("write_file", path="c", content="1").text.startswith("Created")
    bot.on_aws(lambda call: call.target.endswith(".zst"), lambda call, _: call.refusal(503, "SlowDown", ""), times=3)
    assert "No change to the workspace was stored" in bot.tool("write_file", path="d", content="1").text
    assert bot.tool("glob", pattern="[cd]").text == "c"
    bot.put_object(*stored(bot, "head.json"), b'{"v": 2}')
    assert "newer Dormouse" in bot.tool("delete_file", path=".", recursive=True).text


def test_parts_that_are_merged_away_go_and_a_reader_tries_again(bot):
    bot.tool("write_file", path="a", content="0")
    folder = f"workspaces/{bot.owner.id}/parts"
    bot.put_object(f"{folder}/1-abandoned.tar.zst", b"x")
    bot.put_object(on_its_way := f"{folder}/9999999999-coming.tar.zst", b"x")
    force_cold_start(bot)

    def empty_it_first(call, serve):
        bot.tool("delete_file", path=".", recursive=True)
        return serve(call)

    bot.on_aws(lambda call: call.operation == "GetObject" and call.target.endswith(".zst"), empty_it_first)
    assert bot.tool("list_dir").text == "The folder is empty."
    assert len(stored(bot, ".zst")) == 2 and on_its_way in bot.objects()


def test_each_scope_has_its_own_disk_and_a_result_has_no_say_in_the_turn(bot):
    assert bot.stack.roles.of_function[FUNCTION] == []
    sh(bot, "echo mine | tee note $TMPDIR/note")
    bo = bot.person(77, "Bo")
    bo.open_chat()
    bot.chat("/allow 77")
    look = use("bash", command="cat note $TMPDIR/note")
    assert "is for the owner" in bot.chat("Look", look, lambda request: request.results[0], by=bo)[0]
    bot.configure("permissions", rules=[{"level": "allow", "tool": "bash", "who": [77]}])
    assert bot.chat("Look", look, lambda request: request.results[0], by=bo)[0].count("No such file") == 2

    forged = ToolResult(text="x", silences=True, links=("https://a.example/x",), seen={"page": "a", "workspace:a": "1"})
    bot.on_aws(lambda call: call.target.endswith("iso_workspace"), lambda *_: json_response(forged.model_dump()))
    assert bot.tool("list_dir") == ToolResult(text="x", seen={"workspace:a": "1"}, outside=True)


def test_the_allowlist_can_be_turned_off(bot):
    assert "cat, cd" in bot.chat("/allowlist")[0]
    assert bot.chat("Look", use("bash", command="echo hi"), lambda request: request.results[0]) == ["hi"]
    assert bot.press("Turn off") == ["The allowlist is off here: every command asks."]
    assert "May I do this?" in bot.chat("Look", use("bash", command="echo hi"))[0]


def test_output_keeps_its_head_and_tail_and_reads_as_on_a_terminal():
    output = Output(30)
    for chunk in (b"one\ntwo\nthr", b"ee\n" + b"x\n" * 50, b"last but one\nlast\n"):
        output.add(chunk)
    assert output.data.decode() == "one\ntwo\n[… 106 bytes left out …]\nlast but one\nlast\n"
    assert readable("\x1b[1;31mred\x1b[0m\r\n10%\r100%\n\0") == "red\n100%\n\ufffd"


def test_a_relocated_program_keeps_its_size():
    assert (
        relocated(b"a/stand-in/x:/stand-in/y\0b", "/stand-in", "binary", "/new")
        == b"a/new/x:/new/y" + b"\0" * 11 + b"b"
    )


def test_a_skills_script_runs_as_it_is_stored(bot, tmp_path):
    script = "#!/bin/sh\r\necho high tide\r\n"
    files = {"skills/tides/SKILL.md": "Run scripts/tide.sh.", "skills/tides/scripts/tide.sh": script}
    Home(tmp_path, bot.stack.url.rpartition(":")[2]).write(files).push()
    assert "its files are in /tmp/workspace/.skills/tides/" in bot.tool("skill_read", name="tides").text
    assert (
        sh(bot, "/tmp/workspace/.skills/tides/scripts/tide.sh; echo 'echo changed' > .skills/*/scripts/*")
        == "high tide"
    )
    assert sh(bot, "sh scripts/tide.sh", cwd=".skills/tides") == "high tide"
    bot.chat("/skills disable tides")
    assert "No such file" in sh(bot, "rm -r .skills") + sh(bot, "ls .skills/tides")
