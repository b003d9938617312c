"""What passes on emulators and fails on AWS."""

import json
import re

import pytest

from dormouse_cli import template
from dormouse_cli.generate.resources import MAX_PARALLEL
from dormouse_cli.local.aws.iam import Roles

DOCUMENT = template.load()
STACK = template.Template(DOCUMENT, "s" * 28, "https://sqs.ap-southeast-2.amazonaws.com", {})
FUNCTIONS = STACK.resources("AWS::Serverless::Function")
ROLES = Roles(STACK).of_function


@pytest.mark.parametrize("logical_id", FUNCTIONS)
def test_a_function_fits_a_new_account(logical_id):
    function = FUNCTIONS[logical_id]
    assert len(function["FunctionName"]) <= 64
    assert 512 <= function["MemorySize"] <= 3008
    assert function["Timeout"] <= 900
    assert len(function["Layers"]) <= 5
    assert len(json.dumps(function["Environment"])) < 3000
    assert not {"ReservedConcurrentExecutions", "VpcConfig", "ProvisionedConcurrencyConfig"} & function.keys()


@pytest.mark.parametrize("cap", DOCUMENT["Parameters"]["MaxMemory"]["AllowedValues"])
def test_max_memory_lowers_what_is_above_it_and_raises_nothing(cap):
    capped = template.Template(DOCUMENT, "s", "", {"MaxMemory": str(cap)}).resources("AWS::Serverless::Function")
    assert {id_: int(each["MemorySize"]) for id_, each in capped.items()} == {
        id_: min(cap, each["MemorySize"]) for id_, each in FUNCTIONS.items()
    }


def test_each_function_has_a_role_of_its_own_with_named_actions():
    assert len({function["Role"] for function in FUNCTIONS.values()}) == len(FUNCTIONS)
    assert not [permission for role in ROLES.values() for permission in role if "*" in permission.action]


def test_a_tool_that_reads_cannot_write_and_one_that_needs_nothing_has_nothing():
    assert {permission.action for permission in ROLES["ToolMemoryReadFunction"]} <= {
        "dynamodb:GetItem",
        "dynamodb:Query",
    }
    assert ROLES["ToolCalculateFunction"] == []


def test_queues_outlast_the_agent_and_leave_room_for_its_tools():
    agent = FUNCTIONS["AgentFunction"]
    queues = {STACK.arn(id_): queue for id_, queue in STACK.resources("AWS::SQS::Queue").items()}
    sources = [event["Properties"] for event in agent["Events"].values()]
    for source in sources:
        assert source["BatchSize"] == 1
        assert queues[source["Queue"]]["VisibilityTimeout"] > agent["Timeout"]
        assert queues[queues[source["Queue"]]["RedrivePolicy"]["deadLetterTargetArn"]]["FifoQueue"]
    assert sum(int(source["ScalingConfig"]["MaximumConcurrency"]) for source in sources) == 5


def test_whatever_enqueues_may_recurse():
    senders = [id_ for id_, role in ROLES.items() if any(each.action == "sqs:SendMessage" for each in role)]
    assert {FUNCTIONS[id_].get("RecursiveLoop") for id_ in senders} == {"Allow"}


def test_data_outlives_the_stack_and_costs_nothing_by_the_hour():
    stores = [each for each in DOCUMENT["Resources"].values() if each["Type"].endswith(("::Table", "::Bucket"))]
    assert {(each["DeletionPolicy"], each["UpdateReplacePolicy"]) for each in stores} == {
        ("RetainExceptOnCreate", "Retain")
    }
    assert not [each for each in stores if {"TableName", "BucketName"} & each["Properties"].keys()]
    for table in STACK.resources("AWS::DynamoDB::Table").values():
        assert table["BillingMode"] == "PAY_PER_REQUEST"
        assert table["PointInTimeRecoverySpecification"]["PointInTimeRecoveryEnabled"]


def test_no_secret_reaches_an_environment_or_an_output():
    secret = [name for name, each in DOCUMENT["Parameters"].items() if each.get("NoEcho")]
    assert secret == ["BotToken", "AnthropicApiKey"]
    elsewhere = DOCUMENT | {"Parameters": {}, "Resources": DOCUMENT["Resources"] | {"Bot": {}}}
    assert not re.search("|".join(secret), json.dumps(elsewhere))


def test_tools_are_created_a_few_at_a_time():
    after = [DOCUMENT["Resources"][id_]["DependsOn"] for id_ in FUNCTIONS if id_.startswith("Tool")]
    assert after.count("Bot") == MAX_PARALLEL
    assert len(set(after)) == len(after) - MAX_PARALLEL + 1


def test_a_key_that_is_there_twice_is_refused(tmp_path):
    (path := tmp_path / "template.yaml").write_text("Agent:\n  Environment: 1\n  Environment: 2\n")
    with pytest.raises(ValueError, match="Environment twice, from line 2"):
        template.load(path)
