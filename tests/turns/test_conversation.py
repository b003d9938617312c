import json

from dormouse_cli.local.telegram.errors import too_many
from tests.support.harness import wait_until
from tests.support.model import StreamGate, say, use


def test_a_plain_answer_takes_one_model_call(bot):
    assert bot.chat("Hello", "Hi, **Ada**.") == ["Hi, Ada."]
    [request] = bot.model.requests
    assert request["model"] == "claude-sonnet-5-6"
    assert request["stream"]
    assert 'from="Ada"' in request.text
    assert ">Hello</msg>" in request.text
    assert bot.sent()[0]["entities"] == [{"type": "bold", "offset": 4, "length": 3}]


def test_a_tool_runs_in_its_own_function_and_its_result_reaches_the_model(bot):
    replies = bot.chat("0.1 + 0.2?", use("calculate", expression="0.1 + 0.2"), lambda request: request.results[0])
    assert replies == ["0.3"]
    assert len(bot.invocations("tool_calculate")) == 1


def test_the_prompt_only_grows_and_so_is_read_from_the_cache(bot):
    bot.chat("One " * 1000, use("calculate", expression="1+1"), "Two.")
    bot.skip(120)
    bot.chat("Three", "Four.")
    first, second, third = bot.model.requests
    for earlier, later in ((first, second), (second, third)):
        assert (later["system"], later["tools"]) == (earlier["system"], earlier["tools"])
        assert later["messages"][: len(earlier["messages"])] == earlier["messages"]
    _, before, last = bot.model.usages
    assert last["cache_read_input_tokens"] == before["cache_read_input_tokens"] + before["cache_creation_input_tokens"]
    assert last["cache_creation_input_tokens"] < 200


def test_a_cold_agent_sends_the_history_that_a_warm_one_would(bot):
    bot.chat("x" * 4000, use("calculate", expression="2"), "y" * 70_000)
    bot.stack.processes.kill("AgentFunction", idle_too=True)
    assert bot.chat("And now?", "Still here.") == ["Still here."]
    assert "y" * 70_000 in bot.model.requests[-1].text
    assert any(key.startswith("journal/") for key in bot.objects())


def test_the_reply_streams_as_a_draft_which_the_message_replaces(bot):
    gate = StreamGate()
    bot.model.will(say("So far", gate, " and the rest."))
    bot.owner.say("Go on")
    wait_until(lambda: any(draft.get("text") == "So far" for draft in bot.requests_to("sendMessageDraft")))
    assert bot.after(gate.open) == ["So far and the rest."]
    assert not bot.telegram_state.activity


def test_the_same_update_twice_a_minute_apart_has_one_answer_and_one_effect(bot):
    bot.model.will(use("telegram_send_message", text="On my way"), "Done.")
    update = bot.owner.say("Tell me")
    bot.settle()
    bot.skip(60)
    assert bot.post(update).status_code == 200
    bot.settle()
    assert bot.texts() == ["On my way", "Done."]


def test_messages_that_arrive_out_of_order_are_read_in_order(bot):
    gate = StreamGate()
    bot.model.will(say("Thinking", gate), "Got both.")
    first = bot.owner.say("first")
    gate.wait()
    for number, text in ((2, "third"), (1, "second")):
        message = first["message"] | {"message_id": 50 + number, "text": text}
        bot.post({"update_id": first["update_id"] + 1000 + number, "message": message})
    bot.wait_for_inbox_read()
    bot.after(gate.open)
    text = bot.model.requests[-1].text
    assert text.index("first") < text.index("second") < text.index("third")


def test_an_answer_sent_by_tool_and_then_repeated_arrives_once(bot):
    assert bot.chat("Hi", use("telegram_send_message", text="**Hello** there"), "**Hello** there") == ["Hello there"]


def test_an_answer_hidden_before_a_tool_call_is_asked_for_again(bot):
    replies = bot.chat("Sum?", say("It is 4.", use("calculate", expression="2+2")), say(), "It is 4.")
    assert replies == ["It is 4."]
    assert "has seen nothing" in bot.model.requests[-1].text


def test_a_model_that_stays_mute_ends_in_a_notice(bot):
    [reply] = bot.chat("Hello?", say(), say("  "))
    assert "no answer to show" in reply
    assert bot.chat("Hello!", "Yes.") == ["Yes."]


def test_a_429_on_the_second_of_three_pieces_repeats_none(bot):
    bot.on_telegram("sendMessage", too_many(1), skip=1)
    paragraphs = [letter * 3000 for letter in "abc"]
    assert bot.chat("Long, please", "\n\n".join(paragraphs)) == paragraphs


def test_a_long_429_goes_back_to_the_queue_and_loses_nothing(bot):
    def is_postponement(call):
        return call.operation == "ChangeMessageVisibility" and call.body["VisibilityTimeout"] == 40

    bot.on_telegram("sendMessage", too_many(40), skip=1, times=3)
    bot.on_aws(is_postponement, lambda call, serve: (bot.skip(40), serve(call))[-1], times=3)
    paragraphs = [letter * 3000 for letter in "abc"]
    assert bot.chat("Long, please", "\n\n".join(paragraphs)) == paragraphs
    delays = [call.body["VisibilityTimeout"] for call in bot.aws_calls if call.operation == "ChangeMessageVisibility"]
    assert 40 in delays


def test_everything_stored_carries_a_format_version(bot):
    bot.chat("Remember", use("memory_write", path="a.md", content="x"), "Saved.")
    for kind in ("config", "inbox", "journal", "memory"):
        assert {item["v"] for item in bot.items(kind)} == {1}
    [wake_up] = [call.body["MessageBody"] for call in bot.aws_calls if call.operation == "SendMessage"]
    assert json.loads(wake_up)["v"] == 1
