"""Signs a POST to the root of an AWS endpoint with Signature Version 4, several times quicker than botocore does."""

import hashlib
import hmac
from functools import lru_cache

from botocore.credentials import ReadOnlyCredentials

ALGORITHM = "AWS4-HMAC-SHA256"


def signed(
    headers: dict[str, str], body: bytes, credentials: ReadOnlyCredentials, region: str, service: str
) -> dict[str, str]:
    """Returns the headers with the session token and the signature. They must hold `Host` and `X-Amz-Date`."""
    if credentials.token:
        headers = headers | {"X-Amz-Security-Token": credentials.token}
    ordered = sorted((name.lower(), value) for name, value in headers.items())
    names, lines = ";".join(name for name, _ in ordered), "".join(f"{name}:{value}\n" for name, value in ordered)
    canonical = f"POST\n/\n\n{lines}\n{names}\n{hashlib.sha256(body).hexdigest()}"
    scope = f"{headers['X-Amz-Date'][:8]}/{region}/{service}/aws4_request"
    text = f"{ALGORITHM}\n{headers['X-Amz-Date']}\n{scope}\n{hashlib.sha256(canonical.encode()).hexdigest()}"
    signature = hmac.digest(_key(credentials.secret_key, scope), text.encode(), "sha256").hex()
    parts = f"Credential={credentials.access_key}/{scope}, SignedHeaders={names}, Signature={signature}"
    return headers | {"Authorization": f"{ALGORITHM} {parts}"}


@lru_cache(maxsize=4)
def _key(secret: str, scope: str) -> bytes:
    key = f"AWS4{secret}".encode()
    for part in scope.split("/"):
        key = hmac.digest(key, part.encode(), "sha256")
    return key
