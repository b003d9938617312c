import re
import time

import pytest

from dormouse_cli.local.telegram import groups
from dormouse_cli.local.telegram.state import BOT
from tests.support.model import use
from tests.support.samples import GROUP, MENTION, allowed_group, member, picture


def test_a_stranger_gets_one_refusal_and_the_owner_one_button(bot):
    bo = bot.person(77, "**Bo**")
    refusal, notice = bot.chat("my secret plan", by=bo)
    assert "private assistant" in refusal
    assert "“**Bo**” (user 77) wrote to me" in notice
    assert bot.chat("/help", by=bo) == []
    assert "secret plan" not in str([call.body for call in bot.aws_calls])
    assert "I now serve **Bo** (user 77)" in bot.press("Allow")[0]
    assert not bot.sent(1001)[0].get("reply_markup")
    assert bot.chat("Hello", "Hi, Bo.", by=bo) == ["Hi, Bo."]
    assert 'role="member"' in bot.model.requests[-1].text
    bot.chat("/deny user 77")
    assert bot.chat("Hello", by=bo) == []


def test_a_flood_of_strangers_does_not_flood_the_owner(bot):
    for user_id in range(100, 109):
        bot.chat("Hi", by=bot.person(user_id, f"Visitor {user_id}"))
    assert len(bot.texts(1001)) == 5
    assert "won't report more" in bot.texts(1001)[-1]
    assert "Visitor 108 (user 108)" in bot.chat("/access")[0]


def test_policies(bot):
    bo, cy = member(bot), bot.person(78, "Cy")
    bot.model.otherwise = "Served."
    for policy, served in (("owner_only", []), ("allowlist", [bo]), ("open", [bo, cy])):
        bot.chat(f"/policy {policy}")
        assert [person for person in (bo, cy) if "Served." in bot.chat("Hi", by=person)] == served


@pytest.mark.parametrize("command", ["/policy open", "/allow user 5", "/pause", "/model opus", "/access", "/health"])
def test_a_member_cannot_use_the_owners_commands(bot, command):
    assert bot.chat(command, by=member(bot)) == ["Only my owner can do that."]


@pytest.mark.parametrize(
    "command", ["/allow", "/allow user bo", "/allow group 5", "/deny user -5", "/allow " + "9" * 40]
)
def test_a_wrong_id_gets_the_right_form(bot, command):
    assert "user 12345, or" in bot.chat(command)[0]


def test_a_member_has_twenty_messages_a_minute_and_is_told_once(bot):
    bo, minute = member(bot), 1_798_192_800
    bot.model.otherwise = "Ok."
    texts = bot.after(lambda: [bo.say(f"number {n}.", date=minute + n) for n in range(1, 24)])
    assert sum("more than 20" in text for text in texts) == 1
    assert bot.chat("next minute", by=bo, date=minute + 60) == ["Ok."]
    assert re.findall(r"number (\d+)", bot.model.requests[-1].text) == [str(n) for n in range(1, 21)]


def test_adding_the_bot_to_a_group_offers_allow_and_explains_privacy_mode(bot):
    bot.telegram_state.privacy_mode = True
    groups.create(bot.owner, GROUP, "Family")
    [offer] = bot.after(lambda: groups.set_membership(bot.owner, GROUP, is_member=True))
    assert "/setprivacy" in offer
    bot.telegram_state.privacy_mode = False
    assert bot.chat(f"{MENTION} hi", by=bot.person(77, "Bo"), chat_id=GROUP) == []
    assert not bot.items("messages")
    bot.press("Allow")
    assert bot.chat(f"{MENTION} hi", "Hello.", by=bot.person(77, "Bo"), chat_id=GROUP) == ["Hello."]


def test_chatter_costs_nothing_and_is_context_for_the_next_mention_only(bot):
    allowed_group(bot)
    bo = bot.person(77, "Bo")
    assert bot.chat("Pizza <at> eight?", by=bo, chat_id=GROUP) == []
    assert not [call for call in bot.aws_calls if call.caller == "AgentFunction"]
    assert bot.chat(f"😀 {MENTION.upper()} when?", "At eight.", chat_id=GROUP) == ["At eight."]
    assert re.search(r'<chatter><said [^>]*from="Bo"[^>]*>Pizza &lt;at> eight\?</said>', bot.model.requests[-1].text)
    answer = bot.sent(GROUP)[-1]
    assert "when?" in answer["reply_to_message"]["text"]
    assert bot.chat("Sure?", "Yes.", by=bo, chat_id=GROUP, reply_to=answer["message_id"]) == ["Yes."]
    assert bot.model.requests[-1].text.count("Pizza") == 1
    assert not bot.requests_to("sendMessageDraft")
    assert bot.chat("Hello", by=bo)[0].startswith("Sorry")


def test_a_groups_album_and_a_picture_that_is_replied_to_reach_the_model(bot):
    allowed_group(bot)
    earlier = bot.person(77, "Bo").send_photo(picture(), chat_id=GROUP)["message"]["message_id"]
    bot.model.will("Nice.")
    for caption, reply_to in ((f"{MENTION} compare", earlier), ("", None)):
        bot.owner.send_photo(picture(), caption, chat_id=GROUP, media_group_id="1", reply_to=reply_to)
    bot.settle()
    assert len(bot.model.requests[-1].images) == 3


def test_in_a_group_a_paste_runs_no_command_and_holds_back_nobody_elses(bot):
    allowed_group(bot)
    now = int(time.time())
    bot.model.will("Read.")
    parts = f"{MENTION} {'a' * 4000}", "/pause"
    assert bot.after(lambda: [bot.owner.say(part, chat_id=GROUP, date=now) for part in parts]) == ["Read."]
    assert ">/pause</msg>" in bot.model.requests[-1].text
    bot.person(77, "Bo").say("a" * 4000, chat_id=GROUP, date=now + 10)
    [reply] = bot.after(lambda: bot.owner.say("/help", chat_id=GROUP, date=now + 10))
    assert "/new" in reply


def test_the_owners_paste_runs_no_command_in_a_group_that_is_not_allowed(bot):
    allowed_group(bot)
    bot.chat("/deny", chat_id=GROUP)
    assert bot.after(lambda: [bot.owner.say(part, chat_id=GROUP) for part in ("a" * 4000, "/policy open")]) == []


def test_a_listening_group_is_heard_and_need_not_be_answered(bot):
    allowed_group(bot)
    bot.chat("/listen on", chat_id=GROUP)
    assert bot.chat("Nice weather", use("stay_silent"), by=bot.person(77, "Bo"), chat_id=GROUP) == []
    assert not bot.requests_to("sendChatAction")


def test_a_groups_reactions_wait_for_the_next_message(bot):
    allowed_group(bot)
    bot.chat(f"{MENTION} hi", "Hello.", chat_id=GROUP)
    assert bot.after(lambda: bot.person(77, "Bo").react(bot.sent(GROUP)[-1], "👎")) == []
    bot.chat(f"{MENTION} well?", "Hm.", chat_id=GROUP)
    assert "👎</reaction>" in bot.model.requests[-1].text


def test_each_topic_is_a_conversation_and_each_answer_lands_in_its_own(bot):
    allowed_group(bot)
    topic = groups.open_topic(bot.owner, GROUP, "Trips")
    assert bot.chat("Not for the bot", chat_id=GROUP, thread_id=topic, by=bot.person(77, "Bo")) == []
    bot.chat(f"{MENTION} Rome", "In the topic.", chat_id=GROUP, thread_id=topic)
    assert "reply_to" not in bot.model.requests[-1].text
    bot.chat(f"{MENTION} hello", "In General.", chat_id=GROUP)
    assert [message.get("message_thread_id") for message in bot.sent(GROUP)] == [topic, None]
    assert not re.search("Rome|Not for the bot", bot.model.requests[-1].text)


def test_a_group_that_becomes_a_supergroup_keeps_its_access_memory_and_conversation(bot):
    allowed_group(bot, -5, "group")
    bot.chat(f"{MENTION} the code is 12", use("memory_write", path="door.md", content="12"), "Saved.", chat_id=-5)
    bot.after(lambda: groups.upgrade(bot.owner, -5, GROUP))
    bot.chat(f"{MENTION} code?", use("memory_read", path="door.md"), "12", chat_id=GROUP)
    assert bot.texts(GROUP) == ["12"]
    assert "the code is 12" in bot.model.requests[-1].text
    assert bot.model.requests[-1].results[0].endswith("12")
    assert {item["scope"] for item in bot.items("messages")} == {-5}
    bot.chat(f"/deny group {GROUP}")
    assert bot.chat(f"{MENTION} hi", by=bot.person(77, "Bo"), chat_id=GROUP) == []


@pytest.mark.parametrize("sender_chat", [{"id": GROUP, "type": "supergroup"}, {"id": -1009, "type": "channel"}])
def test_an_anonymous_admin_or_a_channel_is_never_the_owner(bot, sender_chat):
    allowed_group(bot)
    anonymous = {"from": {"id": 1087968824, "is_bot": True, "first_name": "Group"}, "sender_chat": sender_chat}
    assert bot.chat("/policy open", chat_id=GROUP, **anonymous) == ["Only my owner can do that."]
    assert bot.chat(f"{MENTION} hi", "Hello.", chat_id=GROUP, **anonymous) == ["Hello."]
    assert 'role="member"' in bot.model.requests[-1].text


def test_another_bot_and_its_commands_get_no_answer(bot):
    allowed_group(bot)
    bot.chat("/listen on", chat_id=GROUP)
    other = {"from": BOT | {"id": 5, "username": "other_bot"}}
    assert bot.chat(f"{MENTION} hello", chat_id=GROUP, **other) == []
    assert bot.chat("/help", chat_id=GROUP, **other) == []
    assert bot.chat("/help@other_bot", chat_id=GROUP) == []


def test_only_the_owners_press_counts(bot):
    allowed_group(bot)
    bot.chat("/policy", chat_id=GROUP)
    assert bot.press("open", by=bot.person(77, "Bo")) == ["Only my owner can do that."]
    assert "allowlist" in bot.chat("/access")[0]


def test_only_the_claim_link_makes_an_owner(bot):
    name = f"/dormouse/{bot.stack.template.stack}/claim-code"
    bot.stack.client("ssm").put_parameter(Name=name, Value="the-claim-code", Type="SecureString", Overwrite=True)
    with bot.setting("WebhookFunction", DORMOUSE_OWNER_ID=""), bot.setting("ControlFunction", DORMOUSE_OWNER_ID=""):
        assert "no owner yet" in bot.chat("/start a-guess")[0]
        assert "You are now my owner" in bot.chat("/start the-claim-code")[0]
    bot.stack.client("ssm").delete_parameter(Name=name)


def test_an_update_that_comes_twice_counts_once_against_the_rate(bot):
    bo, minute = member(bot), 1_798_192_800
    bot.model.otherwise = "Ok."
    first = bo.say("first", date=minute)
    bot.settle()
    assert not bot.after(lambda: [bot.post(first) for _ in range(20)])
    assert bot.chat("second", by=bo, date=minute + 1) == ["Ok."]
