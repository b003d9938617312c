"""Dovecot and aiosmtpd in the place of Microsoft: they take XOAUTH2 with a valid token of that user."""

import base64
import re

from aiosmtpd.smtp import AuthResult

from tests.support.accounts.dovecot import Dovecot
from tests.support.accounts.smtp_server import SmtpServer

SWITCHED_OFF = "535 5.7.139 Authentication unsuccessful, SmtpClientAuthentication is disabled for the Tenant."
PASSDB = """
auth_mechanisms = plain xoauth2
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {file}
  result_failure = return-fail
}}
"""


class OAuthDovecot(Dovecot):
    """A Dovecot that asks a `MicrosoftLogin` about tokens. The password is left for the tests' own client."""

    def __init__(self, login):
        self._login = login
        super().__init__()

    def _config(self):
        file = self.root / "oauth2.conf"
        file.write_text(f"tokeninfo_url = {self._login.url}/check?token=\nusername_attribute = email\n", "utf-8")
        config = super()._config().replace("auth_mechanisms = plain login\n", PASSDB.format(file=file))
        return config.replace(
            "driver = static\n  args = password", "driver = static\n  mechanisms = plain\n  args = password"
        )


class OAuthSmtp(SmtpServer):
    """An aiosmtpd with STARTTLS. While `is_switched_off`, it refuses every token as Exchange does."""

    def __init__(self, login):
        self._login, self.is_switched_off = login, False
        super().__init__(starttls=True)

    async def handle_AUTH(self, server, session, envelope, args):
        if args != ["XOAUTH2"]:
            return "535 5.7.139 Authentication unsuccessful, basic authentication is disabled."
        await server.push("334 ")
        user, token = re.fullmatch(rb"user=(.+)\x01auth=Bearer (.+)\x01\x01", await self._response(server)).groups()
        if self.is_switched_off:
            return SWITCHED_OFF
        session.authenticated = self._login.user_of(token.decode()) == user.decode()
        return "235 2.7.0 Authentication successful" if session.authenticated else "535 5.7.3 Unsuccessful"

    async def auth_XOAUTH2(self, server, args):
        """Has aiosmtpd offer the mechanism, which `handle_AUTH` serves."""
        return AuthResult(success=False)

    async def _response(self, server):
        """Reads a response of up to RFC 4954's 12,288 bytes. aiosmtpd's own reading stops at 1,001."""
        line = b""
        while not line.endswith(b"\n"):
            line += await server._reader.readexactly(1)
            assert len(line) <= 12_288
        return base64.b64decode(line.strip(), validate=True)
