"""A name server and web sites on loopback, which take the place of the internet for look-ups in this process."""

import socket
import threading
from contextlib import suppress

import dns.asyncresolver
import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset
from werkzeug import Request, Response
from werkzeug.serving import make_server

from dormouse.network import client, guard
from tests.support.accounts import tls

PUBLIC = "93.184.216.34"
"""What the guard is told. Every connection goes to loopback all the same."""
SITES = ("lovelace.test", "*.lovelace.test", "*.host.test", "xn--bcher-kva.test", "autoconfig.thunderbird.net")
"""The names on the web server's certificate."""


class Internet:
    """Answers with `records` and `pages`, and notes each question in `asked`."""

    def __init__(self):
        self.reset()
        self._udp = socket.socket(type=socket.SOCK_DGRAM)
        self._udp.bind((tls.HOST, 0))
        context = tls.server_context(tls.AUTHORITY.issue_cert(*SITES))
        self._web = make_server(tls.HOST, 0, Request.application(self._serve_page), threaded=True, ssl_context=context)
        for serve in (self._serve_names, self._web.serve_forever):
            threading.Thread(target=serve, daemon=True).start()

    def reset(self):
        self.records, self.pages, self.asked, self.addresses, self.dialled = {}, {}, [], {}, []

    def close(self):
        self._udp.close()
        self._web.shutdown()

    def install(self, monkeypatch):
        resolver, dial = dns.asyncresolver.Resolver(configure=False), guard.dial
        resolver.port, resolver.nameservers = self._udp.getsockname()[1], [tls.HOST]

        async def resolve(host):
            self.asked.append(host)
            return [self.addresses.get(host, PUBLIC)]

        async def dial_loopback(address, port):
            self.dialled.append((address, port))
            return await dial(tls.HOST, self._web.port)

        monkeypatch.setattr(dns.asyncresolver, "default_resolver", resolver)
        monkeypatch.setattr(guard, "resolve", resolve)
        monkeypatch.setattr(guard, "dial", dial_loopback)
        monkeypatch.setattr(client, "_tls", tls.client_context)

    def record(self, name, kind, *values):
        self.records[f"{name}.", kind] = values

    def page(self, url, body="", status=200, **headers):
        self.pages[url] = body if callable(body) else lambda _: Response(body, status, headers)

    def _serve_page(self, request):
        self.asked.append(request.url)
        return self.pages.get(f"https://{request.host}{request.path}", lambda _: Response("No", 404))(request)

    def _serve_names(self):
        with suppress(OSError):
            while True:
                data, sender = self._udp.recvfrom(4096)
                answer = dns.message.make_response(dns.message.from_wire(data))
                name, kind = answer.question[0].name.to_text(), dns.rdatatype.to_text(answer.question[0].rdtype)
                self.asked.append(f"{kind} {name}")
                if values := self.records.get((name, kind)):
                    answer.answer.append(dns.rrset.from_text(name, 60, "IN", kind, *values))
                else:
                    answer.set_rcode(dns.rcode.NXDOMAIN)
                self._udp.sendto(answer.to_wire(), sender)
