import pytest

from dormouse.money.prices import MODELS, Prices, Usage
from dormouse_cli import template
from tests.support.model import Failure, use

SPARE = "claude-opus-5-6"


def on_aws(bot, **more):
    urls = {
        "ANTHROPIC_BEDROCK_BASE_URL": f"{bot.model.url}/bedrock",
        "ANTHROPIC_AWS_BASE_URL": f"{bot.model.url}/aws-external-anthropic",
    }
    return bot.setting("AgentFunction", DORMOUSE_ANTHROPIC_WORKSPACE="wrkspc_1", **urls, **more)


@pytest.mark.parametrize(("provider", "service"), [("bedrock", "bedrock"), ("claude-on-aws", "aws-external-anthropic")])
def test_aws_serves_the_model_with_no_key(bot, provider, service):
    with on_aws(bot, DORMOUSE_MODEL_PROVIDER=provider):
        assert bot.chat("Six sevens?", use("calculate", expression="6*7"), lambda request: request.results[0]) == ["42"]
        assert "dormouse doctor" in bot.chat("Again?", Failure(403, "not authorized"))[0]
    assert {request.service for request in bot.model.requests} == {service}
    assert not [call for call in bot.aws_calls if call.target.endswith("anthropic-key")]
    assert bot.items("spending")


def test_the_fallback_takes_over_for_one_turn_and_is_paid_for_at_its_own_price(bot):
    with on_aws(bot, DORMOUSE_FALLBACK_MODEL=SPARE, DORMOUSE_FALLBACK_PROVIDER="bedrock"):
        assert bot.chat("Six sevens?", Failure(529), use("calculate", expression="6*7"), "42") == ["42"]
        asked = [(request["model"], request.service) for request in bot.model.requests]
        assert asked == [("claude-sonnet-5-6", ""), (SPARE, "bedrock"), (SPARE, "bedrock")]
        paid = sum(Prices().cost(Usage.of(SPARE, usage)) for usage in bot.model.usages)
        assert paid in [value for item in bot.items("spending") for value in item.values()]
        assert bot.chat("Back?", "Yes") == ["Yes"]
        assert bot.model.requests[-1]["model"] == "claude-sonnet-5-6"

        bot.expect("The fallback model cannot be used")
        assert bot.chat("Both?", Failure(529), Failure(400, "messages.1: no"), "At last") == ["At last"]
        assert bot.model.requests[-1]["messages"] == bot.model.requests[-3]["messages"]
        assert "out of credit" in bot.chat("Broke?", Failure(402))[0]


def test_a_bedrock_id_has_the_models_price():
    assert Prices().rate(f"anthropic.{SPARE}") == MODELS[SPARE]


@pytest.mark.parametrize(
    ("parameters", "policies"),
    [
        ({}, []),
        ({"ModelProvider": "bedrock"}, ["s-BedrockPolicy"]),
        ({"FallbackProvider": "claude-on-aws"}, ["s-ClaudeOnAwsPolicy"]),
    ],
)
def test_only_the_roles_that_may_read_the_key_may_call_the_model(parameters, policies):
    stack = template.Template(template.load(), "s", "", parameters)
    for id_, role in stack.resources("AWS::IAM::Role").items():
        statements = [each for policy in role.get("Policies", []) for each in policy["PolicyDocument"]["Statement"]]
        asks = id_ != "WebRole" and any("anthropic-key" in str(each) and "ssm:Get" in str(each) for each in statements)
        assert role.get("ManagedPolicyArns", [])[1:] == (policies if asks else []), id_


def test_alarms_exist_only_with_an_address_and_watch_every_queue():
    def alarms(**parameters):
        return template.Template(template.load(), "s", "", parameters).resources("AWS::CloudWatch::Alarm")

    assert not alarms()
    watching = alarms(AlarmEmail="ada@example.com")
    assert all(alarm["AlarmActions"] == ["s-Alarms"] for alarm in watching.values())
    assert all(f"s-{queue}Queue.fifo" in str(watching) for queue in ("Turns", "Jobs", "DeadLetter"))
