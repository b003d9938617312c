import threading

from dormouse.telegram.menu import COMMANDS
from dormouse_cli.local.telegram.errors import too_many
from tests.support.harness import wait_until
from tests.support.model import StreamGate, Thought, say, use


def hold_tools(bot):
    """Returns two events: a tool call has begun, and it may go on."""
    begun, released = threading.Event(), threading.Event()
    bot.on_aws(
        lambda call: "_tool_" in call.target, lambda call, serve: (begun.set(), released.wait(60), serve(call))[-1]
    )
    return begun, released


def progress(bot):
    return next((text for text in bot.texts() if text.startswith("⏳")), "")


def test_every_command_in_the_menu_answers_with_no_model(bot):
    assert [command["command"] for command in bot.telegram_state.commands] == list(COMMANDS)
    for name in COMMANDS:
        assert bot.chat(f"/{name}"), name
    assert not bot.model.requests


def test_a_path_is_no_command(bot):
    assert bot.chat("/etc/hosts is what?", "A file.") == ["A file."]


def test_stop_in_mid_stream_by_the_drafts_button(bot):
    gate = StreamGate()
    bot.model.will(say("Once upon", gate, " a time"))
    bot.owner.say("A story")
    wait_until(lambda: bot.telegram_state.activity.get((1001, None), {}).get("can_stop"))
    assert bot.after(bot.owner.stop_draft) == ["Stopped."]
    assert not gate.opened.is_set()
    assert bot.chat("Hello", "Hi.") == ["Hi."]


def test_stop_during_a_tool_call_says_what_may_still_finish_and_leaves_a_valid_history(bot):
    begun, released = hold_tools(bot)
    bot.model.will(say(use("memory_write", path="a.md", content="x"), use("telegram_send_message", text="Never")))
    bot.owner.say("Do both")
    assert begun.wait(30)
    assert bot.chat("/stop") == ["Stopped. memory_write had already started, and may still finish."]
    released.set()
    assert bot.chat("What happened?", "I stopped.") == ["I stopped."]
    unknown, not_run = bot.model.requests[-1].results
    assert "unknown" in unknown
    assert "Not run" in not_run


def test_stop_drops_the_rest_of_a_long_reply(bot):
    trap = bot.on_telegram("sendMessage", too_many(9), skip=1)
    bot.model.will("\n\n".join(letter * 3000 for letter in "abc"))
    bot.owner.say("Long")
    wait_until(lambda: trap.triggered)
    bot.chat("/stop")
    assert bot.texts() == ["a" * 3000, "Stopped."]


def test_stop_with_nothing_running_says_so(bot):
    assert bot.chat("/stop") == ["There is nothing to stop."]


def test_commands_are_answered_while_a_turn_runs(bot):
    gate = StreamGate()
    bot.model.will(say("…", gate))
    bot.owner.say("Slow")
    gate.wait()
    bot.owner.say("/status")
    wait_until(lambda: any(text.startswith("Working for") for text in bot.texts()))
    bot.after(gate.open)
    assert bot.chat("/status")[0].startswith("Idle.")


def test_new_sets_the_conversation_aside(bot):
    bot.chat("My cat is Tom", "Noted.")
    assert bot.chat("/new")[0].startswith("Fresh start")
    bot.chat("Hello", "Hi.")
    assert len(bot.model.requests[-1]["messages"]) == 1
    assert "Tom" not in bot.model.requests[-1].text


def test_another_model_takes_the_conversation_over_with_no_old_thinking(bot):
    bot.chat("My cat is Tom", "Noted.")
    bot.chat("/model")
    assert "claude-opus-5-6" in bot.press("Opus")[0]
    bot.chat("My cat?", "Tom.")
    request = bot.model.requests[-1]
    assert request["model"] == "claude-opus-5-6"
    assert request["messages"][1]["content"] == [{"type": "text", "text": "Noted."}]
    assert bot.chat("/model claude-sonet")[0].endswith("I do not know it; /model default goes back.")
    assert bot.chat("/model default")[0].endswith("I answer with claude-sonnet-5-6.")


def test_a_persons_zone_reaches_the_model_and_the_tools(bot):
    assert "Did you mean Tokyo, Japan?" in bot.chat("/timezone Tokyoo")[0]
    assert "Asia/Tokyo" in bot.chat("/timezone tokyo")[0]
    bot.chat("Time?", use("time_now"), "Late.")
    assert 'Asia/Tokyo">Time?' in bot.model.requests[-1].text
    assert "+09:00" in bot.model.requests[-1].results[0]


def test_with_no_zone_it_asks_once_and_tells_the_model(bot):
    with bot.setting("WebhookFunction", DORMOUSE_TIMEZONE=""):
        assert sum("Which time zone" in text for text in bot.chat("Hi", "Hello.")) == 1
        assert bot.chat("Hi again", "Hello.") == ["Hello."]
    assert "UTC (zone not known)" in bot.model.requests[-1].text


def test_a_pause_holds_messages_and_loses_none(bot):
    bot.chat("/pause")
    assert "I have kept your message" in bot.chat("One")[0]
    assert bot.chat("Two") == []
    assert "Messages waiting: 2" in bot.chat("/status")[0]
    bot.model.will("Both.")
    assert "Both." in bot.chat("/resume")
    assert "One" in bot.model.requests[-1].text


def test_a_message_that_crosses_the_end_of_a_pause_is_answered(bot):
    def resume_first(call, serve):
        bot.configure("access")
        return serve(call)

    bot.chat("/pause")
    bot.on_aws(lambda call: call.caller == "WebhookFunction" and call.item_key("id") == "held", resume_first)
    assert bot.chat("One", "Here.") == ["Here."]


def test_a_pause_that_the_first_release_stored_ends_with_its_messages_answered(bot):
    bot.chat("/pause")
    bot.chat("One")
    bot.configure("held")
    bot.configure("access", paused_at=1, held=[{"chat_id": bot.owner.id}])
    assert "Here." in bot.chat("/resume", "Here.")
    assert bot.chat("/resume") == ["I'm back."]


def test_health_shows_telegrams_last_error(bot):
    info = {"last_error_date": 1_798_000_000, "last_error_message": "Wrong response: 503"}
    bot.on_telegram("getWebhookInfo", lambda run: run() | info)
    [reply] = bot.chat("/health")
    assert "Work that kept failing: 0 waiting" in reply
    assert "Wrong response: 503" in reply


def test_one_quiet_progress_message_shows_tools_and_reasoning_and_goes_with_the_answer(bot):
    _, released = hold_tools(bot)
    bot.model.will(say(Thought("First this. Then I add them up."), use("calculate", expression="12+30")), "42")
    bot.owner.say("Sum")
    text = wait_until(lambda: "calculate" in progress(bot) and progress(bot))
    assert text.splitlines()[1:] == ["🧮 calculate", "💭 Then I add them up."]
    bot.after(released.set)
    assert bot.texts() == ["42"]
    [request] = bot.requests_to("sendProgress")
    assert request["disable_notification"]


def test_verbose_2_shows_inputs_and_its_button_stops_the_turn(bot):
    bot.chat("/verbose 2")
    _, released = hold_tools(bot)
    bot.model.will(use("calculate", expression="12+30"))
    bot.owner.say("Sum")
    wait_until(lambda: '🧮 calculate {"expression": "12+30"}' in progress(bot))
    assert bot.press("Stop") == ["Stopped."]
    assert not progress(bot)
    released.set()


def test_verbose_0_shows_only_typing(bot):
    bot.chat("/verbose 0")
    gate = StreamGate()
    bot.model.will(say(gate, "Done."))
    bot.owner.say("Slow")
    wait_until(lambda: len(bot.requests_to("sendChatAction")) > 1)
    bot.after(gate.open)
    assert not bot.requests_to("sendProgress")


def test_a_progress_message_does_not_outlive_a_crash(bot):
    bot.model.will(say(StreamGate(), "Never"), "Done.")
    bot.owner.say("Slow")
    wait_until(lambda: any(item["id"] == "note:progress" for item in bot.items("inbox")))
    bot.after(bot.kill)
    assert bot.texts() == ["Done."]
