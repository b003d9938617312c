"""Opens a logged-in IMAP session. It needs the `mail` layer."""

import imaplib
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from imapclient import IMAPClient

from dormouse.accounts import errors, microsoft, sockets
from dormouse.accounts.errors import AccountError
from dormouse.accounts.record import MailAccount
from dormouse.i18n import tr

TEMPORARY = ("[UNAVAILABLE]", "[INUSE]", "[LIMIT]", "[SERVERBUG]")
"""The response codes (RFC 5530) with which a login fails although the password may be right."""

# A search's hits come on one line, and imaplib's own limit is reached at 150,000 of them. This allows two million.
imaplib._MAXLINE = 20_000_000  # type: ignore[attr-defined]


class _GuardedImap4(imaplib.IMAP4):
    """imaplib's connection, over a socket from `sockets.connect`."""

    def __init__(self, account: MailAccount, read_seconds: float) -> None:
        self._account, self._read_seconds = account, read_seconds
        super().__init__(account.imap.host, account.imap.port)

    def _create_socket(self, timeout: float | None) -> socket.socket:
        return sockets.connect(self._account, self._account.imap, self._read_seconds)


class _GuardedClient(IMAPClient):  # type: ignore[misc]
    """imapclient's client, over `_GuardedImap4`. It has no parameter for a socket."""

    def __init__(self, account: MailAccount, read_seconds: float) -> None:
        self._account, self._read_seconds = account, read_seconds
        super().__init__(account.imap.host, account.imap.port, ssl=not account.imap.starttls)
        self.normalise_times = False

    def _create_IMAP4(self) -> imaplib.IMAP4:
        return _GuardedImap4(self._account, self._read_seconds)


@contextmanager
def session(account: MailAccount, secret: str, read_seconds: float = sockets.READ_SECONDS) -> Iterator[IMAPClient]:
    """Yields a logged-in client, which works with UIDs. Whatever fails with the server becomes an `AccountError`."""
    server, client = account.imap, None
    try:
        client = _GuardedClient(account, read_seconds)
        if server.starttls:
            _start_tls(client, account)
        _log_in(client, account, secret)
        yield client
        with suppress(OSError, imaplib.IMAP4.error):
            client.logout()
    except (OSError, imaplib.IMAP4.abort) as error:
        raise errors.connection_failed(server.authority, error) from None
    except imaplib.IMAP4.error as error:
        text = tr("{server} refused the request.", server=server.authority)
        raise AccountError(errors.with_answer(text, str(error))) from None
    finally:
        if client:
            with suppress(OSError):
                client.shutdown()


def _start_tls(client: IMAPClient, account: MailAccount) -> None:
    if not client.has_capability("STARTTLS"):
        raise AccountError(tr("{server} offers no TLS, so no password was sent.", server=account.imap.authority))
    client.starttls(sockets.tls_context(account.ca_certificates))


def _log_in(client: IMAPClient, account: MailAccount, secret: str) -> None:
    try:
        _authenticate(client, account, secret)
    except imaplib.IMAP4.abort:
        raise
    except imaplib.IMAP4.error as error:
        answer = str(error).removeprefix("b'").removesuffix("'")
        answer = errors.without_echo(answer, secret)
        if any(code in answer for code in TEMPORARY):
            text = tr("{server} takes no logins just now. Try again later.", server=account.imap.authority)
            raise AccountError(errors.with_answer(text, answer)) from None
        if account.login == "microsoft":
            raise microsoft.token_refused(account, answer) from None
        raise errors.login_refused(account, account.imap.host, answer) from None


def _authenticate(client: IMAPClient, account: MailAccount, secret: str) -> None:
    if account.login == "microsoft":
        client.oauth2_login(account.user, secret)
        # Exchange accepts the token for a mailbox whose IMAP is off, and refuses the first command that needs it.
        client.list_folders(pattern="INBOX")
    elif (account.user + secret).isascii():
        client.login(account.user, secret)
    else:  # The LOGIN command takes only ASCII.
        client.plain_login(account.user, secret)
