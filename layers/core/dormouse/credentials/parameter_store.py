"""Reads and writes secrets in SSM Parameter Store, the only place where they are stored.

It serves every kind of secret, as plain strings: the bot token, the model's key, MCP servers' variables and so on.
`named_secrets` builds on it for the secrets that the owner names and binds to hosts.
"""

from collections.abc import Callable
from urllib.parse import unquote

from botocore.exceptions import ClientError

from dormouse import clock, log
from dormouse.credentials import secret_cache
from dormouse.runtime import aws, env_vars

BOT_TOKEN = "bot-token"
ANTHROPIC_KEY = "anthropic-key"
WEBHOOK_SECRET = "webhook-secret"
CLAIM_CODE = "claim-code"

CACHE_SECONDS = 300
REREAD_SECONDS = 10  # A stream of wrong guesses must not become a stream of SSM calls.
MAX_BYTES = 4096  # A standard parameter's; a larger one is billed by the month.
MAX_LARGE_BYTES = 8192
ESCAPED = "dormouse-escaped-v1:"
"""The prefix of a stored value whose `%` and `{` are percent-encoded."""

_reread_at: dict[str, float] = {}


def path(name: str) -> str:
    return f"/dormouse/{env_vars.STACK()}/{name}"


def of_server(server: str, variable: str) -> str:
    """Returns the secret's name for a `${VAR}` of one MCP server. A role can be granted `mcp/*`, or `mcp/SERVER/*`."""
    return f"mcp/{server}/{variable}"


def encode(value: str) -> str:
    """Escapes a value that SSM would refuse: an empty one, or one that holds `{{…}}`. Any other stays as it is."""
    if value and "{{" not in value and not value.startswith(ESCAPED):
        return value
    return ESCAPED + value.replace("%", "%25").replace("{", "%7B")


def decode(stored: str) -> str:
    return unquote(stored.removeprefix(ESCAPED)) if stored.startswith(ESCAPED) else stored


def fits(value: str) -> bool:
    """Returns whether a value is within `MAX_BYTES` as it is stored."""
    return len(encode(value).encode()) <= MAX_BYTES


def read(name: str, *, fresh: bool = False, conceal: bool = True) -> str | None:
    """Returns a secret, from the cache if it was read lately, or None if there is none.

    Pass `fresh` after a service refused the secret: it may have been rotated.
    """
    if not fresh and (cached := secret_cache.values.get(name)) and clock.now() - cached[1] < CACHE_SECONDS:
        return cached[0]
    try:
        value = decode(aws.client("ssm").get_parameter(Name=path(name), WithDecryption=True)["Parameter"]["Value"])
    except ClientError as error:
        if aws.error_code(error) != "ParameterNotFound":
            raise
        secret_cache.values.pop(name, None)
        return None
    if conceal:
        log.conceal(value)
    secret_cache.values[name] = (value, clock.now())
    return value


def verify(name: str, matches: Callable[[str], bool]) -> bool:
    """Returns whether `matches` accepts the stored secret.

    A mismatch reads the secret again, since it may just have been rotated.
    """
    if name in secret_cache.values and (value := read(name)) and matches(value):
        return True
    if clock.now() < _reread_at.get(name, 0):
        return False
    is_known = bool((value := read(name, fresh=True)) and matches(value))
    if not is_known:
        _reread_at[name] = clock.now() + REREAD_SECONDS
    return is_known


def write(name: str, value: str, *, may_be_large: bool = False, conceal: bool = True) -> int:
    """Stores a secret, and returns its version. With `may_be_large`, one over `MAX_BYTES` is stored and billed."""
    if conceal:
        log.conceal(value)
    tier = {"Tier": "Intelligent-Tiering"} if may_be_large else {}
    ssm = aws.client("ssm")
    stored = ssm.put_parameter(Name=path(name), Value=encode(value), Type="SecureString", Overwrite=True, **tier)
    secret_cache.values.pop(name, None)
    return int(stored["Version"])


def delete(name: str) -> None:
    secret_cache.values.pop(name, None)
    try:
        aws.client("ssm").delete_parameter(Name=path(name))
    except ClientError as error:
        if aws.error_code(error) != "ParameterNotFound":
            raise
