import json

from dormouse_agent.stages.recover import GAVE_UP
from dormouse_cli.local.server import HangUpError
from tests.support.harness import wait_until
from tests.support.model import StreamGate, say, use


def invokes(tool):
    return lambda call: call.target.endswith(f"_tool_{tool}")


def appends(kind):
    return lambda call: (
        call.operation == "PutItem" and f'"kind":"{kind}"' in call.body["Item"].get("body", {}).get("S", "")
    )


def die_after(bot, then_skip=0):
    def spring(call, serve):
        serve(call)
        bot.kill(call.caller)
        bot.skip(then_skip)
        raise HangUpError

    return spring


def die_before(bot):
    def spring(call, serve):
        bot.kill(call.caller)
        raise HangUpError

    return spring


def test_a_death_between_a_read_and_its_result_runs_it_again(bot):
    trap = bot.on_aws(invokes("calculate"), die_after(bot))
    assert bot.chat("6 × 7?", use("calculate", expression="6*7"), lambda request: request.results[0]) == ["42"]
    assert trap.triggered
    assert bot.chat("Thanks", "Welcome.") == ["Welcome."]


def test_a_death_between_an_unsafe_call_and_its_result_never_runs_it_again(bot):
    bot.on_aws(invokes("telegram_send_message"), die_after(bot, then_skip=60))
    assert bot.chat("Send it", use("telegram_send_message", text="Once"), "I think it went.") == [
        "Once",
        "I think it went.",
    ]
    assert "outcome of this call is unknown" in bot.model.requests[-1].results[0]


def test_a_repeated_write_is_recognised_as_its_own(bot):
    bot.on_aws(invokes("memory_write"), die_after(bot, then_skip=60))
    bot.chat("Note it", use("memory_write", path="a.md", content="x"), "Saved.")
    assert bot.model.requests[-1].results[0].startswith("Saved memories/a.md")
    assert [item["version"] for item in bot.items("memory") if "version" in item] == [1]


def test_a_death_in_mid_stream_asks_again(bot):
    gate = StreamGate()
    bot.model.will(say("Half", gate), "Whole.")
    bot.owner.say("Hello")
    gate.wait()
    assert bot.after(bot.kill) == ["Whole."]


def test_a_death_after_the_answer_was_recorded_does_not_ask_again(bot):
    bot.on_aws(appends("answer"), die_after(bot))
    assert bot.chat("Hello", "Paid for once.") == ["Paid for once."]


def test_a_death_between_pieces_repeats_none(bot):
    bot.on_aws(appends("sent"), die_after(bot))
    paragraphs = [letter * 3000 for letter in "abc"]
    assert bot.chat("Long", "\n\n".join(paragraphs)) == paragraphs


def test_a_webhook_that_dies_between_storing_and_waking_loses_nothing(bot):
    trap = bot.on_aws(lambda call: call.operation == "SendMessage", die_before(bot))
    assert bot.chat("Hello", "Hi.") == ["Hi."]
    assert trap.triggered


def test_an_append_whose_answer_was_lost_recognises_its_own_write(bot):
    def lose_the_answer(call, serve):
        serve(call)
        raise HangUpError

    bot.on_aws(appends("answer"), lose_the_answer)
    assert bot.chat("Hello", "Hi.") == ["Hi."]
    assert not any('"kind":"resumed"' in item["body"] for item in bot.items("journal"))


def test_a_live_agent_holds_its_message_for_thirty_seconds_only(bot):
    gate = StreamGate()
    bot.model.will(say(gate, "Hi."))
    bot.owner.say("Hello")
    holds = wait_until(lambda: [call for call in bot.aws_calls if call.operation == "ChangeMessageVisibility"])
    assert holds[0].body["VisibilityTimeout"] == 30
    gate.wait()


def test_a_turn_goes_on_past_the_time_limit_in_a_new_invocation(bot):
    def slowly(call, serve):
        response = serve(call)
        bot.skip(100)
        return response

    bot.on_aws(invokes("calculate"), slowly, times=4)
    assert bot.chat("Long job", *[use("calculate", expression="1")] * 4, "Finished.") == ["Finished."]
    wake_ups = [json.loads(call.body["MessageBody"]) for call in bot.aws_calls if call.operation == "SendMessage"]
    assert [wake_up["hops"] for wake_up in wake_ups] == [0, 1, 2, 3, 4]


def test_work_that_fails_every_runner_ends_in_a_stated_failure(bot):
    bot.expect("The turn crashed")
    bot.on_aws(appends("answer"), lambda call, _: call.refusal(400, "ValidationException", "No"), times=4)
    assert bot.chat("Poison", *["Never stored."] * 4) == [GAVE_UP]
    assert bot.chat("Hello", "Hi.") == ["Hi."]


def test_a_damaged_journal_step_does_not_break_the_conversation(bot):
    bot.chat("My cat is Tom", "Noted.")
    answer = next(item for item in bot.items("journal") if '"kind":"answer"' in item["body"])
    bot.put_item("journal", answer | {"body": answer["body"][:40]})
    bot.stack.processes.kill("AgentFunction", idle_too=True)
    bot.expect("damaged journal step")
    assert bot.chat("My cat?", "Tom.") == ["Tom."]
    assert "My cat is Tom" in bot.model.requests[-1].text


def test_a_repeatable_call_whose_function_dies_is_made_again_as_the_same_call(bot):
    bot.on_aws(lambda call: call.target.endswith("_reminders"), die_before(bot))
    bot.expect("function gave no result")
    receipt, _ = bot.chat("Remind me", use("reminder_set", text="Stretch", in_seconds=900), "Set.")
    assert receipt.startswith("⏰ Reminder 1: Stretch")
    assert len(bot.invocations("tool_reminder_set")) == 2
