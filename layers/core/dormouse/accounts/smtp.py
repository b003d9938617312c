"""Opens a logged-in SMTP session."""

import base64
import smtplib
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from dormouse.accounts import errors, microsoft, sockets
from dormouse.accounts.errors import AccountError
from dormouse.accounts.record import MailAccount
from dormouse.i18n import tr

GREETING_NAME = "[127.0.0.1]"
"""What the client calls itself. A function has no name, and looking for one is slow."""
LOGGED_IN = 235
GO_ON = 334
PERMANENT = 500
SWITCHED_OFF = "5.7.139"
"""Microsoft's status for a mailbox or an organization in which SMTP is not allowed."""


class _GuardedSmtp(smtplib.SMTP):
    """smtplib's client, over a socket from `sockets.connect`."""

    def __init__(self, account: MailAccount, read_seconds: float) -> None:
        self._account, self._read_seconds = account, read_seconds
        super().__init__(account.smtp.host, account.smtp.port, local_hostname=GREETING_NAME)

    def _get_socket(self, host: str, port: int, timeout: float) -> socket.socket:
        return sockets.connect(self._account, self._account.smtp, self._read_seconds)


@contextmanager
def session(account: MailAccount, secret: str, read_seconds: float = sockets.READ_SECONDS) -> Iterator[smtplib.SMTP]:
    """Yields a logged-in client. What fails until then becomes an `AccountError`.

    Later errors are the caller's, since only it knows whether a mail may have gone out.
    """
    client = None
    try:
        try:
            client = _GuardedSmtp(account, read_seconds)
            _log_in(client, account, secret)
        except smtplib.SMTPResponseException as error:
            raise _refusal(account, error, errors.without_echo(answer_of(error), secret)) from None
        except OSError as error:
            cause = error.__context__ if isinstance(error.__context__, TimeoutError) else error
            raise errors.connection_failed(account.smtp.authority, cause) from None
        yield client
        with suppress(OSError):
            client.quit()
    finally:
        if client:
            client.close()


def answer_of(error: smtplib.SMTPResponseException) -> str:
    """Returns the server's code and words."""
    words = error.smtp_error
    return f"{error.smtp_code} {words.decode(errors='replace') if isinstance(words, bytes) else words}"


def _log_in(client: smtplib.SMTP, account: MailAccount, secret: str) -> None:
    client.ehlo()
    if account.smtp.starttls:
        if not client.has_extn("starttls"):
            raise AccountError(tr("{server} offers no TLS, so no password was sent.", server=account.smtp.authority))
        client.starttls(context=sockets.tls_context(account.ca_certificates))
        client.ehlo()
    user = account.smtp_user or account.user
    if not client.has_extn("auth"):  # A relay at home may take mail from anyone.
        return
    if account.login == "microsoft":
        _authenticate(client, "XOAUTH2", f"user={user}\1auth=Bearer {secret}\1\1")
    elif "PLAIN" in client.esmtp_features["auth"].upper().split():
        # smtplib's own login takes only ASCII, and tries a wrong password once for each mechanism.
        _authenticate(client, "PLAIN", f"\0{user}\0{secret}")
    else:
        _log_in_without_plain(client, user, secret)


def _log_in_without_plain(client: smtplib.SMTP, user: str, password: str) -> None:
    if "LOGIN" in client.esmtp_features["auth"].upper().split():
        _authenticate(client, "LOGIN", user, password)
    else:
        client.login(user, password)


def _authenticate(client: smtplib.SMTP, mechanism: str, *responses: str) -> None:
    """Sends each response on a line of its own, since a token is longer than a command may be (RFC 4954)."""
    code, words = client.docmd("AUTH", mechanism)
    # XOAUTH2 gives its reason as a further challenge, and fails after an empty response.
    for response in (*responses, ""):
        if code == GO_ON:
            code, words = client.docmd(base64.b64encode(response.encode()).decode())
    if code != LOGGED_IN:
        raise smtplib.SMTPAuthenticationError(code, words)


def _microsoft_refusal(account: MailAccount, answer: str) -> AccountError:
    if SWITCHED_OFF not in answer:
        return microsoft.token_refused(account, answer)
    return AccountError(
        tr(
            "Microsoft has switched off sending by SMTP for {name} (5.7.139). At work or school, an administrator can "
            "allow Authenticated SMTP. I can still save a draft for you to send from Outlook.",
            name=account.name,
        )
    )


def _refusal(account: MailAccount, error: smtplib.SMTPResponseException, answer: str) -> AccountError:
    if isinstance(error, smtplib.SMTPAuthenticationError) and error.smtp_code >= PERMANENT:
        if account.login == "microsoft":
            return _microsoft_refusal(account, answer)
        return errors.login_refused(account, account.smtp.host, answer)
    text = tr("{server} takes no logins just now. Try again later.", server=account.smtp.authority)
    return AccountError(errors.with_answer(text, answer))
