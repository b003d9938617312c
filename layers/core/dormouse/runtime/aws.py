"""Creates AWS clients, once per process, and invokes the stack's functions."""

import contextlib
import gzip
import json
import threading
import time
from functools import cache
from http import HTTPStatus
from typing import Any

import botocore.session
from botocore.config import Config
from botocore.exceptions import ClientError, ConnectionError, HTTPClientError
from botocore.loaders import JSONFileLoader

from dormouse import clock
from dormouse.runtime import env_vars

# A connection may die unseen while a function is frozen, and a request that is sent only once cannot risk that.
IDLE_SECONDS = 30
INACTIVE = {
    "CodeArtifactUserPendingException",
    "CodeArtifactUserDeletedException",
    "ResourceNotReadyException",
    "ResourceConflictException",
}
"""Lambda's codes for a function that is not active, as after weeks with no call. The refused call reactivates it."""
NOT_YET = {"TooManyRequestsException", *INACTIVE}
"""Lambda's codes for a function that did not run, and may soon."""
THROTTLED = {
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "RequestThrottled",
    "SlowDown",
    "ThrottlingException",
    "TooManyRequestsException",
}
"""The codes with which DynamoDB, SQS, S3 and Lambda refuse a request because too many are made."""
REACTIVATION_SECONDS = 150  # Others have measured 40 to 106.
START_WAIT_SECONDS = 15  # Within the timeout of any function that starts a rarely used one.
LONGEST_PAUSE = 3

_clients: dict[tuple[str, str | None, int | None], Any] = {}
_used_at: dict[tuple[str, str | None, int | None], float] = {}
_creating = threading.Lock()  # A client may be shared between threads; making one may not.


class PlainJsonLoader(JSONFileLoader):  # type: ignore[misc]
    """Loads botocore's data into plain dicts, which takes a cold start less time than its own ordered ones."""

    def load_file(self, file_path: str) -> Any:
        for ending, open_file in ((".json", open), (".json.gz", gzip.open)):
            with contextlib.suppress(FileNotFoundError), open_file(file_path + ending, "rb") as file:
                return json.load(file)
        return None


@cache
def session() -> botocore.session.Session:
    """Returns the process's botocore session.

    boto3 would add a tenth to a cold start, for its transfer manager and resources.
    """
    made = botocore.session.get_session()
    made.get_component("data_loader").file_loader = PlainJsonLoader()
    return made


def client(service: str, *, once_within: int | None = None) -> Any:
    """Returns a client that gives up early enough for a turn to recover.

    With `once_within`, a request waits that many seconds and is never sent twice. By default botocore
    repeats a request that timed out, which would run a tool again.
    """
    endpoint = env_vars.AWS_ENDPOINT.optional()
    key = (service, endpoint, once_within)
    with _creating:
        if key not in _clients:
            config = Config(
                connect_timeout=3,
                read_timeout=once_within or 8,
                retries={"mode": "standard", "total_max_attempts": 1 if once_within else 4},
                tcp_keepalive=True,
                max_pool_connections=16,
            )
            if service == "s3":
                # Presigned URLs otherwise get an old signature and the global endpoint.
                style = "path" if endpoint else "virtual"
                config = config.merge(Config(signature_version="s3v4", s3={"addressing_style": style}))
            _clients[key] = session().create_client(service, endpoint_url=endpoint, config=config)
        elif once_within and clock.now() - _used_at[key] > IDLE_SECONDS:
            _clients[key].close()
        _used_at[key] = clock.now()
        return _clients[key]


def error_code(error: ClientError) -> str:
    return str(error.response.get("Error", {}).get("Code", ""))


def is_outage(error: BaseException) -> bool:
    """Returns whether an error means that a service of AWS is down or overloaded, so that waiting may help."""
    if isinstance(error, ClientError):
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
        return status >= HTTPStatus.INTERNAL_SERVER_ERROR or error_code(error) in THROTTLED
    return isinstance(error, ConnectionError | HTTPClientError)


def is_not_yet(error: BaseException) -> bool:
    """Returns whether an error means that a function did not run, and may soon."""
    return isinstance(error, ClientError) and error_code(error) in NOT_YET


def function_name(role: str) -> str:
    """Returns the deployed name of one of the stack's functions.

    A stack's name holds no underscore, so no two stacks share the prefix.
    """
    return f"{env_vars.STACK()}_{role}"


def invoke_when_active(functions: Any, wait: float = REACTIVATION_SECONDS, **request: Any) -> dict[str, Any]:
    """Invokes with this Lambda client, and again for up to `wait` seconds while the function is not active.

    Such a call has not run, so it is safe to send again. The last refusal is raised.
    """
    give_up_at, pause = clock.now() + wait, 0.1
    while True:
        try:
            return dict(functions.invoke(**request))
        except ClientError as error:
            if error_code(error) not in INACTIVE or clock.now() + pause > give_up_at:
                raise
        time.sleep(pause)
        pause = min(pause * 2, LONGEST_PAUSE)


def start_function(role: str, payload: str, **options: str) -> None:
    """Invokes a function without waiting. Lambda keeps the event, and retries it while throttled or after a crash."""
    request = {"FunctionName": function_name(role), "InvocationType": "Event", "Payload": payload.encode()}
    invoke_when_active(client("lambda"), START_WAIT_SECONDS, **request, **options)
