"""The direct calls to DynamoDB and SQS send, return, retry and raise what botocore's do."""

import json
import zlib

import pytest
from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from botocore.exceptions import BotoCoreError, ClientError
from werkzeug import Response

from dormouse.runtime import aws, json_api
from dormouse_cli.local.server import HangUpError, Server, json_response

CREDENTIALS = Credentials("dummy", "dummy/secret+key", "dummy-token==")
GET = {"TableName": "table", "Key": {"id": {"S": "größe 語"}}, "ConsistentRead": True}
SEND = {"QueueUrl": "http://127.0.0.1/1/turns.fifo", "MessageBody": "é", "MessageGroupId": "g"}
ITEM = {"Item": {"id": {"S": "語"}, "n": {"N": "1"}}}


def refusal(status, code, **headers):
    return lambda: json_response({"__type": f"com.amazonaws#{code}", "message": "No."}, status, headers)


def item(checksum=None):
    body = json.dumps(ITEM).encode()
    return lambda: Response(body, headers={"x-amz-crc32": str(checksum or zlib.crc32(body))})


def hang_up():
    raise HangUpError


class Service:
    """A server that gives scripted answers, of which the last is repeated."""

    def __init__(self):
        self.answers, self.requests = [], []
        self.server = Server(self.serve)

    def serve(self, request):
        self.requests.append(request)
        return self.answers[min(len(self.requests), len(self.answers)) - 1]()

    def outcome(self, call, *answers):
        """Returns what a call returns or raises, and how many requests it made."""
        self.answers, self.requests = answers, []
        try:
            result = {name: value for name, value in call().items() if name != "ResponseMetadata"}
        except (BotoCoreError, ClientError) as error:
            result = type(error), str(error), aws.is_outage(error)
        return result, len(self.requests)

    @property
    def was_direct(self):
        return "botocore" not in self.requests[0].headers.get("User-Agent", "").lower()


@pytest.fixture
def service(monkeypatch):
    service = Service()
    monkeypatch.setenv("DORMOUSE_AWS_ENDPOINT", service.server.url)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "128")
    monkeypatch.setenv("AWS_LAMBDA_FUNCTION_NAME", "function")
    monkeypatch.setenv("_X_AMZN_TRACE_ID", "Root=1-5759e988-bd86;Sampled=0;Lineage=a87bd80c:1|68fd508a:5")
    monkeypatch.setattr(aws, "_clients", {})
    monkeypatch.setattr(aws.session(), "_credentials", CREDENTIALS)
    monkeypatch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda self, context: 0)
    yield service
    service.server.close()


def get():
    return json_api.call("dynamodb", "GetItem", **GET)


@pytest.mark.parametrize(
    ("name", "operation", "method", "body"),
    [("dynamodb", "GetItem", "get_item", GET), ("sqs", "SendMessage", "send_message", SEND)],
)
def test_a_request_is_written_and_signed_as_by_botocore(service, name, operation, method, body):
    service.outcome(lambda: getattr(aws.client(name), method)(**body), lambda: json_response({}))
    [theirs] = service.requests
    service.outcome(lambda: json_api.call(name, operation, **body), lambda: json_response({}))
    [ours] = service.requests
    assert service.was_direct
    assert (ours.method, ours.url, json.loads(ours.data)) == (theirs.method, theirs.url, json.loads(theirs.data))
    varying = ("Authorization", "X-Amz-Date", "User-Agent", "Content-Length", "Amz-Sdk-")
    headers = [{key: value for key, value in each.headers if not key.startswith(varying)} for each in (ours, theirs)]
    assert headers[0] == headers[1]
    assert ours.headers["Authorization"].split(", ")[1] == theirs.headers["Authorization"].split(", ")[1]

    names = ours.headers["Authorization"].split(", ")[1].removeprefix("SignedHeaders=").split(";")
    again = AWSRequest("POST", ours.url, {each: ours.headers[each] for each in names}, ours.data)
    again.context["timestamp"] = ours.headers["X-Amz-Date"]
    signer = SigV4Auth(CREDENTIALS, name, "us-east-1")
    signature = signer.signature(signer.string_to_sign(again, signer.canonical_request(again)), again)
    signer._inject_signature_to_request(again, signature)
    assert ours.headers["Authorization"] == again.headers["Authorization"]


@pytest.mark.parametrize(
    ("answers", "requests"),
    [
        ([item()], 1),
        ([refusal(400, "ConditionalCheckFailedException")], 1),
        ([refusal(400, "ValidationException"), item()], 1),
        ([refusal(403, "AccessDeniedException")], 1),
        ([refusal(400, "ProvisionedThroughputExceededException"), item()], 2),
        ([refusal(500, "InternalServerError")], 4),
        ([item(checksum=1), item()], 2),
        ([hang_up, item()], 2),
        ([hang_up], 4),
        ([lambda: Response("<html>", 502), item()], 2),
    ],
)
def test_an_answer_or_a_failure_comes_out_as_from_botocore(service, answers, requests):
    expected = service.outcome(lambda: aws.client("dynamodb").get_item(**GET), *answers)
    assert service.outcome(get, *answers) == expected
    assert (service.was_direct, expected[1]) == (True, requests)


@pytest.mark.parametrize("code", ["InvalidSignatureException", "SignatureDoesNotMatch", "SerializationException"])
def test_a_request_that_is_refused_for_its_form_is_sent_again_by_botocore(service, code):
    assert service.outcome(get, refusal(400, code), item()) == (ITEM, 2)
    assert "botocore" in service.requests[1].headers["User-Agent"].lower()
    assert (service.outcome(get, item()), service.was_direct) == ((ITEM, 1), False)


def test_after_an_outage_botocore_makes_the_calls_until_it_may_retry_again(service, monkeypatch):
    monkeypatch.setattr(json_api, "RETRY_QUOTA", 2)
    service.outcome(get, refusal(400, "ConditionalCheckFailedException"))
    service.outcome(get, refusal(500, "InternalServerError"))
    assert service.was_direct
    for is_direct in (False, False, True):
        assert (service.outcome(get, item()), service.was_direct) == ((ITEM, 1), is_direct)


def test_outside_lambda_botocore_makes_every_call(service, monkeypatch):
    monkeypatch.delenv("AWS_LAMBDA_FUNCTION_MEMORY_SIZE")
    assert (service.outcome(get, item()), service.was_direct) == ((ITEM, 1), False)
