"""Which model answers and how hard it thinks: in a chat, and for its tasks, sub-agents, events and chores."""

import json
import socket

import pytest

from dormouse.llm import choices
from dormouse_cli.local.telegram import groups
from tests.reminders.test_events import deliver
from tests.support.harness import buttons_of
from tests.support.model import Failure, Thought, say, use
from tests.support.samples import cat_url, member
from tests.support.terminal import run
from tests.telegram.test_access import GROUP, MENTION, allowed_group

HAIKU, SONNET, OPUS = "claude-haiku-5-5", "claude-sonnet-5-6", "claude-opus-5-6"


def request_of(bot, **place):
    assert bot.chat(f"{MENTION} hi", "Hi.", **place) == ["Hi."]
    return bot.model.requests[-1]


def model_of(bot, **place):
    return request_of(bot, **place)["model"]


def effort_of(bot, **place):
    return request_of(bot, **place).get("output_config", {}).get("effort")


def test_a_chats_model_wins_over_the_bots_and_default_undoes_each(bot):
    bo = member(bot)
    assert bot.chat("/model Opus") == [f"From the next turn, in this chat, I answer with {OPUS}."]
    assert (model_of(bot), model_of(bot, by=bo)) == (OPUS, SONNET)
    assert f"This chat keeps {OPUS}" in bot.chat("/model all small")[0]
    assert (model_of(bot), model_of(bot, by=bo)) == (OPUS, HAIKU)
    assert f"Model: {OPUS}" in bot.chat("/status")[0]
    assert f"Model: {HAIKU}" in bot.chat("/status", by=bo)[0]
    assert f"Model: {HAIKU}\nThis chat has its own model, {OPUS}" in bot.tool("gateway", action="status").text
    assert "has its own model" in bot.tool("gateway", action="set", name="model", value="haiku").text
    bot.chat("/model default")
    assert f"Model: {HAIKU}" in bot.tool("session_status").text
    assert model_of(bot) == HAIKU
    bot.chat("/model all")
    bot.press("Default")
    assert model_of(bot) == SONNET


def test_only_the_owner_chooses_also_for_a_members_chat(bot):
    bo = member(bot)
    for command in ("/model haiku", "/model all haiku", "/model 1001", "/think 1001 low"):
        assert bot.chat(command, by=bo) == ["Only my owner can do that."]
    bot.chat("/model user 77")
    assert bot.press("Haiku") == [f"From the next turn, in chat 77, I answer with {HAIKU}."]
    assert (model_of(bot), model_of(bot, by=bo)) == (SONNET, HAIKU)
    assert HAIKU in bot.chat("/model", by=bo)[0]
    assert not buttons_of(bot.sent()[-1])
    assert "I serve no user or group 78" in bot.chat("/model 78 haiku")[0]
    assert "not a model's name" in bot.chat("/model the big one")[0]


def test_a_groups_choices_reach_its_tasks_and_survive_its_upgrade(bot):
    allowed_group(bot, -5, "group")
    bot.chat("/model haiku", chat_id=-5)
    bot.chat("/think low", chat_id=-5)
    bot.chat(f"{MENTION} later", use("reminder_set", text="Go", in_seconds=900, mode="task"), "Set.", chat_id=-5)
    bot.after(lambda: groups.upgrade(bot.owner, -5, GROUP))
    assert (model_of(bot, chat_id=GROUP), effort_of(bot, chat_id=GROUP)) == (HAIKU, "low")
    bot.chat("/model -5 opus")
    assert bot.wait(901, "Gone.") == ["Gone."]
    assert bot.model.requests[-1]["model"] == OPUS


def test_a_model_that_does_not_exist_is_named_wherever_it_matters(bot):
    bo = member(bot)
    assert bot.chat("/model 77 claude-sonet")[0].endswith("I do not know it; /model 77 default goes back.")
    assert "I do not know the price of claude-sonet" in bot.chat("/usage")[0]
    assert "I cannot use the model claude-sonet" in bot.chat("Hi", by=bo)[0]
    bot.model.otherwise = "OK"
    findings = json.loads(bot.invoke("agent", {"v": 1, "checkup": "models"}).payload)["findings"]
    assert {each["subject"]: each["fault"] for each in findings} == {
        SONNET: None,
        HAIKU: None,
        "claude-sonet": "NO_MODEL",
    }
    assert bot.model.rejections == ["model: claude-sonet"] * 2
    bot.model.rejections.clear()


def test_think_sets_this_chats_effort(bot):
    bo = member(bot)
    assert "effort is medium" in bot.chat("/think")[0]
    assert "can cost several times as much" in bot.press("max")[0]
    assert (effort_of(bot), effort_of(bot, by=bo)) == ("max", "medium")
    assert "Effort: max" in bot.chat("/status")[0]
    assert bot.chat("/think harder") == ["Send /think and one of low, medium, high, xhigh, max or default."]
    bot.chat("/think DEFAULT")
    assert effort_of(bot) == "medium"
    assert "/think" in bot.chat("/help", by=bo)[0]


def test_a_member_may_only_lower_the_effort_of_their_own_chat(bot):
    bo = member(bot)
    allowed_group(bot)
    assert "Only my owner can choose more than medium" in bot.chat("/think high", by=bo)[0]
    assert bot.chat("/think low", by=bo, chat_id=GROUP) == ["In a group, only my owner can change that."]
    bot.chat("/think low", by=bo)
    assert effort_of(bot, by=bo) == "low"
    bot.chat("/think 77 high")
    assert effort_of(bot, by=bo) == "high"


def test_a_level_that_a_model_lacks_does_not_break_the_chat(bot):
    bot.chat("/model claude-sonnet-4-6")
    assert "lacks that level, so it gets high" in bot.chat("/think xhigh")[0]
    assert effort_of(bot) == "high"
    bot.chat("/model claude-haiku-4-5")
    assert "takes no effort setting" in bot.chat("/think")[0]
    assert "Effort" not in bot.chat("/status")[0]
    bot.chat("/model default")
    refusal = Failure(400, "This model does not support effort level 'xhigh'. Supported levels: high, low, medium.")
    assert bot.chat("Hi", refusal, "Hi.") == ["Hi."]
    assert effort_of(bot) is None
    bot.chat("/think low")
    assert effort_of(bot) == "low"


@pytest.mark.parametrize(
    ("model", "wanted", "sent"),
    [
        (HAIKU, "max", "max"),
        ("claude-sonnet-4-5-20250929", "low", None),
        ("claude-opus-4-1", "low", None),
        ("claude-opus-4-5-20251101", "max", "high"),
        ("global.anthropic.claude-opus-4-5-20251101-v1:0", "low", None),
        ("us.anthropic.claude-opus-4-6-v1", "xhigh", "high"),
        ("claude-opus-4-7", "xhigh", "xhigh"),
        ("my-local-model", "low", "low"),
    ],
)
def test_the_effort_that_each_model_is_sent(model, wanted, sent):
    assert choices.effort_for(model, wanted) == sent


def test_a_side_question_has_low_effort_unless_the_server_refuses_the_field(bot):
    bot.chat("/think max")
    bot.model.will(Failure(400, "output_config: Extra inputs are not permitted"), "A cat")
    assert bot.tool("image", question="?", url=cat_url(bot)).text == "A cat"
    assert [each.get("output_config") for each in bot.model.requests] == [{"effort": "low"}, None]


def spawned_with(bot, by=None, **arguments):
    """Returns the result of `agent_spawn`, and the model of the sub-agent if one ran."""
    bot.configure("plugins", tool_groups={"subagents": True})
    before, bot.model.otherwise = len(bot.model.requests), "Done."
    bot.chat("Go", use("agent_spawn", task="Look", **arguments), by=by)
    requests = bot.model.requests[before:]
    models = [each["model"] for each in requests if "</assignment>" in json.dumps(each["messages"][0])]
    return next(each.results[0] for each in requests[1:] if each.results), models


def test_a_sub_agent_has_the_model_that_was_named_else_its_profiles_else_the_chats(bot):
    bot.configure("agents", by_name={"clerk": {"model": "Haiku"}})
    assert spawned_with(bot, agent="clerk", model="opus")[1] == [OPUS]
    assert spawned_with(bot, agent="clerk")[1] == [HAIKU]
    bot.chat("/model claude-sonnet-5-5")
    assert spawned_with(bot)[1] == ["claude-sonnet-5-5"]
    result, models = spawned_with(bot, model="hiaku")
    assert "model: I know no model “hiaku”. Did you mean haiku?" in result
    assert not models


def test_a_member_cannot_give_a_sub_agent_a_dearer_model(bot):
    bo = member(bot)
    result, models = spawned_with(bot, by=bo, model="opus")
    assert f"Only the owner may choose {OPUS}" in result
    assert not models
    assert spawned_with(bot, by=bo, model="small")[1] == [HAIKU]


def test_an_event_source_has_a_model_of_its_own(bot, tmp_path):
    port = ("--port", bot.stack.url.rpartition(":")[2])
    secret = run(tmp_path, "event", "add", "door", "Say who came", "--model", "small", *port).stdout.split()[-1]

    def model_of_event(number):
        bot.model.will(say())
        assert deliver(bot, "door", secret, {"n": number}) == (202, "accepted")
        return bot.model.requests[-1]["model"]

    assert model_of_event(1) == HAIKU
    assert "with the model small\nSay who left" in bot.chat("/events add door Say who left")[0]
    assert "Did you mean opus?" in bot.chat("/events model door opsu")[0]
    assert "I know no model" in bot.chat("/events add door model=gpt Say it")[0]
    assert f"{OPUS}\nSay it" in bot.chat("/events add door model=opus Say it")[0]
    assert model_of_event(2) == OPUS
    bot.chat("/events model door default")
    assert model_of_event(3) == SONNET
    assert HAIKU in run(tmp_path, "event", "model", "door", "haiku", *port).stdout
    bot.model.will(Failure(404, f"model: {HAIKU}"))
    deliver(bot, "door", secret, {"n": 4})
    assert "/events model" in bot.chat("/status")[0]


def test_a_side_question_that_reaches_no_server_is_free(bot):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        with bot.setting("AgentFunction", ANTHROPIC_BASE_URL=f"http://127.0.0.1:{unanswered.getsockname()[1]}"):
            assert "could not be reached" in bot.tool("image", question="?", url=cat_url(bot)).text
    assert sum(item.get("for_image", 0) for item in bot.items("spending")) == 0


@pytest.mark.parametrize(("chosen", "then"), [("max", "medium"), ("low", "low")])
@pytest.mark.parametrize("how", [{"stop_reason": "max_tokens"}, {"breaks": "hang up"}])
def test_thinking_that_is_cut_off_is_not_repeated_at_a_high_effort(bot, chosen, then, how):
    bot.chat(f"/think {chosen}")
    assert bot.chat("Prove it", say(Thought("Hmm."), **how), "It holds.") == ["It holds."]
    assert [each["output_config"]["effort"] for each in bot.model.requests] == [chosen, then]
    assert effort_of(bot) == chosen


def test_adaptive_thinking_is_not_asked_of_models_before_4_6():
    older = ["claude-haiku-4-5", "claude-opus-4-5", "claude-sonnet-4-20250514", "eu.anthropic.claude-sonnet-4-5-v1:0"]
    newer = ["claude-sonnet-4-6", "claude-opus-4-8", HAIKU, SONNET, "my-local-model"]
    assert list(filter(choices.takes_adaptive_thinking, older + newer)) == newer
