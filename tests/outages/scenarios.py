"""The outage sweep's scenarios: work that an outage meets halfway, and what must have come of it afterwards.

The model here is a function of its request, since an outage may have any request made again.
"""

from dormouse import clock
from tests.outages.services import pass_time
from tests.reminders.test_reminders import set_, stored
from tests.support.model import use

NOTE = use("memory_append", path="log.md", content="Did it.")
MAX_NOTICES = 2
"""One of the delay, and one with the errors that an outage of DynamoDB leaves in the log."""


def recover(bot, outage):
    """Lets the outage pass, and then two sweeps. Nobody writes to the bot."""
    outage.last()
    pass_time(bot, 1)
    pass_time(bot)


def times_noted(bot):
    return bot.tool("memory_read", path="log.md").text.count("Did it.")


def chat(bot, outage):
    """The outage begins while the model writes its second call."""

    def model(request):
        if not request.results:
            return use("calculate", expression="6 * 7")
        if request.results == ["42"]:
            outage.begin()
            return NOTE
        return "Reply: it failed." if "Not run" in request.results[0] else "Reply: noted."

    bot.model.otherwise = outage.around(model)
    bot.owner.say("Go")
    recover(bot, outage)
    is_told_of_tool = outage.service == "tool"
    assert times_noted(bot) == (0 if is_told_of_tool else 1)
    assert len([request for request in bot.model.requests if request.results == ["42"]]) == 1, "It was paid for twice."
    return ["Reply: it failed." if is_told_of_tool else "Reply: noted."]


def task(bot, outage):
    """A one-off task is under way when the outage begins, and another is due every 15 minutes."""

    def model(request):
        if "Every quarter" in request.text:
            return "Tick" if request.results else use("calculate", expression="1")
        outage.begin()
        if not request.results:
            return NOTE
        return "Reply: done." if "Sent as" in request.results[0] else use("telegram_send_message", text="Reply: first.")

    set_(bot, "Once", mode="task", in_seconds=60)
    set_(bot, "Every quarter", mode="task", cron_expr="*/15 * * * *")
    bot.model.otherwise = outage.around(model)
    bot.wait(61)
    recover(bot, outage)
    assert times_noted(bot) == 1
    assert stored(bot, 1)["status"] == "done"
    assert bot.texts().count("Tick") <= 2, "The missed runs came as a flood."
    assert bot.wait(stored(bot, 2)["due"] - clock.now() + 1) == ["Tick"]
    assert (stored(bot, 2)["status"], stored(bot, 2)["failures"]) == ("active", 0)
    return ["Reply: first.", "Reply: done."]


def _approval_model(outage, *, begins):
    def model(request):
        if "<approved_call" in request.text:
            return "Reply: done."
        if begins:
            outage.begin()
        return NOTE

    return outage.around(model)


def request_for_approval(bot, outage):
    """The outage begins before the request is sent, and the owner taps once it is over."""
    bot.configure("permissions", rules=[{"tool": NOTE.name, "level": "require_approval"}])
    bot.model.otherwise = _approval_model(outage, begins=True)
    bot.owner.say("Go")
    bot.settle()
    if any(text.startswith("🔐") for text in bot.texts()):  # It got through, and so is answered during the outage.
        bot.press("Approve")
        recover(bot, outage)
    else:
        recover(bot, outage)
        bot.press("Approve")
    assert times_noted(bot) == 1
    return ["🔐", "✅ Approved", "Reply: done."]


def answer_to_approval(bot, outage):
    """The outage begins as soon as the owner's tap is stored."""
    bot.configure("permissions", rules=[{"tool": NOTE.name, "level": "require_approval"}])
    bot.model.otherwise = _approval_model(outage, begins=False)
    bot.chat("Go")
    bot.on_aws(lambda call: call.target.endswith("_control"), lambda call, serve: outage.begin() or serve(call))
    bot.press("Approve")
    recover(bot, outage)
    assert times_noted(bot) == 1
    return ["🔐", "✅ Approved", "Reply: done."]


def reminder(bot, outage):
    """A single reminder falls due in the outage, and so does an hourly one."""
    set_(bot, "Stretch", in_seconds=30)
    set_(bot, "Drink", cron_expr="30 * * * *")
    outage.begin()
    bot.wait(31)
    outage.last()
    after = pass_time(bot, 60) + pass_time(bot)
    assert sum(text.startswith("⏰ Drink") for text in after) <= 1, "The missed ones came as a flood."
    assert bot.wait(stored(bot, 2)["due"] - clock.now() + 1) == ["⏰ Drink"]
    assert not bot.model.requests
    return ["⏰ Stretch"]


SCENARIOS = {each.__name__: each for each in (chat, task, request_for_approval, answer_to_approval, reminder)}


def check(bot, expected):
    """Checks that each expected text came once, with few notices beside them, and that nothing is left to do."""
    texts = [text for text in bot.texts() if not text.startswith(("Tick", "⏰ Drink"))]
    arrived = [each for text in texts for each in expected if text.startswith(each)]
    assert sorted(arrived) == sorted(expected), f"Something was lost or repeated: {texts}"
    replies = [each for each in arrived if each.startswith("Reply")]
    assert replies == [each for each in expected if each.startswith("Reply")], "The replies came out of order."
    assert len(texts) - len(arrived) <= MAX_NOTICES, f"There was a flood of notices: {texts}"
    assert not any(text.startswith("⏳") for text in texts), "A progress message was left behind."
    assert not [item for item in bot.items("inbox") if "watch" in item or item["lane"] == "delays"]
    assert not [key for key in bot.objects() if "/after-" in key]
    bot.model.otherwise = "Still here."
    assert bot.chat("Are you there?") == ["Still here."]
