import base64
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import click
import httpx
import pytest
from werkzeug import Response

from dormouse.nodes.protocol import MAX_FILE_BYTES, Action, NodeCommand, NodeJob
from dormouse_cli.node import actions, capabilities, listener
from tests.support.harness import wait_until
from tests.support.model import use
from tests.support.node import PairedNode


@pytest.fixture
def run_action(tmp_path):
    """The node's own folder lies inside the shared one."""
    home = tmp_path / "shared" / "node"
    home.mkdir(parents=True)

    def carry_out(offered, action, **given):
        (home / "node.json").write_text(json.dumps(offered))
        return actions.execute(NodeCommand(action=action, **{"seconds": 30} | given), home)

    return carry_out


@pytest.mark.parametrize("action", [*Action.__args__, "of_a_later_release"])
def test_everything_is_off_at_first(run_action, action):
    assert (
        "Not run: this computer offers nothing"
        in run_action(capabilities.NOTHING, action, command="true", path="a").text
    )


def test_only_listed_programs_run_and_no_shell_reads_the_line(run_action, tmp_path):
    some = {"commands": ["echo"], "folder": str(tmp_path)}
    assert run_action(some, "run", command="echo 'a  b'; touch x $HOME").text == "Exit status 0.\na  b; touch x $HOME"
    assert "runs only echo" in run_action(some, "run", command="./echo").text
    assert "No closing quotation" in run_action(some, "run", command="echo '").text
    any_ = some | {"commands": True}
    assert run_action(any_, "run", command="sh -c 'echo no >&2; exit 2'").text == "Exit status 2.\n[stderr]\nno"
    assert run_action(any_, "run", command="sleep 60", seconds=1).text == "Stopped after 1 s."
    assert "No such file" in run_action(any_, "run", command="no-such-program").text
    assert "node.json: commands" in run_action({"commands": "false"}, "run", command="true").text


def test_files_stay_under_the_folder_and_away_from_the_node_s_own(run_action, tmp_path):
    shared = tmp_path / "shared"
    (tmp_path / "private.txt").write_text("Mine")
    (shared / "link").symlink_to(tmp_path)
    os.mkfifo(shared / "pipe")
    with (shared / "huge").open("wb") as huge:
        huge.truncate(MAX_FILE_BYTES + 1)
    offered = {"folder": str(shared), "write": True}
    for path in ("../private.txt", str(tmp_path / "private.txt"), "link/private.txt", "node/node.json"):
        for action in ("read_file", "write_file", "list_files"):
            assert "outside what this computer shares" in run_action(offered, action, path=path).text
    assert "not a plain file" in run_action(offered, "read_file", path="pipe").text
    assert "the limit is 20 MB" in run_action(offered, "read_file", path="huge").text
    assert run_action(offered | {"write": False}, "write_file", path="a").is_error
    assert run_action(offered, "write_file", path="new/ü.txt", content="Grüße").text == "Wrote 7 bytes to new/ü.txt."
    assert run_action(offered, "list_files", path="new").text == "ü.txt (7 bytes)"
    assert base64.b64decode(run_action(offered, "read_file", path="new/ü.txt").data).decode() == "Grüße"


def test_camera_and_location_are_this_computer_s_own_commands(run_action):
    to_file = [sys.executable, "-c", "import sys; open(sys.argv[1], 'w').write('jpeg'); print('Done')", "{file}"]
    for command in (to_file, ["printf", "jpeg"]):
        answer = run_action({"camera": command}, "camera")
        assert (answer.text, base64.b64decode(answer.data)) == ("camera.jpg", b"jpeg")
    assert "wrote no picture" in run_action({"camera": ["true"]}, "camera").text
    assert run_action({"location": ["echo", "52.5, 13.4"]}, "location").text.endswith("52.5, 13.4")


def test_a_call_that_was_taken_just_before_the_computer_slept_does_not_run(bot, tmp_path):
    home, answers = tmp_path, []
    (home / "node.json").write_text(json.dumps({"folder": str(tmp_path.parent), "commands": True}))
    (home / "pairing.json").write_text(json.dumps({"name": "a", "token": "t", "url": bot.site.url}))
    url = bot.site.at("/answer", lambda request: answers.append(request.get_data()) or Response())
    job = NodeJob(
        order=NodeCommand(action="run", command=f"touch {home}/ran", seconds=5), begin_within=10, answer_url=url
    )
    awake, wall = listener.Stopwatch().began
    listener.Listener(home, print).serve(job, listener.Stopwatch((awake, wall - 3600)))
    assert b"too late" in answers[0]
    assert not (home / "ran").exists()


def test_a_computer_is_paired_asked_with_approval_and_revoked(bot, tmp_path):
    node = PairedNode(bot, tmp_path)
    assert "wrong, used or expired" in node.pair()
    assert (node.home / "pairing.json").stat().st_mode & 0o077 == 0
    assert node.token not in f"{bot.items('nodes')}{bot.items('config')}{bot.logs}"
    assert node.link not in str(bot.items("messages"))

    def call(action, **given):
        return bot.tool("nodes", action=action, node="laptop", **given)

    assert "it has not run yet" in call("location").text
    with node:
        assert "offers nothing" in call("run", command="true").text
        node.offer(commands=["touch"], folder=str(node.shared))
        (node.shared / "note.txt").write_bytes("Grüße\r\n".encode("utf-16"))
        result = call("read_file", path="note.txt")
        assert "Grüße" in result.text and result.outside
        assert "takes none" in call("camera", path="x").text

        touch = lambda name: use("nodes", action="run", node="laptop", command=f"touch {name}")  # noqa: E731
        assert "“Nodes” with laptop run touch a" in "".join(bot.chat("Touch a", touch("a")))
        assert not (node.shared / "a").exists()
        bot.model.will("Done")
        bot.press("Always")
        assert (node.shared / "a").exists()
        assert "May I do this?" in "".join(bot.chat("Touch b", touch("b")))
        assert bot.stack.functions.running == 0
        node.process.terminate()
        assert node.process.wait(30) == 0
    rings = len([each for each in bot.aws_calls if each.operation == "SendMessage"])
    assert "Not run, and it will not run later. laptop: offline" in call("run", command="touch c").text
    assert len([each for each in bot.aws_calls if each.operation == "SendMessage"]) == rings

    assert "laptop: offline" in bot.after(lambda: bot.owner.say("/nodes"))[0]
    assert "I revoked laptop" in bot.press("Revoke laptop")[0]
    with pytest.raises(click.ClickException, match="pairing was revoked"):
        listener.Listener(node.home, print).run()


def test_a_call_is_handed_out_once_and_never_after_its_caller_gave_up(bot, tmp_path):
    node = PairedNode(bot, tmp_path)

    def check_in(token=node.token, **said):
        headers = {"Authorization": f"Bearer {token}"}
        return httpx.post(f"{bot.stack.url}/nodes/check-in", json=said, headers=headers, trust_env=False, timeout=40)

    def start():
        known = len(bot.items("nodes"))
        calling = pool.submit(bot.tool, "nodes", action="run", node="laptop", command="true")
        wait_until(lambda: len(bot.items("nodes")) > known)
        return calling

    assert [check_in("1.wrong").status_code, check_in("x").status_code, check_in(v=2).status_code] == [401, 401, 400]
    check_in()
    with ThreadPoolExecutor(3) as pool:
        calling = start()
        replies = [pool.submit(check_in) for _ in range(2)]
        assert sum(len(reply.result().json()["jobs"]) for reply in replies) == 1
        wait_until(lambda: any(call.target.endswith(".json") and "/nodes/" in call.target for call in bot.aws_calls))
        bot.skip(100)
        assert "It may have run" in calling.result().text

        check_in()
        calling = start()
        wait_until(lambda: bot.aws_calls[-1].operation == "GetItem" and "Nodes" in bot.aws_calls[-1].target)
        bot.skip(15)
        assert "laptop does not answer" in calling.result().text
    assert "offline" in bot.tool("nodes", action="list").text
    bot.skip(-15)
    assert check_in().json()["jobs"] == []

    [invitation] = bot.after(lambda: bot.owner.say("/nodes pair laptop"))
    node.link = invitation.split()[-1]
    assert "Paired" in node.pair()
    assert [check_in().status_code, check_in(node.token).status_code] == [401, 200]
