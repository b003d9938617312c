"""`dormouse destroy` once the stack is gone, and other commands that name a stack which is not there."""

import contextlib
import itertools
import os

import boto3
import pytest
from botocore.stub import Stubber
from click.testing import CliRunner
from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app
from moto.s3.models import s3_backends
from werkzeug import Response

from dormouse_cli.deploy import cleanup, kept_data
from dormouse_cli.deploy.account import TABLE, Account, Stack
from dormouse_cli.local.server import Server
from dormouse_cli.main import main

ACCOUNTS = map(str, itertools.count(555_000_000_000))
TAG = "aws:cloudformation:stack-id"


@pytest.fixture(autouse=True)
def _aws(monkeypatch, tmp_path):
    """An empty account in moto, apart from that of the tests' local stack."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MOTO_ACCOUNT_ID", next(ACCOUNTS))
    monkeypatch.setattr(Account, "stack", lambda _: None)  # moto's CloudFormation needs libraries that we lack.
    moto = DomainDispatcherApplication(create_backend_app)
    with contextlib.closing(Server(lambda http: Response.from_app(moto, http.environ, buffered=True))) as server:
        monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        monkeypatch.setattr(boto3, "DEFAULT_SESSION", None)
        yield
        for each in boto3.resource("s3").buckets.all():  # All accounts share the buckets' names.
            each.objects.delete()
            each.delete()


def account():
    return os.environ["MOTO_ACCOUNT_ID"]


def says_missing(done):
    return done.exit_code == 1 and f"There is no stack dormouse in account {account()}, us-east-1." in done.output


def dormouse(*arguments, typed=None):
    return CliRunner().invoke(main, [*arguments, "--stack", "dormouse"], input=typed, catch_exceptions=False)


def stack_id(stack, region="us-east-1"):
    return f"arn:aws:cloudformation:{region}:{account()}:stack/{stack}/1"


def table(name, stack=None, key="id"):
    boto3.client("dynamodb").create_table(
        TableName=name,
        BillingMode="PAY_PER_REQUEST",
        AttributeDefinitions=[{"AttributeName": key, "AttributeType": "S"}],
        KeySchema=[{"AttributeName": key, "KeyType": "HASH"}],
        Tags=[{"Key": TAG, "Value": stack_id(stack)}] if stack else [],
    )
    return name


def bucket(name, *stack):
    boto3.client("s3").create_bucket(Bucket=name)
    boto3.client("s3").put_object(Bucket=name, Key="file", Body=b"private")
    if stack:  # Only AWS can set such a tag.
        s3_backends[account()]["aws"].put_bucket_tagging(name, {TAG: stack_id(*stack)})
    return name


def secret(name):
    boto3.client("ssm").put_parameter(Name=name, Value="x", Type="SecureString")
    return name


def everything():
    return {
        *boto3.client("dynamodb").list_tables()["TableNames"],
        *(each["Name"] for each in boto3.client("s3").list_buckets()["Buckets"]),
        *(each["Name"] for each in boto3.client("ssm").describe_parameters()["Parameters"]),
    }


def test_what_a_deleted_stack_left_is_listed_and_deleted_and_nothing_of_any_other(monkeypatch):
    monkeypatch.setattr(kept_data, "_recorded", lambda _: set())
    own = {
        table("dormouse-ConfigTable-1A2B3C4D5E6F7", "dormouse"),
        table("dormouse-ConfigTable-EARLIER12345"),
        bucket("dormouse-bucket-1a2b3c4d5e6f", "dormouse"),
        secret("/dormouse/dormouse/named/KEY"),
    }
    others = {
        table("dormouse-2-ConfigTable-1A2B3C4D5E6F7"),
        table("my-dormouse-ConfigTable-1A2B3C4D5E6F7"),
        table("Dormouse-ConfigTable-1A2B3C4D5E6F7"),
        table("dormouse-ConfigTable-ConfigTable-1A2B3C4D5E6F7"),
        table("dormouse-ConfigTable-1A2B3C4D5E6F7-restored"),
        table("dormouse-ConfigTable-IMPORTED1234", "dormouse-2"),
        table("dormouse-ConfigTable-OTHERAPP1234", "dormouse", key="pk"),
        table("dormouse-OrdersTable-1A2B3C4D5E6F7", "dormouse"),
        bucket("dormouse-2-bucket-1a2b3c4d5e6f", "dormouse-2"),
        bucket("dormouse-bucket-uppercase123", "Dormouse"),
        bucket("dormouse-bucket-elsewhere123", "dormouse", "eu-west-1"),
        bucket("dormouse-bucket-madebyhand12"),
        secret("/dormouse/dormouse-2/named/KEY"),
    }
    assert "add --delete-data" in dormouse("destroy", "--yes").output
    declined = dormouse("destroy", "--delete-data", typed="n\n")
    assert set(declined.output.split()) & (own | others) == own
    assert (declined.exit_code, everything()) == (1, own | others)
    assert (dormouse("destroy", "--delete-data", typed="y\n").exit_code, everything()) == (0, others)
    again = dormouse("destroy", "--delete-data", "--yes")
    assert (says_missing(again), everything()) == (True, others)
    assert "dormouse-bucket-madebyhand12 has a name that fits" in again.output


def test_a_bucket_with_no_tag_is_known_from_the_record_of_the_deleted_stack(monkeypatch):
    recorded, other = bucket("dormouse-bucket-1a2b3c4d5e6f"), bucket("dormouse-bucket-uppercase123")
    table("dormouse-ConfigTable-1A2B3C4D5E6F7")
    kept = {"dormouse": recorded, "Dormouse": other}
    stacks, client = boto3.client("cloudformation"), Account.client
    event = {"StackId": "1", "EventId": "1", "StackName": "s", "Timestamp": 0, "ResourceStatus": "DELETE_SKIPPED"}
    deleted = [
        {"StackId": name, "StackName": name, "CreationTime": 0, "StackStatus": "DELETE_COMPLETE"} for name in kept
    ]
    monkeypatch.setattr(Account, "client", lambda own, name: stacks if name == "cloudformation" else client(own, name))
    with Stubber(stacks) as expected:
        for _ in kept:
            expected.add_response("list_stacks", {"StackSummaries": deleted})
            events = {"StackEvents": [event | {"PhysicalResourceId": recorded}]}
            expected.add_response("describe_stack_events", events, {"StackName": "dormouse"})
        assert f"{other} has a name that fits" in dormouse("destroy", "--delete-data", "--yes").output
    assert everything() == {other}


def test_a_bucket_alone_may_be_another_applications():
    name = bucket("dormouse-bucket-1a2b3c4d5e6f", "dormouse")
    assert name in dormouse("destroy", "--delete-data", "--yes").output
    assert everything() == {name}


def test_keeping_the_data_names_the_flag_before_and_after(monkeypatch):
    stack = Stack("CREATE_COMPLETE", {"BotToken": "", "CheapModel": ""}, {})
    monkeypatch.setattr(Account, "settled", lambda _: stack)
    monkeypatch.setattr(Account, "resources", lambda *_: {"memory": TABLE})
    monkeypatch.setattr(cleanup, "uploads", lambda _: {})
    monkeypatch.setattr(Account, "delete", lambda _: None)
    before, _, after = dormouse("destroy", typed="y\n").output.partition("[y/N]")
    assert "--delete-data" in before
    assert "dormouse destroy --stack dormouse --region us-east-1 --delete-data" in after


@pytest.mark.parametrize("command", [["doctor"], ["backup", "bot.zip"], ["logs"], ["secret", "list"], ["tool", "x"]])
def test_a_stack_that_is_not_there_is_named_with_its_region(command):
    done = dormouse(*command)
    assert (says_missing(done), "Exception" in done.output) == (True, False)
