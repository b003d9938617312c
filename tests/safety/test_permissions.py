"""What /permissions says of the built-in tools, names in replies, and a switch of a tool group within a turn."""

from dormouse_agent import catalogue
from dormouse_agent.policy import uses
from tests.safety.test_outside_text import is_asked, read_page
from tests.support.harness import buttons_of
from tests.support.model import Thought, say, use
from tests.support.samples import GROUP, MENTION, allowed_group, member


def sign_of(bot, words):
    [line] = [each for each in bot.chat("/permissions")[0].splitlines() if words in each]
    return line[0]


def test_what_it_says_is_what_then_happens(bot):
    bot.model.otherwise = say("Done.")
    calls = {
        "set reminders": use("reminder_set", text="Tea", in_seconds=600),
        "change my instructions": use("instruction_append", content="Be brief."),
        "delete memory files": use("memory_forget", path="a.md"),
    }
    signs = {(False, False): "✅", (False, True): "🟡", (True, True): "🔐"}
    for words, call in calls.items():
        bot.chat("/new")
        if when_clean := is_asked(bot.chat("Do it", call)):
            bot.press("Deny")
        bot.chat("/new")
        assert sign_of(bot, words) == signs[when_clean, is_asked(bot.chat("Do it", read_page(bot), call))]


def test_it_follows_the_modes_the_default_the_rules_and_the_groups(bot):
    assert sign_of(bot, "run other commands") == "💤"
    bot.chat("/tools bash on")
    assert (sign_of(bot, "run other commands"), sign_of(bot, "commands that only read")) == ("🔐", "✅")
    bot.chat("/yolo on")
    assert sign_of(bot, "run other commands") == "✅"
    bot.chat("/dryrun on")
    assert (sign_of(bot, "run other commands"), sign_of(bot, "search the web")) == ("🧪", "✅")
    bot.chat("/dryrun off")
    bot.chat("/yolo off")
    bot.configure("permissions", default_level="require_approval", rules=[{"tool": "tts", "level": "deny"}])
    assert (sign_of(bot, "search the web"), sign_of(bot, "Never: tts")) == ("🔐", "⛔")


def test_every_tool_is_put_to_the_policy():
    tools = catalogue.load()
    assert {each.spec.name for each in uses.samples(tools)} == tools.keys() - set(uses.UNLISTED)


def test_a_rule_can_be_revoked_while_the_agent_is_down(bot):
    bot.configure("permissions", rules=[{"pattern": "git push *", "level": "allow"}])
    bot.stack.functions.quota = 1
    [reply] = bot.chat("/permissions")
    assert "cannot work out" in reply and "1. Allow commands that begin with “git push”" in reply
    assert [each["text"] for each in buttons_of(bot.sent()[-1])] == ["Revoke 1"]


def test_revoking_keeps_the_other_buttons_and_a_page_past_the_end_is_the_last(bot):
    bot.configure("permissions", rules=[{"pattern": f"job{n} *", "level": "allow"} for n in range(1, 24)])
    assert "21. Allow commands that begin with “job21”" in bot.chat("/permissions page 500")[0]
    assert bot.press("Revoke 22") == ["Revoked: Allow commands that begin with “job22”."]
    assert [each["text"] for each in buttons_of(bot.sent()[-2])] == ["Revoke 21", "✓", "Revoke 23"]
    assert "job23" in bot.press("Revoke 23")[0]


def test_people_and_chats_appear_by_name(bot):
    bo = member(bot)
    allowed_group(bot)
    title = bot.telegram_state.chats[GROUP]["title"]
    bot.chat("A sum", use("calculate", expression="1"), "1", by=bo)
    bot.chat(f"{MENTION} a sum", use("calculate", expression="2"), "2", chat_id=GROUP)
    bot.chat("Tell them", use("telegram_send_message", chat_id=GROUP, text="Hello"), "Done.")
    rule = {"tool": "telegram_send_message", "pattern": str(GROUP), "level": "allow", "who": [bo.id, 99]}
    bot.configure("permissions", rules=[rule])
    assert f"1. Allow sending messages in {title}, for Bo, user 99" in bot.chat("/permissions")[0]
    [usage], [audit] = bot.chat("/usage"), bot.chat("/audit")
    assert f"\n{title}: $" in usage and "By member\nBo: $" in usage
    assert "Bo in their private chat: calculate" in audit and f"Ada in {title}: calculate" in audit
    assert str(GROUP) not in usage + audit


def test_an_approved_switch_of_a_tool_group_holds_in_the_same_turn(bot):
    def switch(state):
        return say(Thought("Switch it."), use("gateway", action="set", name="tool_groups.subagents", value=state))

    def offered():
        return "agents_list" in [each["name"] for each in bot.model.requests[-1]["tools"]]

    bot.chat("Turn sub-agents on, and list them", switch("on"))
    assert not offered()
    bot.model.will(say(Thought("Now list."), use("agents_list")), "Listed.")
    assert bot.press("Approve")[-1] == "Listed."
    assert offered() and "Not run" not in bot.model.requests[-1].results[0]

    bot.chat("/yolo on")
    assert "is off" in bot.chat("Off again", switch("off"), use("agents_list"), lambda request: request.results[0])[-1]
    assert not offered()
