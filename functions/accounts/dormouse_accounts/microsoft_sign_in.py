"""Connects a Microsoft mailbox by the device-code flow (RFC 8628), in which the person enters a code at Microsoft."""

import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pydantic import BaseModel, Field

from dormouse import clock, log
from dormouse.accounts import errors, forms, imap, microsoft, smtp, store
from dormouse.accounts.errors import AccountError
from dormouse.accounts.microsoft import RefusedError, Tokens, UnavailableError
from dormouse.accounts.record import MailAccount
from dormouse.credentials import parameter_store
from dormouse.i18n import tr
from dormouse.identity import Conversation, Role
from dormouse.runtime import env_vars
from dormouse.telegram.pieces import Button
from dormouse_accounts import trial

WAIT_SECONDS = 600
"""The longest wait for the person, which costs a cent. The function's timeout leaves room for the logins after it."""
SLOW_DOWN_SECONDS = 5
GRANT_TYPE = "urn:ietf:params:oauth:grant-type:device_code"

Tell = Callable[[str, Button | None], object]


class DeviceCode(BaseModel):
    """The device authorization endpoint's answer."""

    device_code: str = Field(repr=False)
    user_code: str
    verification_uri: str
    expires_in: int
    interval: int = 5


def sign_in(user_id: int, account: MailAccount, tell: Tell) -> MailAccount:
    """Shows a code, waits until the person has signed in, and saves the account. Raises an `AccountError` if not.

    `tell` sends plain text to the person's chat, with a link button or none.
    """
    client_id = _client_id()
    store.check_room(store.read(user_id), account.id)
    code = _device_code(client_id)
    # A wait holds one of the AWS account's few concurrent executions, so each person has only one.
    attempt = uuid.uuid4().hex
    store.note_sign_in(user_id, attempt)
    text = tr(
        "Open Microsoft's page, enter the code {code}, and sign in as {name}. I will wait for 10 minutes.",
        code=code.user_code,
        name=account.name,
    )
    tell(text, Button(text=tr("Sign in at Microsoft"), url=code.verification_uri))
    check_wanted = partial(_check_wanted, user_id, attempt, code)
    tokens = _wait_for_tokens(client_id, code, check_wanted)
    if not 0 < len(tokens.refresh_token) <= parameter_store.MAX_LARGE_BYTES:
        raise AccountError(tr("Microsoft gave no lasting sign-in that I can store."))
    account = account.model_copy(update={"client_id": client_id, "signed_in_at": clock.now()})
    with imap.session(account, tokens.access_token, trial.SECONDS):
        check_wanted()
        store.save(user_id, account, tokens.refresh_token)
    try:
        with smtp.session(account, tokens.access_token, trial.SECONDS):
            pass
    except AccountError as error:
        tell(f"{tr('I can read this mailbox, but not send from it.')} {log.scrub(str(error))}", None)
    return account


def _check_wanted(user_id: int, attempt: str, code: DeviceCode) -> None:
    """Raises an `AccountError` if the person has begun a newer sign-in, or has lost access."""
    if store.read(user_id).latest_sign_in != attempt or forms.role_in(Conversation(chat_id=user_id)) is Role.STRANGER:
        raise AccountError(tr("The code {code} is no longer in use.", code=code.user_code))


def _client_id() -> str:
    if client_id := env_vars.MICROSOFT_CLIENT_ID.optional():
        return client_id
    raise AccountError(
        tr(
            "Microsoft accepts no passwords, only a registered app. The bot's owner sets one up once, for free:\n"
            "1. At entra.microsoft.com, open App registrations, then New registration. Allow any organization and "
            "personal accounts. (A personal account needs an Azure sign-up first.)\n"
            "2. Under Authentication, allow public client flows.\n"
            "3. Run `dormouse deploy --set MicrosoftClientId=ID` with the Application (client) ID.\n"
            "Then send /connect mail again."
        )
    )


def _device_code(client_id: str) -> DeviceCode:
    try:
        code = microsoft.post("devicecode", {"client_id": client_id, "scope": microsoft.SCOPE}, DeviceCode)
    except RefusedError as error:
        raise microsoft.app_refused(error) from None
    log.conceal(code.device_code)
    return code


def _wait_for_tokens(client_id: str, code: DeviceCode, check_wanted: Callable[[], None]) -> Tokens:
    interval, give_up_at = max(code.interval, 1), clock.now() + min(code.expires_in, WAIT_SECONDS)
    while clock.now() + interval < give_up_at:
        time.sleep(interval)
        check_wanted()
        try:
            with suppress(UnavailableError):
                return microsoft.request_tokens(client_id, grant_type=GRANT_TYPE, device_code=code.device_code)
        except RefusedError as error:
            if error.code == "slow_down":
                interval += SLOW_DOWN_SECONDS
            elif error.code != "authorization_pending":
                raise _failure(error) from None
    raise _expired()


def _failure(error: RefusedError) -> AccountError:
    if error.code in ("expired_token", "code_expired"):
        return _expired()
    if error.code == "authorization_declined":
        return AccountError(tr("The sign-in was declined, so nothing is connected."))
    if error.code in microsoft.APP_ERRORS:
        return microsoft.app_refused(error)
    text = tr("Microsoft refused the sign-in. At work or school, an administrator may have to allow it.")
    return AccountError(errors.with_answer(text, error.reason))


def _expired() -> AccountError:
    # A tenant that blocks the flow may say so only in the browser, and leave the code pending.
    return AccountError(
        tr(
            "The code has expired. /connect mail gives you a new one. "
            "If Microsoft blocked the sign-in, ask your administrator to allow the device code flow."
        )
    )
