"""Runs aiosmtpd. It takes mail only over TLS and after a login."""

import email
import email.policy
import logging
from dataclasses import dataclass

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from tests.support.accounts import tls

MAX_BYTES = 25 * 2**20

logging.getLogger("mail.log").setLevel(logging.CRITICAL)


@dataclass
class Delivery:
    """A mail that the server took."""

    sender: str
    recipients: list
    data: bytes

    @property
    def message(self):
        return email.message_from_bytes(self.data, policy=email.policy.default)


class SmtpServer:
    """A running aiosmtpd on `port`, with TLS from the start or by STARTTLS.

    `on_data` gets the aiosmtpd server and the delivery, and may return another answer, or cut the connection.
    """

    def __init__(self, starttls=False, max_bytes=MAX_BYTES, smtputf8=True):
        self.port, self.starttls = tls.free_port(), starttls
        self.deliveries, self.unknown_recipients, self.on_data = [], set(), None
        # aiosmtpd knows of TLS only if it began it itself.
        security = {"tls_context": tls.server_context(), "require_starttls": True}
        security = security if starttls else {"ssl_context": tls.server_context(), "auth_require_tls": False}
        self._controller = Controller(
            self,
            hostname=tls.HOST,
            port=self.port,
            server_hostname="smtp.test",
            auth_required=True,
            authenticator=lambda *given: AuthResult(success=given[-1].password.decode() == tls.PASSWORD, handled=False),
            data_size_limit=max_bytes,
            enable_SMTPUTF8=smtputf8,
            **security,
        )
        self._controller.start()

    def close(self):
        self._controller.stop()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.unknown_recipients:
            return "550 5.1.1 No such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        delivery = Delivery(envelope.mail_from, list(envelope.rcpt_tos), envelope.original_content)
        answer = (self.on_data and self.on_data(server, delivery)) or "250 OK"
        if answer.startswith("250"):
            self.deliveries.append(delivery)
        return answer
