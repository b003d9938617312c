"""An HTTP/1.1 server with a thread per connection.

Werkzeug's own closes each connection, which would hide the faults that clients have only over kept-alive ones.
A fixed pool of threads would deadlock, since serving one request here makes others.
"""

import contextlib
import json
import logging
import socket
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from io import BufferedReader, BytesIO
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import unquote

from werkzeug import Request, Response

from dormouse_cli.local import request_head

App = Callable[[Request], Response]

MAX_BODY_BYTES = 100_000_000
MAX_OBJECT_BYTES = 700_000_000
"""The largest upload through a presigned URL, such as a whole workspace."""


class HangUpError(Exception):
    """Raised by an app, or by a streamed body, to drop the connection."""


def json_response(body: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(json.dumps(body), status, headers, content_type="application/json")


class Server(ThreadingTCPServer):
    """Serves one app in background threads, from the moment it is made."""

    allow_reuse_address = daemon_threads = True
    request_queue_size = 128
    block_on_close = False

    def __init__(self, app: App, port: int = 0, address: str = "127.0.0.1") -> None:
        self.app = app
        self.connections: set[socket.socket] = set()
        super().__init__((address, port), _Handler)
        self.port: int = self.server_address[1]
        self.url = f"http://{address}:{self.port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()
        for connection in tuple(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    """Turns each request on a connection into a call to the app."""

    server: Server
    rfile: BufferedReader
    raw_requestline: bytes
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1  # Headers and body go out together, which wakes the client once.

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        with contextlib.suppress(OSError, HangUpError):
            super().handle()
        self.server.connections.discard(self.connection)

    def parse_request(self) -> bool:
        if (head := request_head.read(self.raw_requestline, self.rfile)) is None:
            return super().parse_request()
        self.command, self.path, self.headers = head
        self.request_version, self.close_connection = self.protocol_version, False
        self.requestline = self.raw_requestline.decode().rstrip()
        return True

    def handle_expect_100(self) -> bool:
        super().handle_expect_100()
        self.wfile.flush()
        return True

    def finish(self) -> None:
        with contextlib.suppress(OSError):  # Closing flushes, and the client may be gone.
            super().finish()

    def _serve(self) -> None:
        length = self.headers.get("Content-Length", "0")
        if "Transfer-Encoding" in self.headers or not length.isdecimal():
            return self.send_error(411)
        if int(length) > (most := MAX_OBJECT_BYTES if "X-Amz-Signature=" in self.path else MAX_BODY_BYTES):
            return self.send_error(413, f"Over {most:,} bytes")
        body = self.rfile.read(int(length))
        if len(body) < int(length):
            raise HangUpError
        # A request that its environ pointed back at would keep its body in memory until a garbage collection.
        request = Request(self._environ(body), populate_request=False)
        request.stream = BytesIO(body)  # Werkzeug's own guards against a socket, and copies the body in small parts.
        try:
            response = self.server.app(request)
        except HangUpError:
            raise
        except Exception:
            logging.getLogger(__name__).exception("The local server failed")
            response = Response("Internal error", 500)
        return self._respond(response)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = do_OPTIONS = _serve

    def _environ(self, body: bytes) -> dict[str, Any]:
        path, _, query = self.path.partition("?")
        headers = {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in self.headers.raw_items()}
        return headers | {
            "REQUEST_METHOD": self.command,
            "RAW_URI": self.path,
            "PATH_INFO": unquote(path, "latin-1"),
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "CONTENT_LENGTH": str(len(body)),
            "REMOTE_PORT": self.client_address[1],
            "SERVER_NAME": "127.0.0.1",
            "SERVER_PORT": str(self.server.port),
            "SERVER_PROTOCOL": "HTTP/1.1",
            "wsgi.url_scheme": "http",
            "wsgi.input": BytesIO(body),
        }

    def _respond(self, response: Response) -> None:
        self.send_response_only(response.status_code)
        is_chunked = response.is_streamed and response.content_length is None
        if is_chunked:
            response.headers["Transfer-Encoding"] = "chunked"
        elif self.command != "HEAD" and not response.is_streamed:
            response.content_length = len(response.get_data())
        for name, value in response.headers:
            self.send_header(name, value)
        self.end_headers()
        if response.is_streamed:
            self.wfile.flush()
            for chunk in filter(None, response.iter_encoded()):
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk) if is_chunked else chunk)
                self.wfile.flush()
            self.wfile.write(b"0\r\n\r\n" if is_chunked else b"")
        elif self.command != "HEAD":
            self.wfile.write(response.get_data())

    def log_message(self, format: str, *args: Any) -> None:
        """Logs nothing, since paths hold the bot token."""
