"""The crash sweep's scenarios: what is done to the bot, and what must be true afterwards.

The model here is a function of its request, since a crash may have any request made again.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass

from dormouse import clock
from dormouse_cli.speech.probe import silent_voice_note
from tests.memory.test_skills_command import TIDES, upload
from tests.support import household, retention
from tests.support.accounts.calendar_calls import MARCH
from tests.support.accounts.meetings import meeting
from tests.support.harness import buttons_of
from tests.support.leftovers import places_with
from tests.support.model import say, text_of, use
from tests.support.pauses import learn_rhythm, pause

EFFECT = "The one message"
PIECES = [letter * 4000 for letter in "abc"]
SEND = use("telegram_send_message", text=EFFECT)
UNKNOWN = "outcome of this call is unknown"
QUERY = {"sql": "SELECT * FROM t", "files": ["attachments/1-costs.csv"]}
WATCHED = {}
"""The address of the page that the check scenario watches, which is known only once the site runs."""
MAIL = {}
"""The `servers` for mail and calendars, which the test gives, and the `mailbox` of the current run."""


@dataclass(frozen=True)
class Scenario:
    """One conversation to crash.

    `prepare` sets the bot up, `act` is what the person does, and `check` adds to the sweep's own checks.
    """

    model: Callable
    replies: list[str]
    """How each text that must arrive begins, in order."""
    act: Callable = lambda bot: bot.owner.say("Go")
    prepare: Callable = lambda bot: None
    check: Callable = lambda bot: None
    tool_seconds: int = 0
    """How much longer than the lease the agent must wait after a death, since a slow tool might still be running."""


def model_history(bot):
    """Returns the conversation as the model is given it, in JSON."""
    return json.dumps(bot.state().history.messages)


def after_calls(calls, answer):
    """Returns a model that makes these calls, and gives `answer(request)` once it has their results."""
    return lambda request: answer(request) if request.results else say(*calls)


def check_ran_at_most_once(bot):
    sent = bot.texts().count(EFFECT)
    assert sent <= 1, "An unsafe effect was repeated."
    assert sent or UNKNOWN in model_history(bot) or "Not run" in model_history(bot), (
        "An effect was lost, and the model was not told."
    )


def check_charted_at_most_once(bot):
    photos = [message for message in bot.sent() if "photo" in message]
    assert len(photos) <= 1, "A chart was sent twice."
    assert photos or '"is_error": true' in model_history(bot), "A chart was lost, and the model was not told."
    assert sum(key.endswith(".xlsx") for key in bot.objects()) <= 1, "A file was made twice."


def require_approval(bot):
    bot.configure("permissions", rules=[{"tool": SEND.name, "level": "require_approval"}])


def approve(bot):
    bot.owner.say("Go")
    bot.settle()
    bot.press("Approve")


def approval_model(request):
    return "Done." if "<approved_call" in request.text else SEND


def redraft(bot):
    bot.owner.say("Go")
    bot.settle()
    bot.owner.say("Make it shorter")
    bot.settle()
    bot.press("Approve")


def redraft_model(request):
    if "<approved_call" in request.text:
        return "Done."
    return SEND if "shorter" in request.text else use(SEND.name, text=f"{EFFECT}, at length")


def check_replaced(bot):
    check_ran_at_most_once(bot)
    assert sorted(json.loads(item["answer"])["choice"] for item in bot.items("approvals")) == ["once", "replaced"]


def compaction_model(request):
    if "tools" not in request:
        return "The summary."
    if "replaced by a summary" in text_of(request.last):
        return use("memory_append", path="cat.md", content="Tom")
    return "Saved." if request.results else say("Done.", usage={"input_tokens": 40_000})


def check_compacted(bot):
    assert "<summary>The summary." in model_history(bot)
    assert bot.tool("memory_read", path="cat.md").text.count("Tom") == 1


def add_to_profile(bot):
    bot.owner.say("/memory profile add Vegetarian")
    bot.settle()
    bot.owner.say("Go")


def check_profile(bot):
    # A command that dies between its reply and its record answers again, but must add its line once.
    assert sum(text.startswith("Added.") for text in bot.texts()) in (1, 2)
    assert model_history(bot).count("Vegetarian") == 1


def remind(bot):
    bot.owner.say("Go")
    bot.settle()
    bot.wait(1000)


def check_reminded(bot):
    assert (
        len([item for item in bot.items("reminders") if item["box"] == "reminder" and "Stretch" in item["body"]]) == 1
    )
    assert bot.chat("What was that?", "A reminder.") == ["A reminder."]
    assert model_history(bot).count("<you_sent") == 1


def watch_model(request):
    if "<change" in request.text:
        return "It costs 30 now."
    check = {"tool": "web_fetch", "arguments": {"url": WATCHED["url"]}}
    return (
        "Set."
        if request.results
        else use("reminder_set", text="Watch", mode="task", cron_expr="0 * * * *", check=check)
    )


def serve_page(bot):
    bot.skip_to_morning()
    WATCHED["url"] = bot.site.at("/shop", "Price: 40", "text/plain")


def watch(bot):
    """Sets a watch, and lets it meet the same page, a changed one and that one again."""
    bot.owner.say("Go")
    for price in (40, 30, 30):
        bot.settle()
        bot.site.at("/shop", f"Price: {price}", "text/plain")
        bot.wait(3600)


def check_watched(bot):
    assert bot.wait(3600) == []
    assert [data for key, data in bot.objects().items() if "/checks/" in key] == [b"Price: 30"]
    assert len({item["conversation"] for item in bot.items("journal") if "<change" in item.get("body", "")}) == 1
    [task] = [json.loads(item["body"]) for item in bot.items("reminders") if item["box"] == "reminder"]
    assert (task["running"], task["failures"]) == (None, 0)


def end_with_a_long_chat(bot):
    learn_rhythm(bot)
    bot.chat("Go", say("Done.", usage={"cache_read_input_tokens": 16_000}))
    bot.model.requests.clear()
    bot.telegram_calls.clear()


def check_paused(bot):
    assert len(bot.model.renewals) <= 2, "A renewal was repeated more than once."
    pause(bot, 3 * 3600)
    summaries = model_history(bot).count("<summary>")
    assert summaries == 1 or (not summaries and ">Go</msg>" in model_history(bot)), "The conversation was lost."


def let_things_grow_old(bot):
    bot.chat("zebra77", "Hello.")
    bot.tool("history_search", query="zebra77")
    for key in ("chats/1001/attachments/1-a.txt", "workspaces/1001/head.json", "workspaces/1001/parts/1"):
        bot.put_object(key, b"zebra77")
    bot.after(bot.sweep)
    bot.skip(2 * retention.DAY)
    bot.configure("retention", days={"history": 1, "attachments": 1, "workspaces": 1})
    bot.model.requests.clear()
    bot.telegram_calls.clear()


def prune_and_go_on(bot):
    for _ in range(2):
        bot.after(lambda: bot.invoke("pruning", {"v": 1}))
    bot.owner.say("Go")


def check_pruned(bot):
    retention.prune(bot)
    assert retention.places_of(bot, "zebra77") == []
    assert "zebra77" not in bot.tool("database_query", sql="SELECT text FROM messages").text


def tell_a_secret(bot):
    note = use("memory_write", path="quokka7731.md", content="Door: Quokka7731\nCat: Tom")
    bot.chat("The door code is Quokka7731", note, "Noted.")
    bot.put_object("chats/1001/attachments/5-door.txt", b"Quokka7731")
    bot.model.requests.clear()
    bot.telegram_calls.clear()


def forget(bot):
    bot.owner.say("Go")
    bot.settle()
    bot.after(lambda: bot.owner.say("/forget quokka7731"))
    if not any(text.startswith("🧽") for text in bot.texts()):  # The eraser died, and its lease must run out.
        bot.skip(300)
        bot.after(bot.sweep)
    bot.press("Forget")


def check_forgotten(bot):
    assert places_with(bot, "quokka7731") == []
    assert "Cat: Tom" in bot.tool("memory_read", path="(forgotten).md").text
    assert bot.chat("What is the door code?", "I do not know.") == ["I do not know."]
    assert "quokka" not in json.dumps(bot.model.requests[-1]).lower()


def take_back_model(request):
    if "tools" not in request:
        return "The summary."
    if "replaced by a summary" in text_of(request.last):
        return "Saved."
    if not request.results:
        return SEND
    return "Again." if "<earlier_attempt>" in request.text else "Done."


def talk_and_send(bot):
    bot.chat("One", "First.")
    bot.chat("Two", "Second.")
    bot.chat("Go", SEND, "Done.")
    bot.model.requests.clear()
    bot.telegram_calls.clear()


def retry_compact_and_undo(bot):
    for command in ("/retry", "/compact", "/undo"):
        bot.after(lambda command=command: bot.owner.say(command))


def check_taken_back(bot):
    assert bot.texts().count(EFFECT) == 1, "An unsafe effect was repeated."
    assert "Second." in model_history(bot), "More than one exchange was undone."
    assert not any(words in model_history(bot) for words in (">Go<", "Again.", "The summary."))


def set_reminder_at_home(bot):
    bot.tool("reminder_set", text="Dentist", trigger_at="2199-01-01T09:00")
    bot.after(bot.sweep)
    bot.telegram_calls.clear()


def travel(bot):
    bot.owner.say("Go")
    bot.settle()
    bot.skip(7200)
    bot.after(bot.sweep)


def check_back_home(bot):
    assert "then by itself Europe/Berlin" in model_history(bot)
    bot.after(bot.sweep)
    assert "timezone: Europe/Berlin\n" in bot.tool("settings_get").text
    assert "09:00 (Europe/Berlin)" in bot.tool("reminder_list").text


def connect_mailbox(bot):
    MAIL["servers"].reset()
    MAIL["mailbox"] = MAIL["servers"].new_mailbox().connect(bot)


def mail_model(request):
    if "<approved_call" in request.text:
        return "Done."
    return use("mail_send", to="dana@example.org", subject="Lunch", body=EFFECT)


def check_mailed_at_most_once(bot):
    sent, history = len(MAIL["mailbox"].smtp.deliveries), model_history(bot)
    assert sent <= 1, "A mail was sent twice."
    assert UNKNOWN in history or ("Sent from" in history) == bool(sent), "The model was told something untrue."
    assert sent or UNKNOWN in history or "Not run" in history, "A mail was lost, and the model was not told."
    assert len(MAIL["mailbox"].messages("Sent")) == sent


def set_meeting_reminder(bot):
    """Sets a reminder that is next due in five minutes, and adds a meeting that it has yet to find then."""
    MAIL["servers"].reset()
    calendar = MAIL["servers"].new_calendar().connect(bot)
    bot.skip(301 - clock.now() % 300)
    bot.after(lambda: bot.tool("calendar_remind", minutes=60))
    calendar.put(meeting("Review", clock.now() + 3000))
    bot.chat("Go", "Hello.")
    bot.telegram_calls.clear()
    bot.model.requests.clear()


def check_still_reminding(bot):
    [reminder] = [json.loads(item["body"]) for item in bot.items("reminders") if item["box"] == "reminder"]
    assert reminder["status"] == "active" and reminder["due"] > clock.now() - 300


def set_up_household(bot):
    household.agree(bot, bot.owner, household.joined(bot, 77, "Sam"))


def check_listed_and_told_once(bot):
    [stored] = [json.loads(item["body"]) for item in bot.items("household") if item["box"].startswith("lists:")]
    assert [item["text"] for item in stored["items"]] == ["milk"]
    assert sum(item["box"] == "reminder" for item in bot.items("reminders")) == 1, "A message was passed on twice."


def connect_calendar(bot):
    MAIL["servers"].reset()
    MAIL["servers"].new_calendar().connect(bot)


def check_one_event(bot):
    assert bot.tool("calendar_events", **MARCH).text.count('"Dentist"') == 1, "An event was lost or made twice."


def speak(bot):
    bot.stack.speech.transcript = "Buy milk"
    bot.owner.send({"voice": bot.telegram_state.add_file(silent_voice_note()) | {"duration": 1}})
    bot.settle()
    bot.owner.say("Go")


def voice_model(request):
    return "Hello." if ">Go</msg>" in request.text else "Noted."


def check_heard_once(bot):
    assert model_history(bot).count("<transcript>Buy milk") == 1, "A voice note was lost or heard twice."


def install_skill(bot):
    upload(bot, {"tides/SKILL.md": TIDES, "tides/scripts/tide.py": "print(1)"})
    if not any(key["text"] == "Install" for message in bot.sent() for key in buttons_of(message)):
        assert bot.texts(), "The file got no answer."
        upload(bot, {"tides/SKILL.md": TIDES, "tides/scripts/tide.py": "print(1)"})
    bot.press("Install")
    bot.owner.say("Go")


def check_installed_once(bot):
    assert any(text.startswith("Installed tides") for text in bot.texts())
    assert "print(1)" in bot.tool("skill_read", name="tides", file="scripts/tide.py").text
    assert [item["version"] for item in bot.items("library") if item["key"] == "skill:tides"] == [1]


SCENARIOS = {
    "plain": Scenario(lambda request: "Hello.", ["Hello."]),
    "pieces": Scenario(lambda request: "\n\n".join(PIECES), PIECES),
    "parallel": Scenario(
        after_calls([use("calculate", expression=f"{n}*7") for n in (1, 2, 3)], lambda request: "Done."),
        ["Done."],
        check=lambda bot: check_all_answered(bot, 3),
    ),
    "unsafe": Scenario(after_calls([SEND], lambda request: "Done."), ["Done."], check=check_ran_at_most_once),
    "documents": Scenario(
        after_calls(
            [use("chart", kind="bar", **QUERY), use("document_create", filename="a.xlsx", **QUERY)], lambda _: "Done."
        ),
        ["Done."],
        prepare=lambda bot: bot.put_object(f"chats/{bot.owner.id}/{QUERY['files'][0]}", b"Item,Cost\nRent,900\n"),
        check=check_charted_at_most_once,
        tool_seconds=150,
    ),
    "approval": Scenario(approval_model, ["🔐", "Done."], approve, require_approval, check_ran_at_most_once),
    "redraft": Scenario(redraft_model, ["🔐", "Done."], redraft, require_approval, check_replaced),
    "mail": Scenario(mail_model, ["🔐", "Done."], approve, connect_mailbox, check_mailed_at_most_once, 120),
    "compaction": Scenario(compaction_model, ["Done."], check=check_compacted),
    "profile": Scenario(lambda request: "Hello.", ["Hello."], add_to_profile, check=check_profile),
    "pruning": Scenario(lambda request: "Done.", ["Done."], prune_and_go_on, let_things_grow_old, check_pruned),
    "meeting": Scenario(
        lambda request: "Hello.", ["⏰ Review"], lambda bot: bot.wait(300), set_meeting_reminder, check_still_reminding
    ),
    "reminder": Scenario(
        after_calls([use("reminder_set", text="Stretch", in_seconds=900)], lambda request: "Set."),
        ["⏰ Reminder", "Set.", "⏰ Stretch"],
        remind,
        check=check_reminded,
    ),
    "household": Scenario(
        after_calls(
            [use("list_add", list="shopping", items=["milk"]), use("tell_person", to="Sam", text="Hi", in_seconds=900)],
            lambda request: "Done.",
        ),
        ["📝 shopping", "⏰ Reminder", "Done.", "⏰ A reminder from Ada"],
        remind,
        set_up_household,
        check_listed_and_told_once,
        tool_seconds=30,
    ),
    "trip": Scenario(
        after_calls([use("settings_set", timezone="Tokyo", until="1 hour")], lambda request: "Done."),
        ["Done."],
        travel,
        set_reminder_at_home,
        check_back_home,
    ),
    "check": Scenario(watch_model, ["⏰ Task", "Set.", "It costs 30 now."], watch, serve_page, check_watched),
    "pause": Scenario(
        lambda request: "Noted.", ["Done."], lambda bot: pause(bot, 3 * 3600), end_with_a_long_chat, check_paused
    ),
    "undo": Scenario(
        take_back_model,
        ["Done.", "🔁", "Again.", "Compacted.", "↩️ Undone"],
        retry_compact_and_undo,
        talk_and_send,
        check_taken_back,
    ),
    "event": Scenario(
        after_calls([use("calendar_create", title="Dentist", start="2031-03-10T14:00")], lambda request: "Done."),
        ["Done."],
        prepare=connect_calendar,
        check=check_one_event,
        tool_seconds=120,
    ),
    "voice": Scenario(voice_model, ["Noted.", "Hello."], speak, check=check_heard_once),
    "skill": Scenario(lambda request: "Hello.", ["Hello."], install_skill, check=check_installed_once),
    "forget": Scenario(lambda request: "Hello.", ["Hello.", "🧽 Forgotten"], forget, tell_a_secret, check_forgotten),
}


def check_all_answered(bot, count):
    assert len(bot.model.requests[-1].results) == count
