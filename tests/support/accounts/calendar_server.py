"""Runs Radicale, a CalDAV server, behind TLS. It also serves iCal links."""

import base64
import logging
import shutil
import tempfile
import threading

import radicale
import radicale.config
from werkzeug.serving import WSGIRequestHandler, make_server
from werkzeug.wrappers import Request, Response

from tests.support.accounts import tls

logging.getLogger("radicale").setLevel(logging.CRITICAL)


class _QuietHandler(WSGIRequestHandler):
    def log(self, *_):
        pass


class CalendarServer:
    """A running Radicale at `url`. It takes any user name.

    `links` has the files below /links/. `on_request` gets a request, and may return a response in Radicale's place.
    """

    def __init__(self):
        self.links, self.requests, self.on_request = {}, [], None
        self._folder = tempfile.mkdtemp(prefix="radicale-")
        configuration = radicale.config.load()
        settings = {
            "storage": {"filesystem_folder": self._folder},
            "auth": {"type": "none"},
            "rights": {"type": "owner_only"},
        }
        configuration.update(settings, "tests")
        self.radicale = radicale.Application(configuration)
        self._server = make_server(
            tls.HOST, 0, self._serve, threaded=True, request_handler=_QuietHandler, ssl_context=tls.server_context()
        )
        self.port = self._server.port
        self.url = f"https://{tls.HOST}:{self.port}/"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _serve(self, environ, start_response):
        request = Request(environ)
        self.requests.append((request.method, request.path))
        response = self.on_request and self.on_request(request)
        return (response or self._own_response(request) or self.radicale)(environ, start_response)

    def _own_response(self, request):
        if request.path.startswith("/links/"):
            body = self.links.get(request.path.removeprefix("/links/"))
            return Response(body, mimetype="text/calendar") if body is not None else Response(status=404)
        given = base64.b64decode(request.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        if given.partition(":")[2] != tls.PASSWORD:
            return Response(status=401, headers={"WWW-Authenticate": 'Basic realm="Radicale"'})
        return None
