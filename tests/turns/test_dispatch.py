import json
import re
import threading

from werkzeug import Response

from dormouse_cli.local.server import HangUpError, json_response
from tests.support.model import say, use


def is_tool(call):
    return "_tool_" in call.target


def test_reads_run_side_by_side(bot):
    all_three = threading.Barrier(3, timeout=20)

    def meet(call, serve):
        all_three.wait()
        return serve(call)

    bot.on_aws(is_tool, meet, times=3)
    bot.chat("Sums", say(*(use("calculate", expression=f"{n}*2") for n in (1, 2, 3))), "Done.")
    assert bot.model.requests[-1].results == ["2", "4", "6"]


def test_a_read_after_a_write_waits_for_it(bot):
    calls = use("memory_write", path="cat.md", content="Tom"), use("memory_read", path="cat.md")
    bot.chat("Note it", say(*calls), "Done.")
    assert bot.model.requests[-1].results[1].endswith("Tom")


def test_bad_arguments_go_back_to_the_model_naming_the_field(bot):
    calls = use("calculate", formula="1"), use("time_now", timezone=5), use("calculat", expression="1")
    bot.chat("Try", say(*calls), "Sorry.")
    wrong_name, wrong_type, no_tool = bot.model.requests[-1].results
    assert "expression: it is required" in wrong_name
    assert "formula: no such parameter" in wrong_name
    assert "timezone: give text" in wrong_type
    assert "Did you mean calculate?" in no_tool
    assert all(block["is_error"] for block in bot.model.requests[-1].last)


def test_a_throttled_unsafe_call_did_not_run_and_so_is_tried_again(bot):
    bot.on_aws(is_tool, lambda call, _: call.refusal(429, "TooManyRequestsException", "Rate Exceeded."), times=3)
    assert bot.chat("Send", use("telegram_send_message", text="Once"), "Sent.") == ["Once", "Sent."]


def test_an_unsafe_call_that_lambda_fails_is_not_sent_again(bot):
    def run_then_fail(call, serve):
        serve(call)
        bot.skip(60)
        return call.refusal(500, "ServiceException", "Internal")

    bot.expect("Lost touch")
    bot.on_aws(is_tool, run_then_fail)
    assert bot.chat("Send", use("telegram_send_message", text="Once"), "Perhaps.") == ["Once", "Perhaps."]
    assert "unknown" in bot.model.requests[-1].results[0]
    assert len(bot.invocations("tool_telegram_send_message")) == 1


def test_a_read_whose_function_crashed_runs_once_more(bot):
    bot.expect("gave no result")
    bot.on_aws(is_tool, lambda *_: Response('{"errorType": "x"}', headers={"X-Amz-Function-Error": "Unhandled"}))
    assert bot.chat("Sum", use("calculate", expression="1+1"), lambda request: request.results[0]) == ["2"]


def test_a_long_result_is_cut_with_a_way_to_read_on(bot):
    whole = "".join(f"{number:09d}\n" for number in range(4000))
    bot.on_aws(is_tool, lambda *_: json_response({"text": whole}))

    def read_on(request):
        result_id, offset = re.search(r'result_id="(.+?)", offset=(\d+)', request.results[0]).groups()
        return use("result_read", result_id=result_id, offset=int(offset))

    bot.chat("Read", use("calculate", expression="1"), read_on, "Read it all.")
    start, rest = (request.results[0] for request in bot.model.requests[1:])
    assert start.rpartition("\n[Cut")[0] + rest == whole


def test_a_result_too_large_for_lambda_travels_through_the_bucket(bot):
    content = "é" * 190_000  # Over a megabyte once it is JSON.
    bot.put_item("memory", {"scope": bot.owner.id, "key": "file:memories/big.md", "content": content, "version": 1})
    assert bot.tool("memory_read", path="big.md").text.endswith(content)
    assert any(key.startswith("results/overflow/") for key in bot.objects())


def test_a_deferred_tool_is_named_in_the_prompt_and_loaded_by_search(bot):
    bot.chat(
        "Time in Tokyo?", use("tool_search", query="what time is it"), use("time_now", timezone="Asia/Tokyo"), "Late."
    )
    first, found, last = bot.model.requests
    assert next(tool for tool in first["tools"] if tool["name"] == "time_now")["defer_loading"]
    assert "time_now" in first["system"][0]["text"]
    assert found.last[0]["content"][0] == {"type": "tool_reference", "tool_name": "time_now"}
    assert "+09:00" in last.results[0]


def test_tool_list_names_every_tool(bot):
    bot.chat("Tools?", use("tool_list"), "Many.")
    request = bot.model.requests[-1]
    listed = [line.partition(":")[0] for line in request.results[0].splitlines()]
    assert listed == [tool["name"] for tool in request["tools"]]


def test_a_read_whose_connection_was_dead_is_sent_again(bot):
    def hang_up(call, serve):
        raise HangUpError

    bot.on_aws(is_tool, hang_up)
    assert bot.chat("Sum", use("calculate", expression="1+1"), lambda request: request.results[0]) == ["2"]


def test_a_call_after_a_quiet_spell_uses_a_new_connection(bot):
    for pause in (0, 0, 600):
        bot.skip(pause)
        bot.tool("calculate", expression="1")
    first, second, third = (call.request.environ["REMOTE_PORT"] for call in bot.invocations("tool_calculate"))
    assert third not in (first, second)


def test_tools_are_loaded_by_name_also_when_it_is_one_word(bot):
    queries = {"render_html canvas": 2, "tts, canvas": 2, "time_now": 1}
    bot.chat("Load", say(*(use("tool_search", query=query) for query in queries)), "Loaded.")
    results = bot.model.requests[-1].last[: len(queries)]
    found = [sum(block["type"] == "tool_reference" for block in result["content"]) for result in results]
    assert found == list(queries.values())


def test_a_list_of_allowed_tools_leaves_those_that_the_prompt_relies_on(bot):
    bot.configure("plugins", allowed_tools=["calculate"])
    assert bot.chat("Hush", use("stay_silent")) == []
    assert {tool["name"] for tool in bot.model.requests[0]["tools"]} == {"calculate", "result_read", "stay_silent"}


def test_no_schema_states_a_length_that_llama_cpp_would_refuse_and_the_tool_still_checks_it(bot):
    bot.chat("Sum", use("calculate", expression="1" * 2001), "Too long.")
    assert max(map(int, re.findall(r'"maxLength": (\d+)', json.dumps(bot.model.requests[0]["tools"])))) < 2000
    assert "2000 characters at most" in bot.model.requests[1].results[0]
