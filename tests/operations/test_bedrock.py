"""Amazon Bedrock, through the real SDK and under the template's policy."""

import contextlib
import json

import pytest

from dormouse.formats import pictures
from dormouse.llm import bedrock
from dormouse.money.prices import MODELS, UNKNOWN, Prices, Rate, Usage
from dormouse_agent.stages.compact import WITHIN_A_TURN
from dormouse_agent.turn import model_outcomes
from dormouse_cli import template
from dormouse_cli.template import ACCOUNT
from tests.support import bedrock as stand_in
from tests.support.model import Failure, say, use
from tests.support.samples import cat_url, picture
from tests.turns.test_model_faults import skip_retry_waits

SONNET = "claude-sonnet-5-6"
PROFILE_ARN = f"arn:aws:bedrock:us-east-1:{ACCOUNT}:inference-profile/"
NEW_ACCOUNT = [
    (404, stand_in.NO_FORM, "submit the form"),
    (403, stand_in.NO_SUBSCRIPTION, "playground"),
    (
        403,
        "Model access is denied due to INVALID_PAYMENT_INSTRUMENT:A valid payment instrument must be provided.. "
        "Your AWS Marketplace subscription for this model cannot be completed at this time.",
        "add a card",
    ),
    (403, "Your AWS Marketplace subscription for this model is still being processed.", "in 15 minutes"),
    (403, "anthropic.claude-sonnet-5-6 is not available for this account.", "ask AWS Support for it"),
    (400, "data retention mode 'default' is not available for this model", "put-account-data-retention"),
    (400, "Operation not allowed", "to verify it"),
    (400, "Access to Anthropic models is not allowed from unsupported countries", "billing address"),
    (403, "User: x is not authorized to perform: y with an explicit deny in a service control policy", "unspecified"),
    (403, "User: x is not authorized to perform: bedrock:InvokeModel on resource: y", "bring the role up to date"),
    (400, "The provided model identifier is invalid.", "BedrockRegion"),
    (429, "Too many tokens per day, please wait before trying again.", "Service Quotas"),
]


@contextlib.contextmanager
def on_bedrock(bot, function="AgentFunction", **more):
    variables = {"DORMOUSE_MODEL_PROVIDER": "bedrock", "ANTHROPIC_BEDROCK_BASE_URL": f"{bot.model.url}/bedrock"}
    with bot.setting(function, **variables | more):
        yield


def spent(bot):
    return [value for item in bot.items("spending") for value in item.values()]


def test_a_whole_turn_keeps_thinking_the_cache_and_deferred_tools(bot):
    with on_bedrock(bot):
        replies = use("tool_search", query="poll"), use("calculate", expression="6*7"), lambda ask: ask.results[0]
        assert bot.chat("Six sevens?", *replies) == ["42"]
        bot.model.will("A gradient.")
        assert bot.after(lambda: bot.owner.send_photo(picture())) == ["A gradient."]
    assert {(each.model_id, each.region) for each in bot.model.requests} == {
        (f"global.anthropic.{SONNET}", "us-east-1")
    }
    assert bot.state().stretch.features == ("thinking", "deferral", "caching", "long caching", "effort")
    assert "tool_reference" in str(bot.model.requests[1].last)
    assert bot.model.requests[-1].images
    before, last = (Usage.of(SONNET, usage) for usage in bot.model.usages[-2:])
    assert (last.cache_read, last.input) == (before.prompt, 0)
    assert "cache_control" not in str(bot.state().history.messages)
    assert sum(Prices().cost(Usage.of(SONNET, usage)) for usage in bot.model.usages) in spent(bot)


def test_every_name_of_a_model_is_called_and_priced(bot):
    total = 0
    with on_bedrock(bot):
        for name, called, priced_as, factor in [
            (f"anthropic.{SONNET}", f"global.anthropic.{SONNET}", SONNET, 1),
            (f"global.anthropic.{SONNET}", None, SONNET, 1),
            (f"us.anthropic.{SONNET}", None, SONNET, 1.1),
            (f"{PROFILE_ARN}global.anthropic.{SONNET}", None, SONNET, 1),
            (f"{PROFILE_ARN}us.anthropic.claude-opus-5-6", None, "claude-opus-5-6", 1.1),
            (stand_in.APPLICATION_PROFILE, None, SONNET, 1.1),
            ("claude-haiku-4-5", "global.anthropic.claude-haiku-4-5-20251001-v1:0", "claude-haiku-4-5", 1),
        ]:
            bot.chat(f"/model {name}")
            assert bot.chat("Hello", "Hi.") == ["Hi."]
            assert bot.model.requests[-1].model_id == (called or name)
            total += Prices().cost(Usage.of(priced_as, bot.model.usages[-1])) * factor
            assert pytest.approx(total, abs=10) in spent(bot), name


def test_the_owners_prices_win_and_other_names_are_left_alone():
    own = Rate(input=1, output=1)
    prices = Prices(models={f"eu.anthropic.{SONNET}": own, "claude-sonnet-4-5": own})
    assert prices.rate(f"eu.anthropic.{SONNET}") == own
    assert prices.rate("global.anthropic.claude-sonnet-4-5-20250929-v1:0") == own
    assert prices.rate("us-gov.anthropic.claude-fable-5-2").cache_read == pytest.approx(0.22)
    assert prices.rate(f"{SONNET}-20261221") == MODELS[SONNET]
    assert prices.cost(Usage(model="my-model", answered_by=SONNET, input=1)) == UNKNOWN.input
    assert bedrock.model_id("claude-haiku-4-5-20251001") == bedrock.model_id("anthropic.claude-haiku-4-5")
    old = ["claude-3-7-sonnet", "claude-sonnet-4-20250514", "claude-sonnet-4-6", "us.anthropic.claude-opus-4-6-v1"]
    new = ["claude-opus-4-7", "claude-opus-4-8", "claude-sonnet-5", SONNET]
    assert [name for name in old + new if bedrock.required_fields(name)] == old


def test_bedrock_region_is_the_one_that_is_called(bot):
    stack = template.Template(template.load(), "s", "", {"BedrockRegion": "eu-central-1"})
    region = stack.properties("AgentFunction")["Environment"]["Variables"]["DORMOUSE_BEDROCK_REGION"]
    with on_bedrock(bot, DORMOUSE_BEDROCK_REGION=region, DORMOUSE_MODEL=f"eu.anthropic.{SONNET}"):
        assert bot.chat("Hello", "Hi.") == ["Hi."]
    assert bot.model.requests[-1].region == "eu-central-1"
    with pytest.raises(template.ParameterError, match="must be a region"):
        template.Template(template.load(), "s", "", {"BedrockRegion": "Frankfurt"})


def test_the_side_model_answers_and_explains_a_refusal(bot):
    with on_bedrock(bot, DORMOUSE_CHEAP_MODEL="claude-haiku-4-5"):
        bot.model.will("A cat.")
        assert bot.tool("image", url=cat_url(bot), question="Who?").text == "A cat."
        for status, message, advice in [*NEW_ACCOUNT, (400, "Odd.", "refused the request: Odd."), (424, "No", "busy")]:
            bot.model.will(Failure(status, message))
            assert advice in bot.tool("image", url=cat_url(bot), question="Who?").text


def test_each_refusal_of_a_new_account_is_explained_at_once_in_the_chat_and_by_doctor(bot, cli):
    with on_bedrock(bot):
        bot.chat("My cat is Tom", "Noted.")
        for status, message, advice in NEW_ACCOUNT:
            [reply] = bot.chat("Hello", Failure(status, message))
            assert advice in reply
            bot.model.will(Failure(status, message), "OK")
            refused, cheap = json.loads(cli("doctor", "model", "--json", status=1))
            assert (message in refused["text"], advice in refused["fix"], cheap["status"]) == (True, True, "ok")
        bot.chat("My cat?", "Tom.")
    assert "My cat is Tom" in bot.model.requests[-1].text


def test_a_first_call_needs_the_form_the_marketplace_actions_and_the_model_in_no_region(bot):
    account, (invoke, subscribe) = bot.model.bedrock, stand_in.deployed_statements()
    bot.expect("use case details", "Marketplace", "bedrock:::foundation-model")
    in_one_region = [each.replace(":*:", ":us-east-1:") for each in invoke["Resource"] if ":::" not in each]
    with on_bedrock(bot):
        account.has_sent_form = False
        assert "submit the form" in bot.chat("Hello")[0]
        account.has_sent_form, account.statements = True, [invoke]
        assert "did not subscribe" in bot.chat("Hello")[0]
        account.statements = [invoke | {"Resource": in_one_region}, subscribe]
        assert "role may not call" in bot.chat("Hello")[0]
        account.statements = None
        assert bot.chat("Hello", "Hi.") == ["Hi."]
    assert not account.allows("aws-marketplace:Subscribe", "*")
    assert not account.allows("bedrock:InvokeModel", "arn:aws:bedrock:us-east-1::foundation-model/amazon.nova-pro-v1:0")


def test_exceptions_and_damage_inside_a_stream(bot):
    skip_retry_waits(bot)
    half = use("telegram_send_message", text="half")
    with on_bedrock(bot):
        for breaks in ("modelStreamErrorException", "internalServerException", "noise", "hang up", "silence"):
            assert bot.chat("Hello", say(half, breaks=breaks), "Whole.") == ["Whole."]
        for breaks in ("throttlingException", "serviceUnavailableException"):
            assert bot.chat("Hello", *[say(half, breaks=breaks)] * 5, "Whole.") == [model_outcomes.WAITING, "Whole."]
        bot.model.otherwise = Failure(429, "Too many requests, please wait before trying again.")
        assert "tokens per minute" in bot.chat("Hello")[-1]
    assert not bot.invocations("tool_telegram_send_message")


def test_a_refused_beta_costs_only_deferral_and_too_much_input_is_retold(bot):
    with on_bedrock(bot):
        assert bot.chat("Hello", Failure(400, "invalid beta flag"), "Hi.") == ["Hi."]
        assert bot.state().stretch.features == ("thinking", "caching", "long caching", "effort")
        assert bot.chat("More", Failure(400, "Input is too long for requested model."), "Yes.") == ["Yes."]
    assert "<recap>" in bot.model.requests[-1].text


def test_the_fallback_answers_when_the_daily_quota_is_spent(bot):
    with on_bedrock(bot, DORMOUSE_FALLBACK_MODEL=SONNET, DORMOUSE_FALLBACK_PROVIDER="anthropic"):
        assert bot.chat("Hello", Failure(*NEW_ACCOUNT[-1][:2]), "Hi.") == ["Hi."]
    assert [request.service for request in bot.model.requests] == ["bedrock", ""]


def test_our_limits_are_inside_bedrocks():
    assert pictures.MAX_BYTES * 4 / 3 < stand_in.MAX_IMAGE_BYTES
    assert WITHIN_A_TURN.bytes < stand_in.MAX_REQUEST_BYTES
