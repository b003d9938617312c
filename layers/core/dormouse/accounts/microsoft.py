"""Gets tokens from Microsoft's identity platform, and keeps access tokens until they expire."""

from functools import cache
from typing import TypeVar
from urllib.parse import urlencode

import urllib3
from pydantic import BaseModel, Field, ValidationError

from dormouse import clock, log
from dormouse.accounts import errors
from dormouse.accounts.errors import AccountError, LoginError
from dormouse.accounts.record import MailAccount
from dormouse.i18n import tr
from dormouse.runtime import env_vars

HOST = "login.microsoftonline.com"
SCOPE = "https://outlook.office.com/IMAP.AccessAsUser.All https://outlook.office.com/SMTP.Send offline_access"
SPARE_SECONDS = 300
"""An access token is renewed this long before it expires, since Microsoft ends its sessions with it."""
APP_ERRORS = ("invalid_client", "unauthorized_client")
"""The errors that only a change to the owner's app registration mends."""

M = TypeVar("M", bound=BaseModel)

_access_tokens: dict[tuple[int, MailAccount], tuple[str, float]] = {}
"""Each token with the time until which it is used. A new sign-in changes the account, and so the key."""


class Tokens(BaseModel):
    """The token endpoint's answer."""

    access_token: str = Field(repr=False)
    expires_in: int
    refresh_token: str = Field(default="", repr=False)


class _Refusal(BaseModel):
    error: str
    error_description: str = ""


class RefusedError(Exception):
    """Microsoft answered with an OAuth error."""

    def __init__(self, code: str, description: str) -> None:
        super().__init__(code)
        self.code = code
        self.reason = description.partition("Trace ID:")[0].strip() or code


class UnavailableError(AccountError):
    """Microsoft gave no answer that can be used. A later request may get one."""

    def __init__(self) -> None:
        super().__init__(tr("{server} takes no logins just now. Try again later.", server=HOST))


@cache
def _pool() -> urllib3.PoolManager:
    # One retry, since a frozen function's connection may have been closed. Each of these requests may be repeated.
    retries = urllib3.Retry(1, allowed_methods=None, redirect=False, respect_retry_after_header=False)
    return urllib3.PoolManager(retries=retries, timeout=urllib3.Timeout(connect=3, read=6))


def post(endpoint: str, fields: dict[str, str], answer: type[M]) -> M:
    """Posts a form to an OAuth endpoint. Raises `RefusedError` or `UnavailableError`."""
    url = f"{env_vars.MICROSOFT_LOGIN_URL.optional() or f'https://{HOST}'}/common/oauth2/v2.0/{endpoint}"
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    try:
        response = _pool().request("POST", url, body=urlencode(fields), headers=headers, redirect=False)
        if response.status not in (400, 401, 403):
            return answer.model_validate_json(response.data)
        refusal = _Refusal.model_validate_json(response.data)
    except (urllib3.exceptions.HTTPError, ValidationError):
        raise UnavailableError from None
    if refusal.error == "temporarily_unavailable":
        raise UnavailableError
    raise RefusedError(refusal.error, refusal.error_description)


def request_tokens(client_id: str, **grant: str) -> Tokens:
    tokens = post("token", {"client_id": client_id, **grant}, Tokens)
    log.conceal(tokens.access_token)
    log.conceal(tokens.refresh_token)
    return tokens


def kept_access_token(user_id: int, account: MailAccount) -> str | None:
    token, until = _access_tokens.get((user_id, account), ("", 0))
    return token if clock.now() < until else None


def renew(user_id: int, account: MailAccount, refresh_token: str) -> Tokens:
    """Exchanges a refresh token for new tokens, and keeps the access token."""
    try:
        tokens = request_tokens(account.client_id, grant_type="refresh_token", refresh_token=refresh_token, scope=SCOPE)
    except RefusedError as error:
        if error.code in APP_ERRORS:
            raise app_refused(error) from None
        text = tr(
            "The Microsoft sign-in for {name} expired or was revoked. /connect mail renews it.", name=account.name
        )
        raise LoginError(errors.with_answer(text, error.reason)) from None
    _access_tokens[user_id, account] = tokens.access_token, clock.now() + tokens.expires_in - SPARE_SECONDS
    return tokens


def app_refused(error: RefusedError) -> AccountError:
    text = tr(
        "Microsoft does not accept this bot's app registration. The owner must check its id, and that it allows "
        "any organization, personal accounts and public client flows."
    )
    return AccountError(errors.with_answer(text, error.reason))


def token_refused(account: MailAccount, answer: str) -> LoginError:
    """Returns the error for a mail server that refused an access token, and drops the token."""
    for key in [key for key in list(_access_tokens) if key[1] == account]:
        _access_tokens.pop(key, None)
    text = tr(
        "Microsoft refused access to the mailbox {name}. Check that IMAP is switched on in Outlook's settings, "
        "then sign in as exactly that address with /connect mail.",
        name=account.name,
    )
    return LoginError(errors.with_answer(text, answer))
