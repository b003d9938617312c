"""Runs pymap, an IMAP server written in Python, for the tests that must need nothing else. It flags no folder."""

import asyncio
import threading
from argparse import Namespace

from imapclient import IMAPClient
from proxyprotocol.sock import SocketInfoLocal
from pymap.backend.dict import Config, Login
from pymap.imap import IMAPServer
from pymap.user import UserMetadata
from pysasl.hashing import Cleartext

from tests.support.accounts import tls

FOLDERS = ("Sent", "Drafts", "Trash", "Archive")


class PythonImap:
    """A running pymap, with TLS on `port`."""

    def __init__(self):
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._server = asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        self.port = self._server.sockets[0].getsockname()[1]

    def prepare(self, user):
        """Makes a user, with the usual folders."""
        self._login.users_dict[user] = UserMetadata(self._login.config, user, password=tls.PASSWORD)
        with IMAPClient(tls.HOST, self.port, ssl_context=tls.client_context()) as client:
            client.login(user, tls.PASSWORD)
            for name in FOLDERS:
                client.create_folder(name)

    def close(self):
        self._loop.call_soon_threadsafe(self._server.close)

    async def _start(self):
        config = Config(
            Namespace(proxy_protocol=None),
            host=tls.HOST,
            port=0,
            demo_data=False,
            demo_user="",
            demo_password="",
            tls_enabled=False,
            hash_context=Cleartext(),
            invalid_user_sleep=0,
        )
        self._login = Login(config)
        serve = IMAPServer(self._login, config)

        async def accept(reader, writer):
            await serve(reader, writer, SocketInfoLocal(writer))

        return await asyncio.start_server(accept, tls.HOST, 0, ssl=tls.server_context())
