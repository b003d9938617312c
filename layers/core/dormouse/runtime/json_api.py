"""Calls DynamoDB and SQS, whose requests and answers are plain JSON, with less processor time than botocore takes.

botocore resolves an endpoint, walks the service's model three times and emits a dozen events for each request. Inside
Lambda this module makes the first attempt itself, with botocore's endpoint, credentials and HTTP session class. If that
attempt fails, botocore is handed the failure as its own first attempt, so its errors and retries apply unchanged.
A request that AWS refuses for its signature or form is sent again by botocore, so a fault here can cost only time.
"""

import json
import re
import socket
import threading
import time
import zlib
from contextvars import ContextVar
from http import HTTPStatus
from typing import Any, Literal
from urllib.parse import quote, urlsplit

from botocore import xform_name
from botocore.awsrequest import AWSPreparedRequest, AWSResponse
from botocore.exceptions import BotoCoreError
from botocore.httpsession import URLLib3Session
from botocore.utils import get_environ_proxies

from dormouse.runtime import aws, env_vars, signature

Json = dict[str, Any]
Service = Literal["dynamodb", "sqs"]

SOCKET_OPTIONS = [(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1), (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)]
RETRY_QUOTA = 500
"""botocore's budget of retries, which only its own successful calls fill up again, by one each."""
MALFORMED = re.compile(
    rb"Signature|Authentication|UnrecognizedClient|InvalidClientTokenId|Serialization|UnknownOperation"
)
"""Parts of the codes with which AWS refuses a request, without running it, for how it was signed or written."""

_first_attempt: ContextVar[list[AWSResponse | BotoCoreError]] = ContextVar("first_attempt")
_callers: dict[Any, "DirectCaller"] = {}
_creating = threading.Lock()


def call(service: Service, operation: str, **request: Any) -> Json:
    """Returns an operation's answer, and raises as botocore does. Neither it nor the request may hold bytes."""
    client = aws.client(service)
    if not env_vars.MEMORY_MB.optional():  # Outside Lambda, a profile may have settings that only botocore knows.
        return dict(getattr(client, xform_name(operation))(**request))
    with _creating:
        if client not in _callers:
            _callers[client] = DirectCaller(client, aws.session().get_credentials())
    return _callers[client].call(operation, request)


class DirectCaller:
    """Sends one client's requests without its serialiser, signer and parser, for as long as they succeed."""

    def __init__(self, client: Any, credentials: Any) -> None:
        self._client, self._credentials = client, credentials
        self._url, config = client.meta.endpoint_url.rstrip("/") + "/", client.meta.config
        self._model = client.meta.service_model
        self._session = URLLib3Session(
            verify=aws.session().get_config_variable("ca_bundle") or True,
            proxies=get_environ_proxies(self._url),
            timeout=(config.connect_timeout, config.read_timeout),
            max_pool_connections=config.max_pool_connections,
            socket_options=SOCKET_OPTIONS,
        )
        self._left_to_botocore = 0
        client.meta.events.register("before-send", _replay_first_attempt)

    def call(self, operation: str, request: Json) -> Json:
        failures: list[AWSResponse | BotoCoreError] = []
        if self._left_to_botocore > 0:
            self._left_to_botocore -= 1
        else:
            outcome = self._attempt(operation, request)
            if isinstance(outcome, AWSResponse) and (answer := _answer_of(outcome)) is not None:
                return answer
            if not _is_failed_condition(outcome):
                self._left_to_botocore = RETRY_QUOTA
            if not _is_refused_as_malformed(outcome):
                failures.append(outcome)
        token = _first_attempt.set(failures)
        try:
            return dict(getattr(self._client, xform_name(operation))(**request))
        finally:
            _first_attempt.reset(token)

    def _attempt(self, operation: str, request: Json) -> AWSResponse | BotoCoreError:
        body, metadata = json.dumps(request).encode(), self._model.metadata
        headers = {
            "Content-Type": f"application/x-amz-json-{metadata['jsonVersion']}",
            "Host": urlsplit(self._url).netloc,
            "X-Amz-Date": time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()),
            "X-Amz-Target": f"{metadata['targetPrefix']}.{operation}",
        }
        if "awsQueryCompatible" in metadata:
            headers["x-amzn-query-mode"] = "true"  # SQS then gives the error codes that botocore expects.
        credentials, region = self._credentials.get_frozen_credentials(), self._client.meta.region_name
        headers = signature.signed(headers, body, credentials, region, self._model.signing_name)
        if trace_id := env_vars.TRACE_ID.optional():  # By which Lambda finds loops of invocations.
            headers["X-Amzn-Trace-Id"] = quote(trace_id, safe="-=;:+&[]{}\"',")
        try:
            return self._session.send(AWSPreparedRequest("POST", self._url, headers, body, stream_output=False))
        except BotoCoreError as error:
            return error


def _answer_of(response: AWSResponse) -> Json | None:
    """Returns what a response holds, or None if it is a refusal or was damaged on its way."""
    checksum = response.headers.get("x-amz-crc32")
    if response.status_code != HTTPStatus.OK or (checksum and checksum != str(zlib.crc32(response.content))):
        return None
    try:
        return dict(json.loads(response.content or b"{}"))
    except ValueError:
        return None


def _is_failed_condition(outcome: AWSResponse | BotoCoreError) -> bool:
    return isinstance(outcome, AWSResponse) and b"ConditionalCheckFailedException" in outcome.content


def _is_refused_as_malformed(outcome: AWSResponse | BotoCoreError) -> bool:
    if not isinstance(outcome, AWSResponse):
        return False
    is_refusal = HTTPStatus.BAD_REQUEST <= outcome.status_code < HTTPStatus.INTERNAL_SERVER_ERROR
    return is_refusal and bool(MALFORMED.search(outcome.content))


def _replay_first_attempt(**_: Any) -> AWSResponse | None:
    """Gives botocore the failure of the attempt already made, once, in place of sending the request."""
    if not (failures := _first_attempt.get([])):
        return None
    if isinstance(failure := failures.pop(), BotoCoreError):
        raise failure
    return failure
