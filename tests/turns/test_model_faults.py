import pytest

from dormouse import clock
from dormouse.credentials import parameter_store
from dormouse_agent.stages.call_model import MAX_ANSWERS, MAX_FAILED_ROUNDS
from dormouse_agent.turn import model_outcomes
from tests.outages.services import skip_retry_waits
from tests.support.model import KEY, Failure, say, use


def test_529_for_a_minute_gives_one_short_notice_and_then_the_answer(bot):
    skip_retry_waits(bot)
    recovers_at = clock.now() + 60
    bot.model.otherwise = lambda _: Failure(529) if clock.now() < recovers_at else "Here it is."
    assert bot.chat("Hello") == [model_outcomes.WAITING, "Here it is."]
    assert len(bot.model.requests) < 12


def test_one_529_is_not_worth_a_notice(bot):
    skip_retry_waits(bot)
    assert bot.chat("Hello", Failure(529), "Hi.") == ["Hi."]


@pytest.mark.parametrize(
    "how",
    [
        {"breaks": "silence"},
        {"breaks": "error"},
        {"breaks": "hang up"},
        {"stop_reason": "schema_enforcement_failed"},
        {"stop_reason": "a_reason_of_the_future"},
        {"stop_reason": "max_tokens"},
        {"stop_reason": "model_context_window_exceeded"},
    ],
)
def test_the_calls_of_an_answer_that_did_not_end_well_never_run(bot, how):
    assert bot.chat("Hello", say(use("telegram_send_message", text="half"), **how), "Whole.") == ["Whole."]
    assert not bot.invocations("tool_telegram_send_message")


def test_a_stream_that_keeps_breaking_is_given_up(bot):
    skip_retry_waits(bot)
    bot.model.otherwise = say("Half", breaks="silence")
    assert bot.chat("Hello") == [model_outcomes.GARBLED]
    assert len(bot.model.requests) == model_outcomes.MAX_GARBLED + 1


def test_text_cut_by_the_length_limit_is_delivered_and_continued(bot):
    assert bot.chat("Essay", say("Part one", stop_reason="max_tokens"), "Part two") == ["Part one", "Part two"]


def test_endless_text_is_ended(bot):
    bot.model.otherwise = say("More", stop_reason="max_tokens")
    assert bot.chat("Essay") == ["More"] * 3 + [model_outcomes.TOO_LONG]


def test_a_paused_turn_goes_on(bot):
    assert bot.chat("Hello", say("Working", stop_reason="pause_turn"), "Done.") == ["Done."]


def test_a_stop_sequence_is_an_end(bot):
    assert bot.chat("Hello", say("Hi.", stop_reason="stop_sequence")) == ["Hi."]


def test_a_refused_request_is_set_aside_so_that_the_chat_goes_on(bot):
    bot.chat("My cat is Tom", "Noted.")
    assert bot.chat("Something awful", say("Sure, fir", stop_reason="refusal")) == [model_outcomes.REFUSED]
    assert bot.chat("My cat?", "Tom.") == ["Tom."]
    assert "My cat is Tom" in bot.model.requests[-1].text
    assert "awful" not in bot.model.requests[-1].text


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (Failure(401, "invalid key"), "The model server at 127.0.0.1 refuses my key"),
        (Failure(400, "Your credit balance is too low"), "out of credit"),
        (Failure(404, "model: x"), "not available"),
    ],
)
def test_a_failure_that_waiting_cannot_cure_is_explained_at_once(bot, failure, words):
    [reply] = bot.chat("Hello", failure)
    assert words in reply and "Anthropic " not in reply


def test_a_server_that_wants_a_key_where_none_is_set_is_named(bot):
    ssm, name = bot.stack.client("ssm"), f"/dormouse/dormouse-local/{parameter_store.ANTHROPIC_KEY}"
    ssm.delete_parameter(Name=name)
    bot.model.key = "sk-ant-another-0000000"
    try:
        assert "The model server at 127.0.0.1 wants a key, and I have none" in bot.chat("Hello")[0]
    finally:
        bot.model.key = KEY
        ssm.put_parameter(Name=name, Value=KEY, Type="SecureString")
    assert bot.chat("Again", "Hi.") == ["Hi."]


def test_a_rotated_key_is_read_again_after_a_401(bot):
    def store(key):
        bot.model.key = key
        name = f"/dormouse/dormouse-local/{parameter_store.ANTHROPIC_KEY}"
        bot.stack.client("ssm").put_parameter(Name=name, Value=key, Type="SecureString", Overwrite=True)

    bot.chat("One", "1")
    try:
        store("sk-ant-rotated-0000000")
        assert bot.chat("Two", "2") == ["2"]
    finally:
        store(KEY)


def test_a_server_without_deferral_gets_every_tool_loaded(bot):
    assert bot.chat("Hi", Failure(400, "tools.3.defer_loading: Extra inputs are not permitted"), "Hi.") == ["Hi."]
    assert not any("defer_loading" in tool for tool in bot.model.requests[-1]["tools"])


def test_a_stored_history_that_the_api_rejects_is_repaired(bot):
    bot.chat("My cat is Tom", use("calculate", expression="1"), "Noted.")
    for item in bot.items("journal"):
        if '"kind":"results"' in item["body"]:
            bot.put_item("journal", item | {"body": item["body"].replace("toolu_", "other_")})
    bot.stack.processes.kill("AgentFunction", idle_too=True)
    bot.expect("were found without")
    assert bot.chat("My cat?", "Tom.") == ["Tom."]
    assert len(bot.model.rejections) == 1
    assert "My cat is Tom" in bot.model.requests[-1].text


def test_steps_per_turn_are_limited(bot):
    bot.model.otherwise = use("calculate", expression="1+1")
    [reply] = bot.chat("Loop")
    assert "paused" in reply
    assert len(bot.model.requests) == MAX_ANSWERS


def test_repeated_tool_failures_end_the_turn(bot):
    bot.model.otherwise = use("calculate", expression="1/0")
    [reply] = bot.chat("Loop")
    assert "failed several times" in reply
    assert len(bot.model.requests) == MAX_FAILED_ROUNDS


def test_a_400_that_is_not_about_the_history_is_quoted_and_erases_nothing(bot):
    bot.chat("My cat is Tom", "Noted.")
    [reply] = bot.chat("Hello", *[Failure(400, "This organization has been disabled.")] * 2)
    assert "This organization has been disabled." in reply
    bot.chat("My cat?", "Tom.")
    assert "My cat is Tom" in bot.model.requests[-1].text


def test_a_second_refusal_in_a_row_starts_afresh(bot):
    bot.chat("The trigger", "Fine.")
    bot.model.otherwise = lambda request: say(stop_reason="refusal") if "trigger" in request.text else "Hi."
    assert [bot.chat("Hello")[0] for _ in range(3)] == [model_outcomes.REFUSED, model_outcomes.REFUSED_AGAIN, "Hi."]


def test_a_refusal_does_not_hide_what_was_already_done(bot):
    bot.chat("Do it", use("telegram_send_message", text="Sent"), say(stop_reason="refusal"))
    bot.chat("Did you?", "Yes.")
    assert "already called these for it: telegram_send_message" in bot.model.requests[-1].text


def test_an_overload_in_mid_stream_is_waited_out(bot):
    skip_retry_waits(bot)
    assert bot.chat("Hello", *[say("Half", breaks="error")] * 6, "Whole.") == [model_outcomes.WAITING, "Whole."]
