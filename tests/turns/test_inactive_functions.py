"""Functions that Lambda has made inactive after weeks with no call. The stand-in takes 106 s to reactivate one."""

from types import SimpleNamespace

import pytest

from dormouse import clock
from dormouse.runtime import aws
from dormouse_cli.connection import LOCAL_STACK, Connection
from dormouse_cli.local.aws import functions
from tests.support.model import say, use
from tests.support.samples import picture


@pytest.fixture
def deactivate(bot):
    """Time passes with each refusal of one of the stack's own calls."""

    def serve_slowly(call, serve):
        if (response := serve(call)).status_code == 409:
            bot.skip(9)
        return response

    def deactivate(name):
        bot.stack.functions.inactive[f"{LOCAL_STACK}_{name}"] = None
        bot.on_aws(lambda call: call.target.endswith(f"_{name}"), serve_slowly, times=1000)

    yield deactivate
    bot.stack.functions.inactive.clear()


def test_an_unsafe_call_waits_for_its_function_and_runs_once(bot, deactivate):
    deactivate("tool_telegram_send_message")
    began = clock.now()
    assert bot.chat("Send", use("telegram_send_message", text="Once"), "Sent.") == ["Once", "Sent."]
    assert clock.now() - began >= functions.REACTIVATION_SECONDS
    assert not bot.model.requests[-1].last[0].get("is_error")
    assert "".join(bot.chat("/audit")).count("telegram_send_message") == 1


def test_the_sweep_calls_the_functions_that_nobody_can_wait_for_once_a_week(bot):
    counts, names = [], ("mcp_keeper", "iso_dormouse_open_file", "eraser", "accounts", "tool_dormouse_index_history")
    for days in (0, 7, 0, 7):
        bot.skip(days * 86_400)
        bot.after(bot.sweep)
        counts.append([len(bot.invocations(name)) for name in names])
    assert counts == [[count] * len(names) for count in (0, 1, 1, 2)]


def test_a_read_beside_one_that_waits_is_not_repeated(bot, deactivate):
    deactivate("tool_memory_list")
    bot.chat("Sum", use("calculate", expression="1"), "Now it is warm.")
    bot.chat("Both", say(use("memory_list"), use("calculate", expression="6*7")), "Done.")
    blocks = bot.model.requests[-1].last
    assert (len(blocks), [block for block in blocks if block.get("is_error")]) == (2, [])
    assert "42" in bot.model.requests[-1].results
    assert len(bot.invocations("tool_calculate")) == 2


def test_the_model_is_told_of_a_function_that_stays_inactive(bot, deactivate, monkeypatch):
    monkeypatch.setattr(functions, "REACTIVATION_SECONDS", 10_000)
    deactivate("tool_telegram_send_message")
    assert bot.chat("Send", use("telegram_send_message", text="Never"), "Later.") == ["Later."]
    assert "Not run" in bot.model.requests[-1].results[0]
    assert "reactivating" in bot.model.requests[-1].results[0]


def test_an_isolated_tool_waits(bot, deactivate):
    deactivate("iso_telegram_read_attachment")
    bot.put_object(f"chats/{bot.owner.id}/attachments/1-note.txt", b"Buy tea")
    bot.chat("Read", use("telegram_read_attachment", path="attachments/1-note.txt"), "Done.")
    assert "Buy tea" in bot.model.requests[-1].results[0]


def test_a_request_waits_for_the_vault(bot, deactivate):
    deactivate("vault")
    bot.chat("/yolo on")
    bot.chat("Ask", use("http_request", url=bot.site.at("/api", "Fine"), body="${UNSET}"), "Done.")
    assert "There is no secret UNSET" in bot.model.requests[-1].results[0]


def test_a_photo_waits_for_the_function_that_opens_it(bot, deactivate, monkeypatch):
    monkeypatch.setattr(functions, "REACTIVATION_SECONDS", 40)
    deactivate("iso_dormouse_open_file")
    bot.model.will("A square.")
    bot.owner.send_photo(picture(), "What is it?")
    bot.settle()
    assert len(bot.model.requests[-1].images) == 1


def test_a_call_that_never_ran_costs_nothing(bot, deactivate, monkeypatch):
    monkeypatch.setattr(functions, "REACTIVATION_SECONDS", 10_000)
    deactivate("tool_tts")
    bot.chat("Say it", use("tts", text="Hello"), "Later.")
    assert "reactivating" in bot.model.requests[-1].results[0]
    assert "tts" not in "".join(bot.chat("/usage"))


@pytest.mark.parametrize(
    ("function", "tool", "arguments"),
    [("tool_calculate", "calculate", {"expression": "1"}), ("iso_workspace", "glob", {"pattern": "*"})],
)
def test_a_call_by_hand_waits(bot, deactivate, function, tool, arguments):
    bot.configure("plugins", tool_groups={"code": True})
    deactivate(function)
    assert not (result := bot.tool(tool, **arguments)).is_error, result.text


def test_the_command_line_waits(bot, deactivate, monkeypatch):
    deactivate("agent")
    monkeypatch.setattr(aws, "time", SimpleNamespace(sleep=bot.skip))
    request = {"v": 1, "tool": "calculate", "arguments": {"expression": "6*7"}}
    assert Connection(LOCAL_STACK, bot.stack.url).invoke("agent", request)["text"] == "42"


def test_a_function_that_is_started_without_waiting_is_asked_again(bot):
    def refuse(call, serve):
        return call.refusal(409, "CodeArtifactUserPendingException", functions.INITIALIZING)

    trap = bot.on_aws(lambda call: call.target.endswith("_control"), refuse, times=2)
    assert "/status" in bot.chat("/help")[0]
    assert trap.triggered == 2
