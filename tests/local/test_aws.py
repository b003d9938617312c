"""The local stack refuses what AWS refuses."""

import dataclasses
import json

import httpx
import pytest
from botocore.exceptions import ClientError

from dormouse_cli.connection import local_client
from tests.support.harness import wait_until
from tests.support.model import StreamGate, say


def test_a_function_is_held_to_its_role(bot):
    bot.expect("Denied")
    tables = local_client("dynamodb", bot.stack.url, "ToolMemoryReadFunction")
    key = {"scope": {"N": "1"}, "key": {"S": "x"}}
    memory = bot.stack.template.name("MemoryTable")
    assert "Item" not in tables.get_item(TableName=memory, Key=key, ConsistentRead=True)
    with pytest.raises(ClientError, match="not authorized to perform: dynamodb:PutItem"):
        tables.put_item(TableName=memory, Item=key)
    with pytest.raises(ClientError, match="AccessDenied"):
        local_client("ssm", bot.stack.url, "WebhookFunction").get_parameter(Name="/dormouse/dormouse-local/bot-token")


def test_a_deduplication_id_is_remembered_after_its_message_is_gone_but_not_for_ever(bot, monkeypatch):
    sqs, url = bot.stack.client("sqs"), bot.stack.template.queue_url(bot.stack.template.name("DeadLetterQueue"))
    for remembered, expected in ((300, 1), (300, 0), (0, 1)):
        monkeypatch.setattr("dormouse_cli.local.aws.queues.DEDUPLICATION_SECONDS", remembered)
        sqs.send_message(QueueUrl=url, MessageBody="x", MessageGroupId="g", MessageDeduplicationId="same")
        messages = sqs.receive_message(QueueUrl=url).get("Messages", [])
        assert len(messages) == expected
        for message in messages:
            sqs.delete_message(QueueUrl=url, ReceiptHandle=message["ReceiptHandle"])


def test_a_message_too_large_or_for_no_queue_is_refused(bot):
    for name, size, words in (("DeadLetterQueue", 1_100_000, "must be shorter"), ("", 1, "does not exist")):
        url = bot.stack.template.queue_url(bot.stack.template.name(name) if name else "none.fifo")
        with pytest.raises(ClientError, match=words):
            bot.stack.client("sqs").send_message(
                QueueUrl=url, MessageBody="x" * size, MessageGroupId="g", MessageDeduplicationId="refused"
            )


def test_invocations_past_the_quota_or_the_payload_limit_are_refused(bot):
    invoke = bot.stack.client("lambda").invoke
    with pytest.raises(ClientError, match="RequestEntityTooLarge"):
        invoke(FunctionName="dormouse-local_webhook", Payload=json.dumps("x" * 6_300_000))
    bot.stack.functions.quota = 0
    with pytest.raises(ClientError, match="TooManyRequests"):
        invoke(FunctionName="dormouse-local_webhook", Payload="{}")


def test_conversations_run_at_the_same_time(bot):
    gates = [StreamGate(), StreamGate()]
    bot.telegram_state.chats[1001]["_topics"] = {"7": {"closed": False}}
    bot.model.will(*(say(gate, "Done.") for gate in gates))
    bot.owner.say("Here")
    bot.owner.say("And in a topic", thread_id=7)
    for gate in gates:
        gate.wait()
    bot.after(bot.model.open_gates)
    assert {message.get("message_thread_id") for message in bot.sent()} == {None, 7}


def test_a_function_is_ended_at_its_timeout(bot):
    hurried = dataclasses.replace(bot.stack.functions.by_name["dormouse-local_reminders"], timeout=1)
    outcomes = []
    bot.on_aws(
        lambda call: call.caller == "RemindersFunction",
        lambda call, serve: wait_until(lambda: outcomes) and serve(call),
    )
    outcomes.append(bot.stack.processes(hurried, {"v": 1, "kind": "sweep"}))
    assert outcomes[0].failed
    assert b"Task timed out" in outcomes[0].payload


def test_a_missing_setting_stops_a_function_with_its_name(bot):
    bot.expect("[ERROR]")
    webhook = bot.stack.functions.by_name["dormouse-local_webhook"]
    broken = dataclasses.replace(webhook, environment=webhook.environment | {"DORMOUSE_INBOX_TABLE": ""})
    assert b"The setting DORMOUSE_INBOX_TABLE is missing" in bot.stack.processes(broken, {"warm": True}).payload
    wait_until(lambda: any("is missing" in line for line in bot.logs))


@pytest.mark.parametrize(
    "headers",
    [{"Origin": "https://example.com"}, {"Origin": "null"}, {"Sec-Fetch-Site": "same-site"}, {"Host": "example.com"}],
)
@pytest.mark.parametrize("path", ["/chat/state", "/chat/act", "/2015-03-31/functions/AgentFunction/invocations"])
def test_another_sites_request_is_refused(bot, headers, path):
    method = "GET" if path == "/chat/state" else "POST"
    assert httpx.request(method, bot.stack.url + path, headers=headers, json={}, trust_env=False).status_code == 403
