"""What can go wrong with an account's server, in words that a person can act on."""

import ssl

from dormouse.accounts.record import CalendarAccount, MailAccount
from dormouse.i18n import tr
from dormouse.text import shorten
from dormouse.tools.wire import ToolError

MAX_QUOTED = 200


class AccountError(ToolError):
    """An account cannot be used just now. The message says why, in the current language."""


class LoginError(AccountError):
    """A server refused the user name or the secret."""

    def __init__(self, message: str, host: str = "", answer: str = "") -> None:
        super().__init__(message)
        self.host, self.answer = host, answer


class CertificateError(AccountError):
    """A server's certificate cannot be trusted."""


class NotTlsError(AccountError):
    """A port answered with something other than TLS, so it may expect STARTTLS."""


def login_refused(account: MailAccount | CalendarAccount, host: str, answer: str = "") -> LoginError:
    text = tr(
        "{host} refused the login for {name}. The password is wrong or was revoked. /connect {kind} sets a new one.",
        host=host,
        name=account.name,
        kind=account.kind,
    )
    return LoginError(with_answer(text, answer), host, answer)


def no_password(account: MailAccount | CalendarAccount) -> LoginError:
    return LoginError(
        tr("No password is stored for {name}. /connect {kind} sets one.", name=account.name, kind=account.kind)
    )


def connection_failed(authority: str, error: BaseException) -> AccountError:
    """Returns the error for a connection that broke, timed out or could not be secured."""
    if isinstance(error, ssl.SSLCertVerificationError):
        text = tr("The certificate of {server} cannot be trusted, so no password was sent.", server=authority)
        return CertificateError(f"{text} ({error.verify_message.rstrip('.')})")
    if isinstance(error, ssl.SSLError) and error.reason in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"):
        return NotTlsError(tr("{server} does not use TLS on that port.", server=authority))
    if isinstance(error, TimeoutError):
        return AccountError(tr("{server} did not answer in time. It may be down: try again later.", server=authority))
    return AccountError(tr("The connection to {server} broke. It may be down: try again later.", server=authority))


def without_echo(answer: str, secret: str) -> str:
    """Returns a server's answer to a login, or nothing if it repeats the secret."""
    return "" if secret in answer else answer


def with_answer(text: str, answer: str) -> str:
    """Returns a message with the start of the server's own words after it."""
    answer = shorten(" ".join(answer.split()), MAX_QUOTED)
    return f"{text} {tr('The server said: {answer}', answer=answer)}" if answer else text
