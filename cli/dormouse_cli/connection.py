"""Connects to a running stack: a local one by its port, a deployed one by its name."""

import contextlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import click

from dormouse_cli.template import REGION

DEFAULT_PORT = 8650
LOCAL_STACK = "dormouse-local"
LONGEST_CALL_SECONDS = 310
NOT_FOUND = "ResourceNotFoundException"
NO_ACCOUNT = {
    "AWS_ACCESS_KEY_ID": "local",
    "AWS_SECRET_ACCESS_KEY": "local",
    "AWS_DEFAULT_REGION": REGION,
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "BOTO_CONFIG": os.devnull,
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_PROXY": "*",
    "no_proxy": "*",
}


def local_client(service: str, endpoint: str, access_key: str = "local") -> Any:
    """Returns an AWS client for a local stack.

    It reads no profile, credentials, proxy or instance metadata, whatever this user has.
    """
    import botocore.session
    from botocore.config import Config

    nothing = (None, None, None, None)
    session = botocore.session.Session({"profile": nothing, "config_file": nothing, "credentials_file": nothing})
    session._config = {"profiles": {}}
    config = Config(
        proxies={},
        defaults_mode="legacy",
        read_timeout=LONGEST_CALL_SECONDS,
        retries={"mode": "standard", "total_max_attempts": 1},
        max_pool_connections=32,
        use_fips_endpoint=False,
        use_dualstack_endpoint=False,
        s3={"addressing_style": "path"},
    )
    return session.create_client(
        service, REGION, endpoint_url=endpoint, aws_access_key_id=access_key, aws_secret_access_key="x", config=config
    )


@dataclass(frozen=True)
class Connection:
    """The address of a running stack, and the means to call it."""

    stack: str
    endpoint: str | None
    """A local stack's URL, or None for a deployed stack."""

    @classmethod
    def to(cls, port: int | None, stack: str | None) -> "Connection":
        """Returns the connection that the --port and --stack options name."""
        if port and stack:
            raise click.UsageError("Give --port for a local stack or --stack for a deployed one, not both.")
        return cls(stack, None) if stack else cls(LOCAL_STACK, f"http://127.0.0.1:{port or DEFAULT_PORT}")

    def client(self, service: str) -> Any:
        import boto3
        from botocore.config import Config

        if self.endpoint:
            return local_client(service, self.endpoint)
        config = Config(read_timeout=LONGEST_CALL_SECONDS, retries={"total_max_attempts": 1}, tcp_keepalive=True)
        return boto3.client(service, config=config)

    def invoke(self, function: str, request: dict[str, Any]) -> Any:
        """Calls one of the stack's functions, and returns its answer.

        The request is sent again only if the function was not active: any other repeat could run a tool twice.
        """
        from dormouse.runtime import aws

        with self._plain_errors():
            name = f"{self.stack}_{function}"
            reply = aws.invoke_when_active(self.client("lambda"), FunctionName=name, Payload=json.dumps(request))
            answer = json.load(reply["Payload"])
        if reply.get("FunctionError"):
            raise click.ClickException(f"The {function} function failed: {answer.get('errorMessage')}")
        return answer

    @contextlib.contextmanager
    def attached(self) -> Iterator[None]:
        """Takes on the stack's environment, so that the core modules work on it as they do in one of its functions."""
        from dormouse.runtime import aws, env_vars

        with self._plain_errors():
            configuration = self.client("lambda").get_function_configuration(FunctionName=f"{self.stack}_control")
            variables = configuration.get("Environment", {}).get("Variables", {})
            if env_vars.STACK.name not in variables:
                raise click.ClickException(f"Could not read the settings of the stack {self.stack}.")
            dropped_prefixes = ("DORMOUSE_", "AWS_") if self.endpoint else ("DORMOUSE_",)
            wanted = {name: value for name, value in os.environ.items() if not name.startswith(dropped_prefixes)}
            wanted |= {name: value for name, value in variables.items() if name.startswith(("DORMOUSE_", "TELEGRAM_"))}
            wanted |= {env_vars.AWS_ENDPOINT.name: self.endpoint or ""} | (NO_ACCOUNT if self.endpoint else {})
            before = dict(os.environ)
            try:
                _set_environment(wanted)
                aws.session.cache_clear()
                yield
            finally:
                _set_environment(before)
                aws.session.cache_clear()

    @contextlib.contextmanager
    def _plain_errors(self) -> Iterator[None]:
        """Turns an error of AWS into a message for the user."""
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield
        except (BotoCoreError, ClientError) as error:
            raise click.ClickException(self._explained(error)) from None

    def _explained(self, error: Exception) -> str:
        from botocore import exceptions

        from dormouse.runtime import aws

        advice = "See whether `dormouse local` is still running." if self.endpoint else "Check your network."
        match error:
            case exceptions.EndpointConnectionError() if self.endpoint:
                return (
                    f"Nothing answers at {self.endpoint}. Start `dormouse local`, or give --port N if it runs on "
                    "another port. For a bot on AWS, give --stack NAME (by default, `deploy` names it dormouse)."
                )
            case exceptions.ReadTimeoutError() | exceptions.ConnectTimeoutError():
                return f"The stack {self.stack} did not answer in time. {advice}"
            case (
                exceptions.ConnectionClosedError()
                | exceptions.ResponseStreamingError()
                | exceptions.IncompleteReadError()
            ):
                return f"The connection to the stack {self.stack} broke. {advice}"
            case exceptions.ClientError() if aws.error_code(error) in aws.THROTTLED:
                return f"AWS is throttling the stack {self.stack} ({error.operation_name}). Try again in a few minutes."
            case exceptions.ClientError() if aws.error_code(error) == "InsufficientStorage":
                return str(error.response["Error"]["Message"])
            case exceptions.ClientError() if aws.error_code(error) == NOT_FOUND and (missing := self._missing_stack()):
                return missing
            case exceptions.ClientError():
                return f"A request to the stack {self.stack} failed: {error}"
        return f"Could not reach the stack {self.stack}: {error}"

    def _missing_stack(self) -> str | None:
        """Says that there is no such deployed stack, if it lacks even the function that every release has."""
        from botocore.exceptions import BotoCoreError, ClientError

        if self.endpoint:
            return None
        with contextlib.suppress(BotoCoreError, ClientError):
            functions = self.client("lambda")
            try:
                functions.get_function_configuration(FunctionName=f"{self.stack}_control")
            except functions.exceptions.ResourceNotFoundException:
                account = self.client("sts").get_caller_identity()["Account"]
                return f"{no_such_stack(self.stack, account, functions.meta.region_name)} Check --stack and --region."
        return None


def no_such_stack(name: str, account: str, region: str) -> str:
    return f"There is no stack {name} in account {account}, {region}."


def _set_environment(wanted: dict[str, str]) -> None:
    """Replaces the environment. It is never empty for a moment, since a local stack's threads may be reading it."""
    for name in os.environ.keys() - wanted.keys():
        del os.environ[name]
    os.environ.update({name: value for name, value in wanted.items() if os.environ.get(name) != value})
