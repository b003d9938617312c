import json
import subprocess

import pytest

from dormouse.monitoring import log_reader
from dormouse_cli.connection import LOCAL_STACK
from dormouse_cli.local.server import json_response
from tests.support.harness import wait_until
from tests.support.model import use
from tests.support.terminal import DORMOUSE


def write(bot, function, message, level="ERROR", **more):
    bot.stack.logs.add(f"{LOCAL_STACK}_{function}", json.dumps({"level": level, "message": message, **more}))


def test_a_turn_in_the_logs_and_in_a_trace(bot, cli):
    bot.chat("Six sevens?\x1b[2J", use("calculate", expression="6*7"), "It is 42.")
    bot.skip(30)
    bot.chat("Thanks", "Welcome.")
    assert {"webhook", "agent", "tool_calculate"} <= {
        json.loads(x)["function"] for x in cli("logs", "--json").splitlines()
    }
    assert "Tool call ended" in cli("logs", "--function", "calculate", "-n", 1)
    assert len(cli("logs", "--grep", 'tool="calculate"').splitlines()) == 2
    assert cli("logs", "--errors").startswith("No line matches")
    assert "15m" in cli("logs", "--since", "yesterday", status=2)

    assert "Welcome." in cli("trace")
    told = cli("trace", "1001", "--back", 1)
    assert '{"expression": "6*7"} → 42' in told
    assert "\x1b" not in told
    events = json.loads(cli("trace", "--back", 1, "--json"))["events"]
    assert [event["kind"] for event in events if event["kind"] != "log"] == ["input", "model", "tool", "model", "reply"]
    assert {"webhook", "tool_calculate"} <= {event["name"] for event in events if event["kind"] == "log"}
    assert "has 2 turns" in cli("trace", "--back", 2, status=1)

    write(bot, "agent", "The turn crashed", exception="Traceback\nKeyError: 'x'")
    bot.skip(7200)
    for _ in range(2500):
        write(bot, "agent", "An ERROR in a person's words", "INFO")
    [shown] = bot.chat("/logs errors")
    assert shown.endswith("agent: The turn crashed KeyError: 'x'")
    assert bot.chat("/logs 3")[0].count("\n\n") == 2
    assert "up to 50" in bot.chat("/logs 51")[0]


def test_following_prints_each_line_once(bot, tmp_path):
    write(bot, "agent", "first")
    with (output := tmp_path / "out").open("w") as file:
        process = subprocess.Popen(
            [DORMOUSE, "logs", "-f", "--json", "--port", str(bot.stack.server.port)], stdout=file
        )
    try:
        for last, following in (("first", "second"), ("second", "third"), ("third", "")):
            wait_until(lambda: last in output.read_text())  # noqa: B023
            write(bot, "agent", following) if following else None
    finally:
        process.kill()
        process.wait()
    assert [json.loads(line)["message"] for line in output.read_text().splitlines()] == ["first", "second", "third"]


@pytest.mark.parametrize(
    ("text", "is_error"),
    [
        ("[ERROR] Runtime.ImportModuleError: Unable to import module", True),
        ("2026-12-25T10:00:00.000Z 8f2c Task timed out after 10.01 seconds", True),
        ("REPORT RequestId: 8f2c\tDuration: 10000.00 ms\tStatus: timeout", True),
        ("REPORT RequestId: 8f2c\tDuration: 9 ms\tStatus: error\tError Type: Runtime.OutOfMemory", True),
        ("REPORT RequestId: 8f2c\tDuration: 9 ms", False),
        ('{"level": "INFO", "message": "[ERROR]"}', False),
        ("[1]", False),
    ],
)
def test_lambdas_own_lines(text, is_error):
    assert log_reader.parse("1", 0, "agent", text).is_error is is_error


def test_an_error_is_reported_once_until_it_has_stayed_away_for_a_day(bot):
    def after_a_while(seconds):
        bot.skip(seconds)
        return [text for text in bot.after(bot.sweep) if "went wrong" in text]

    for number in range(3):
        write(bot, "tool_tts", f"Request {number}a-f failed", exception_name="KeyError")
    [notice] = after_a_while(300)
    assert "• tool_tts: Request … failed (KeyError) (3 times)" in notice
    write(bot, "tool_tts", "Request 9 failed", exception_name="KeyError")
    assert after_a_while(300) == []
    write(bot, "tool_tts", "Request 9 failed", exception_name="KeyError")
    write(bot, "agent", "The turn crashed")
    [notice] = after_a_while(300)
    assert ("tool_tts" in notice, "The turn crashed" in notice) == (False, True)
    bot.skip(86_400)
    write(bot, "tool_tts", "Request 9 failed", exception_name="KeyError")
    assert "tool_tts" in after_a_while(300)[0]


def test_a_sweep_polls_no_empty_queue(bot):
    bot.after(bot.sweep)
    assert [call.operation for call in bot.aws_calls if call.service == "sqs"] == ["GetQueueAttributes"]


def test_a_dead_letter_is_listed_and_sent_again(bot, cli):
    bot.skip_to_morning()
    bot.expect("The turn crashed", "Dead letter")
    is_journal = lambda call: call.target.endswith("JournalTable")  # noqa: E731
    trap = bot.on_aws(is_journal, lambda call, _: call.refusal(400, "ResourceNotFoundException", "Gone"), times=1000)
    assert bot.chat("Are you there?") == []
    trap.times = 0
    [letter] = json.loads(cli("dead-letters", "list", "--json"))
    assert (letter["conversation"], letter["cause"], letter["waiting"]) == ("1001:0", "crashed", ["Are you there?"])
    assert "dead-letters retry" in cli("doctor", "queues", status=1)
    assert "has no dead letter" in cli("dead-letters", "retry", "7:0", status=1)
    bot.model.will("Yes.")
    assert bot.after(lambda: cli("dead-letters", "retry")) == ["Yes."]
    assert cli("dead-letters", "list") == "There are no dead letters."


def test_a_stalled_queue_reaches_the_owner(bot, cli):
    bot.expect("has waited")
    lost = bot.on_aws(lambda call: call.action == "sqs:SendMessage", lambda call, _: json_response({}), times=1000)
    assert bot.chat("Anyone?") == []
    told = []
    for _ in range(5):
        bot.skip(300)
        told += bot.after(bot.sweep)
    [notice] = told
    assert "A message has waited for a quarter of an hour" in notice
    assert "1001:0 stalled" in cli("dead-letters", "list")
    lost.times = 0
    bot.model.will("Here.")
    assert bot.after(lambda: cli("dead-letters", "retry", "1001:0")) == ["Here."]
