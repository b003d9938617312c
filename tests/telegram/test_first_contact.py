"""The first contact and /help."""

import pytest

from dormouse.formats import short_answers
from tests.support.harness import buttons_of
from tests.support.samples import member


def labels(bot):
    return [key["text"] for key in buttons_of(bot.sent()[-1])]


def test_two_typed_answers_need_no_model_and_reach_it(bot):
    assert "What should I call you?" in bot.chat("/start")[0]
    assert labels(bot) == ["Ada", "Skip"]
    assert bot.chat("Call me Addie")[0].startswith("Nice to meet you, Addie.\n\nWhich time zone")
    assert "Did you mean Lisbon" in bot.chat("Lisbonn")[0]
    assert "several time zones" in bot.chat("Portland")[0]
    [ending] = bot.press("America/Los_Angeles")
    assert ending.count("•") == 3
    assert buttons_of(bot.sent()[-1]) == [{"text": "Connect mail", "callback_data": "/connect mail new"}]
    assert not bot.model.requests

    assert bot.chat("Paris", "A city.") == ["A city."]
    assert 'from="Addie"' in bot.model.requests[-1].text
    assert 'America/Los_Angeles">Paris' in bot.model.requests[-1].text
    assert "What should I call you?" not in bot.chat("/start")[0]
    assert "What should I call you?" in bot.press("Set my name")[0]


def test_a_member_skips_everything_and_is_offered_mail(bot):
    bo = member(bot)
    bot.chat("/start", by=bo)
    bot.press("Skip", by=bo)
    [ending] = bot.chat("skip", by=bo)
    assert (ending.count("•"), "mail" in ending, labels(bot)) == (3, True, ["Connect mail"])


def test_a_guests_welcome_leads_to_the_questions(bot):
    bo = bot.person(77, "Bo Baker")
    bot.chat("/start", by=bo)
    bot.press("Allow")
    assert "What should I call you?" in bot.press("Set my name", by=bo)[0]
    assert bot.chat("Baker", by=bo)[0].startswith("Nice to meet you, Baker.")
    assert bot.chat("Bitcoin", "A currency.", by=bo) == ["A currency."]
    assert "things to try" in bot.press("London", by=bo)[0]


def test_a_question_in_place_of_an_answer_is_answered_and_so_is_what_follows(bot):
    bot.chat("/start")
    assert bot.chat("Who wrote Emma?", "Which one?") == ["Which one?"]
    assert bot.chat("Austen", "She did.") == ["She did."]
    assert "Which time zone" in bot.press("Ada")[0]
    bot.skip(700)
    assert bot.chat("Tokyo", "A city.") == ["A city."]


def test_a_word_that_was_taken_for_a_name_can_be_answered_after_all(bot):
    bot.chat("/start")
    bot.chat("Zcash")
    bot.model.will("A currency.")
    assert bot.press("That was not my name") == ["A currency."]
    assert 'from="Ada"' in bot.model.requests[-1].text
    assert ">Zcash</msg>" in bot.model.requests[-1].text


def test_an_answer_that_is_delivered_again_is_not_taken_for_the_next(bot):
    bot.chat("/start")
    update = bot.owner.say("Sydney")
    bot.settle()
    assert bot.after(lambda: bot.post(update)) == []
    assert "Europe/Lisbon" in bot.chat("Lisbon")[0]


def test_with_no_zone_a_first_message_gets_one_notice_that_leads_to_the_rest(bot):
    bo = member(bot)
    with bot.setting("WebhookFunction", DORMOUSE_TIMEZONE=""):
        assert len(bot.chat("The weather, please", "Where?", by=bo)) == 2
        assert bot.chat("Paris", "Sunny.", by=bo) == ["Sunny."]
        assert len(bot.chat("Hi!", "Hello.")) == 2
        assert "What should I call you?" in bot.chat("I live in Oslo")[0]
        assert "things to try" in bot.press("Ada")[0]


def test_someone_who_wrote_long_ago_gets_only_the_question_for_their_zone(bot):
    bot.chat("Hi", "Hello.")
    bot.skip(86_400)
    with bot.setting("WebhookFunction", DORMOUSE_TIMEZONE=""):
        [notice] = set(bot.chat("Hi", "Hello.")) - {"Hello."}
    assert notice.startswith("Which time zone")
    assert not any(map(buttons_of, bot.sent()))


def test_help_gives_only_examples_that_work_and_leads_to_every_command(bot):
    [text] = bot.chat("/help")
    assert ("Remind me" in text, "script" in text, "/budget" in text) == (True, False, False)
    assert "/budget – " in bot.press("All commands")[0]
    assert bot.chat("/help /Undo") == ["/undo – Take back the last exchange"]
    bot.configure("plugins", tool_groups={"bash": True}, disabled_tools=["reminder_*"])
    bot.configure("permissions", rules=[{"level": "deny", "tool": "web_search", "who": "members"}])
    [owners], [members] = bot.chat("/help"), bot.chat("/help", by=member(bot))
    assert ("Remind me" in owners, "script" in owners, "weekend" in owners) == (False, True, True)
    assert ("walnuts" in members, "script" in members, "weekend" in members) == (True, False, False)


NEITHER = [
    *("Bitcoin", "yes", "Pizza", "Continue", "Rezepte", "Urlaub", "Recetas", "Курс", "Gute Nacht", "I'm Tired"),
    "Call me tonight",
    *("hi", "Thanks!", "ok", "Help", "Nice", "What", "Tell me a joke", "Weather in Paris", "Weather Paris", "2+2"),
    *("Time in Tokyo", "Cheap flights, Paris", "Bitcoin price", "I'm hungry", "Call me at 5", "Berlin?", "who are you"),
    *("Wie spät ist es", "Wetter Berlin", "Que hora es", "Который час", "今天天气", "你是谁", "👍", "Paris weather"),
    *(
        "example.com",
        "Tokyo news",
        "Hi, Sam",
        "Good morning",
        "How",
        "In",
        "I am not sure",
        "Remind me",
        "Call me back",
    ),
]


@pytest.mark.parametrize("text", NEITHER)
def test_talk_is_neither_a_name_nor_a_place(text):
    assert (short_answers.name_in(text), short_answers.place_in(text)) == (None, None)


def test_names_and_places_are_recognised():
    names = {"sam": "sam", "Mary Jane": "Mary Jane", "I'm Will.": "Will", "Меня зовут Оля": "Оля", "我叫小明": "小明"}
    names |= {"Dr. O'Neil": "Dr. O'Neil", "call me bo": "bo", "Call me Captain": "Captain"}
    names |= {name: name for name in ("Tom", "Grace", "Dana", "Priya", "Jürgen", "Pepe", "Саша", "Kiki")}
    assert {text: short_answers.name_in(text) for text in names} == names
    places = ["berlin", "Buenos Aires", "Portland, Maine", "UTC+7", "Europe/Kyiv", "Pacific time", "Москва", "北京"]
    places += ["UTC", "Pacific", "Weimar", "Texas"]
    assert [short_answers.place_in(text) for text in places] == places
