"""A stack whose functions have 512 MB at most."""

from dataclasses import replace

import pytest
from werkzeug import Response

from tests.support.model import use


@pytest.fixture
def capped(bot, monkeypatch):
    def restart():
        for name in ("ToolRenderHtmlFunction", "ToolDatabaseQueryFunction"):
            bot.stack.processes.kill(name, idle_too=True)

    functions = bot.stack.functions
    monkeypatch.setattr(functions, "by_name", {name: replace(f, memory=512) for name, f in functions.by_name.items()})
    restart()
    yield
    restart()


def test_doctor_says_nothing_is_wrong_with_no_cap(cli):
    assert "Every function has the memory" in cli("doctor", "memory")


def test_doctor_says_what_the_cap_means_and_how_to_lift_it(cli, capped):
    said = cli("doctor", "memory")
    assert all(words in said for words in ("512 MB", "cannot open heavy pages", "--set MaxMemory=3008"))


def test_a_drawing_too_large_for_the_memory_is_refused_and_a_small_one_is_made(bot, capped):
    assert not bot.tool("render_html", html="<p>Hi").is_error
    assert "4 megapixels" in bot.tool("render_html", html="<div style='width: 2500px; height: 2500px'>").text


def test_a_query_is_stopped_before_the_function_would_be(bot, capped):
    rows = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200) "
    sql = rows + "SELECT length(b) FROM (SELECT DISTINCT randomblob(900000) AS b FROM n ORDER BY b)"
    assert "needs over 128 MB" in bot.tool("database_query", sql=sql).text


def test_a_tool_that_lambda_stops_for_memory_is_not_run_again_and_the_model_is_told(bot):
    killed = '{"errorType": "Runtime.OutOfMemory", "errorMessage": "Runtime exited with error: signal: killed"}'
    bot.expect("gave no result")
    answer = Response(killed, headers={"X-Amz-Function-Error": "Unhandled"})
    bot.on_aws(lambda call: "_tool_" in call.target, lambda *_: answer)
    bot.chat("Sum", use("calculate", expression="1+1"), "Sorry.")
    assert "calculate ran out of memory" in bot.model.requests[-1].results[0]
    assert len(bot.invocations("tool_calculate")) == 1


def test_a_tool_that_lambda_stops_for_time_is_not_to_be_called_again(bot):
    bot.expect("gave no result")
    stopped = '{"errorType": "Sandbox.Timedout", "errorMessage": "Task timed out after 10.00 seconds"}'
    answer = Response(stopped, headers={"X-Amz-Function-Error": "Unhandled"})
    bot.on_aws(lambda call: "_tool_" in call.target, lambda *_: answer)
    bot.chat("Sum", use("calculate", expression="1+1"), "Sorry.")
    told = bot.model.requests[-1].results[0]
    assert "calculate did not finish within" in told and "Ask for less" in told and "call again" not in told
