"""A web site on loopback, which the stack is allowed to reach."""

from werkzeug import Response

from dormouse_cli.local.server import Server


class Site:
    """A loopback server that answers with the pages that a test adds, and records the requests."""

    def __init__(self, port=0):
        self.reset()
        self.server = Server(self._serve, port)
        self.url, self.port, self.close = self.server.url, self.server.port, self.server.close
        self.authority = self.url.removeprefix("http://")

    def reset(self):
        self.routes, self.requests = {}, []

    def at(self, path, body, content_type="text/html; charset=utf-8", status=200, **headers):
        """Serves `body` at this path, and returns the URL.

        `body` may be a function from the request to a `Response`.
        """
        self.routes[path] = body if callable(body) else lambda _: Response(body, status, headers, None, content_type)
        return self.url + path

    def redirect(self, path, to, status=302):
        return self.at(path, "", status=status, Location=to)

    @property
    def paths(self):
        return [request.path for request in self.requests]

    def _serve(self, request):
        self.requests.append(request)
        return self.routes.get(request.path, lambda _: Response("Nothing here", 404))(request)
