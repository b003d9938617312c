"""A proxy in front of an IMAP server, which records what passes and imitates other providers' quirks."""

import re
import socket
import threading
from contextlib import suppress

from tests.support.accounts import tls

LITERAL = re.compile(rb"\{(\d+)\+?\}\r\n\Z")


class ImapProxy:
    """Listens with TLS on `port`.

    `on_command` gets a command's first line, and returns it, another line, or an `Answer` of its own.
    `on_response` gets each line of the server, outside literals, and returns what the client is to get.
    """

    class Answer(bytes):
        """What follows the tag in the proxy's own answer to a command, such as b"NO [BADCHARSET] no"."""

    def __init__(self, upstream_port):
        self.commands, self.bytes_from_server = [], 0
        self.on_command = self.on_response = lambda line: line
        self._upstream_port, self._listener = upstream_port, socket.create_server((tls.HOST, 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def change_capabilities(self, without=(), adding=()):
        def changed(line):
            if b"CAPABILITY " not in line:
                return line
            for name in without:
                line = re.sub(rb" " + re.escape(name.encode()) + rb"(?=[ \]\r])", b"", line)
            return line.replace(b" IMAP4rev1", " ".join((" IMAP4rev1", *adding)).encode())

        self.on_response = changed

    def close(self):
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept()[0],), daemon=True).start()

    def _serve(self, plain):
        """Passes one command at a time, as imaplib sends them. An `OSError` from a hook cuts the connection."""
        upstream = socket.create_connection((tls.HOST, self._upstream_port))
        for each in (plain, upstream):
            each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with (
            suppress(OSError),
            tls.client_context().wrap_socket(upstream, server_hostname=tls.HOST) as server,
            tls.server_context().wrap_socket(plain, server_side=True) as client,
            client.makefile("rb") as from_client,
            server.makefile("rb") as from_server,
        ):
            client.sendall(self.on_response(from_server.readline()))
            while line := from_client.readline():
                self.commands.append(line.decode(errors="replace").strip().partition(" ")[2])
                tag, changed = line.partition(b" ")[0], self.on_command(line)
                if isinstance(changed, self.Answer):
                    while line.endswith(b"+}\r\n"):
                        from_client.read(int(LITERAL.search(line)[1]))
                        line = from_client.readline()
                    client.sendall(tag + b" " + changed + b"\r\n")
                else:
                    self._exchange(tag, changed, client, from_client, server, from_server)

    def _exchange(self, tag, line, client, from_client, server, from_server):
        while True:
            server.sendall(line)
            literal = LITERAL.search(line)
            if not line.endswith(b"+}\r\n") and not self._pass_responses(tag, client, from_server):
                return
            line = (from_client.read(int(literal[1])) if literal else b"") + from_client.readline()

    def _pass_responses(self, tag, client, from_server):
        """Passes the server's lines on until the command ends, or it asks for more. Returns whether it does."""
        is_continued = False
        while line := from_server.readline():
            literal = LITERAL.search(line)
            data = from_server.read(int(literal[1])) if literal else b""
            self.bytes_from_server += len(line) + len(data)
            client.sendall(self.on_response(line) + data)
            if not is_continued and line.startswith((tag + b" ", b"+")):
                return line.startswith(b"+")
            is_continued = bool(literal)
        raise ConnectionResetError
