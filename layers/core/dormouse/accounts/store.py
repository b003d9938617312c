"""Stores accounts in the config table, and their passwords in Parameter Store."""

from collections.abc import Sequence
from typing import TypeVar

from botocore.exceptions import ClientError

from dormouse import log
from dormouse.accounts import holders, microsoft
from dormouse.accounts.errors import AccountError, no_password
from dormouse.accounts.reach import ONLY_IN_PRIVATE, is_own_chat
from dormouse.accounts.record import Account, Accounts, CalendarAccount, MailAccount
from dormouse.credentials import parameter_store
from dormouse.i18n import tr
from dormouse.runtime import aws
from dormouse.storage import config_table
from dormouse.text import shorten
from dormouse.tools.wire import CallContext, NotRunError

MAX_ACCOUNTS = 10
PREFIX = "accounts:"
APP_PASSWORD_LETTERS = 16

A = TypeVar("A", bound=Account)


def document_id(user_id: int) -> str:
    return f"{PREFIX}{user_id}"


def read(user_id: int) -> Accounts:
    return config_table.read(Accounts, document_id(user_id))


def of_caller(context: CallContext) -> Accounts:
    """Returns the accounts that a call may use. The policy checks the same, before the call."""
    if not is_own_chat(context.caller, context.conversation):
        raise NotRunError(f"Not run: {ONLY_IN_PRIVATE}")
    return read(context.caller.user_id)


def named(accounts: Sequence[A], name: str) -> list[A]:
    """Returns the account that a call's `account` argument names, or all if it names none."""
    if not accounts:
        raise NotRunError("Not run: no such account is connected. The person can connect one with /connect.")
    if found := [each for each in accounts if name.strip().lower() in ("", each.name.lower(), each.id)]:
        return found
    names = ", ".join(each.name for each in accounts)
    raise NotRunError(f"account: there is no account {shorten(name, 80)}. There are: {names}.")


def secret_name(user_id: int, account: MailAccount | CalendarAccount) -> str:
    """Returns the name of an account's parameter. A role is granted those of one kind."""
    return f"accounts/{account.kind}/{user_id}/{account.id}"


def secret(user_id: int, account: MailAccount | CalendarAccount) -> str:
    """Returns an account's password or link, or for a Microsoft account an access token."""
    if isinstance(account, MailAccount) and account.login == "microsoft":
        return microsoft.kept_access_token(user_id, account) or _new_access_token(user_id, account)
    return _stored_secret(user_id, account)


def _stored_secret(user_id: int, account: MailAccount | CalendarAccount) -> str:
    # It is never cached, since a login with a replaced password can get an account locked.
    if (value := parameter_store.read(secret_name(user_id, account), fresh=True, conceal=False)) is None:
        raise no_password(account)
    conceal(value)
    return value


def conceal(secret_value: str) -> None:
    """Keeps a secret out of results and the log, unless it may be an ordinary word.

    Blanking "password" in every mail, card and message would garble them, and so give the password away.
    """
    if not secret_value.isalpha() or len(secret_value) >= APP_PASSWORD_LETTERS:
        log.conceal(secret_value)


def _new_access_token(user_id: int, account: MailAccount) -> str:
    old = _stored_secret(user_id, account)
    tokens = microsoft.renew(user_id, account, old)
    if tokens.refresh_token not in ("", old):
        _replace_refresh_token(secret_name(user_id, account), old, tokens.refresh_token)
    return tokens.access_token


def _replace_refresh_token(name: str, old: str, new: str) -> None:
    """Stores a newer refresh token, unless the account was disconnected or connected anew meanwhile."""
    try:
        if parameter_store.read(name, fresh=True) != old:
            return
        version = parameter_store.write(name, new, may_be_large=True)
    except ClientError as error:
        log.logger.warning("A new refresh token was not stored. The old one still works.", code=aws.error_code(error))
        return
    # SSM cannot write only if a parameter exists. A first version shows that it was deleted since it was read.
    if version == 1:
        parameter_store.delete(name)


def note_sign_in(user_id: int, attempt: str) -> None:
    config_table.change(Accounts, document_id(user_id), lambda old: old.model_copy(update={"latest_sign_in": attempt}))


def check_room(accounts: Accounts, id_: str) -> None:
    """Raises an `AccountError` if an account with this id would be one too many."""
    if len({id_, *(each.id for each in accounts.all)}) > MAX_ACCOUNTS:
        raise AccountError(tr("You have {most} accounts already. /disconnect removes one.", most=MAX_ACCOUNTS))


def save(user_id: int, account: MailAccount | CalendarAccount, secret_value: str) -> None:
    """Stores an account with its secret, in the place of any with the same id."""

    def with_account(old: Accounts) -> Accounts:
        check_room(old, account.id)
        return _with_accounts(old, list(({each.id: each for each in old.all} | {account.id: account}).values()))

    conceal(secret_value)
    # In this order, a crash leaves no account in an open chat, and no secret that /disconnect cannot find.
    holders.add(user_id)
    config_table.change(Accounts, document_id(user_id), with_account)
    parameter_store.write(
        secret_name(user_id, account), secret_value, may_be_large=account.kind == "mail", conceal=False
    )


def remove(user_id: int, account: MailAccount | CalendarAccount) -> None:
    """Deletes an account's secret, and then the account."""
    parameter_store.delete(secret_name(user_id, account))
    config_table.change(
        Accounts,
        document_id(user_id),
        lambda old: _with_accounts(old, [each for each in old.all if each.id != account.id]),
    )


def _with_accounts(old: Accounts, accounts: list[MailAccount | CalendarAccount]) -> Accounts:
    return Accounts(
        mail=tuple(each for each in accounts if isinstance(each, MailAccount)),
        calendars=tuple(each for each in accounts if isinstance(each, CalendarAccount)),
        latest_sign_in=old.latest_sign_in,
    )
