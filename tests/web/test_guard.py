import asyncio
import base64
import gzip
import itertools
import socket
import socketserver
import ssl
import threading
import time
import tracemalloc
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from werkzeug import Response

from dormouse.network import addresses, client
from dormouse.network.guard import Guard
from dormouse.network.rules import NetworkRules, Proxy, WebSettings
from dormouse.tools.wire import ToolError
from tests.web.conftest import PUBLIC


def get(url, guard=None, **limits):
    return asyncio.run(client.send(guard or Guard(), client.Request(url), **limits))


def failure(url, guard=None, **limits):
    with pytest.raises(ToolError) as caught:
        get(url, guard, **limits)
    return str(caught.value)


def test_which_addresses_are_public():
    private = """0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.9.9.9 169.254.0.1 172.16.0.1 192.0.0.9 192.168.1.1
    198.18.0.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:a00:1 fc00::1
    fe80::1%eth0 fec0::1 ff0e::1 64:ff9b::a00:1 64:ff9b:1::1 2002:7f00:1:: 2001::1 2001:db8::1 ::ffff:0:7f00:1"""
    assert [each for each in private.split() if addresses.is_public(each)] == []
    assert all(
        map(addresses.is_public, [PUBLIC, "172.32.0.1", "2606:2800::1", f"::ffff:{PUBLIC}", f"64:ff9b::{PUBLIC}"])
    )


@pytest.mark.parametrize("host", ["127.0.0.1", "127.1", "2130706433", "0x7f000001", "[::ffff:7f00:1]", "localhost"])
def test_the_address_counts_however_it_is_spelt(site, host):
    """With the system's resolver, which reads all of these without asking anyone."""
    assert "not on the public internet" in failure(f"http://{host}:{site.port}/")
    assert not site.requests


@pytest.mark.parametrize(
    "url",
    ["file:///notes.txt", "ftp://a.example/", "http://a.example@b.example/", "http://a.example\\@b.example", "http://"],
)
def test_only_plain_http_is_followed(internet, site, url):
    assert "Refused" in failure(url)
    site.redirect("/", url)
    failure("http://start.example/")
    assert "b.example" not in internet.asked
    assert site.paths.count("/") == len(internet.dialled) or url == "http://"


def test_the_address_that_was_checked_is_the_one_connected_to(internet, site):
    answers = iter([["127.0.0.1", PUBLIC], ["127.0.0.1"]])
    internet.names["turncoat.example"] = lambda: next(answers)
    site.at("/", "Hello")
    assert get("http://turncoat.example/").body == b"Hello"
    assert "not on the public internet" in failure("http://turncoat.example/")
    assert internet.dialled == [(PUBLIC, 80)]
    assert site.requests[0].host == "turncoat.example"


def test_every_redirect_is_judged(internet, site):
    internet.names["inside.example"] = ["127.0.0.1"]
    guard = Guard(NetworkRules(web=WebSettings(blocked_domains=("bad.example",))), denied=("a.example/admin/*",))
    for to, words in {
        "http://inside.example/x": "not on the public internet",
        "http://WWW.Bad.example./x": "has blocked www.bad.example",
        "/docs/../admin/users": "a rule of the owner's denies",
        "/": "more than 10 times",
    }.items():
        site.redirect("/", to)
        assert words in failure("http://a.example/", guard)
    assert set(site.paths) == {"/"}
    assert "www.bad.example" not in internet.asked


def test_lists_of_domains_and_private_hosts(internet, site):
    site.at("/", "Hello")
    only = Guard(
        NetworkRules(web=WebSettings(allowed_domains=("good.example",), blocked_domains=("ads.good.example",)))
    )
    assert get("http://docs.good.example/", only).status == 200
    assert "not among" in failure("http://notgood.example/", only)
    assert "has blocked" in failure("http://ads.good.example/", only)
    internet.names["nas"] = ["127.0.0.1"]
    assert get("http://NAS/", Guard(private=["nas:80"])).status == 200
    assert "not on the public internet" in failure("http://nas:81/", Guard(private=["nas:80"]))
    assert "There is no host nowhere" in failure("http://nowhere/")


def test_endless_slow_and_swollen_answers_are_cut_off(internet, site):
    def drip():
        while True:
            time.sleep(0.02)
            yield b"x"

    site.at("/endless", lambda _: Response(itertools.repeat(b"x" * 65536)))
    site.at("/slow", lambda _: Response(drip()))
    site.at("/twice", gzip.compress(gzip.compress(bytes(2**20)) * 300), **{"Content-Encoding": "gzip, gzip"})
    site.at("/damaged", "not gzip", **{"Content-Encoding": "gzip"})
    assert get("http://a.example/endless", max_bytes=2**20).is_cut
    assert "did not finish answering within 0.3 s" in failure("http://a.example/slow", seconds=0.3)
    assert "damaged" in failure("http://a.example/damaged")
    tracemalloc.start()
    reply = get("http://a.example/twice", max_bytes=2**20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(reply.body), reply.is_cut, peak < 20 * 2**20) == (2**20, True, True)


def test_a_certificate_must_be_for_the_name(internet, site, tmp_path, monkeypatch):
    key, name, now = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=a"), datetime.now(UTC)
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    certificate = certificate.add_extension(x509.SubjectAlternativeName([x509.DNSName("a.example")]), False)
    pem = serialization.Encoding.PEM
    (file := tmp_path / "site.pem").write_bytes(
        certificate.sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    serving.load_cert_chain(file)
    site.server.socket = serving.wrap_socket(site.server.socket, server_side=True)
    internet.ports[443] = site.port
    site.at("/", "Hello")
    assert "CERTIFICATE_VERIFY_FAILED" in failure("https://a.example/")
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trusting.load_verify_locations(file)
    monkeypatch.setattr(client, "_tls", lambda: trusting)
    assert get("https://a.example/").body == b"Hello"
    assert "not valid for 'b.example'" in failure("https://b.example/")


def test_a_proxy_is_given_the_checked_address_and_the_password(internet, site):
    heads = []

    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            heads.append(head := self.request.recv(4096))
            if base64.b64encode(b"ada:open sesame") not in head:
                return self.request.sendall(b"HTTP/1.1 407 Who?\r\n\r\n")
            self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            with socket.create_connection(("127.0.0.1", site.port)) as onward:
                onward.sendall(self.request.recv(4096))
                onward.shutdown(socket.SHUT_WR)
                return self.request.sendall(onward.makefile("rb").read())

    with socketserver.TCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.01,)).start()
        try:
            internet.ports = {3128: proxy.server_address[1]}
            internet.names["inside.example"] = ["127.0.0.1"]
            web = WebSettings(proxy=Proxy(host="proxy", port=3128, user="ada"))
            site.at("/", "Hello")
            assert get("http://a.example/", Guard(NetworkRules(web=web, proxy_password="open sesame"))).body == b"Hello"
            assert "proxy answered 407" in failure("http://a.example/", Guard(NetworkRules(web=web)))
            assert "not on the public internet" in failure("http://inside.example/", Guard(NetworkRules(web=web)))
        finally:
            proxy.shutdown()
    assert [head.split(b"\r")[0] for head in heads] == [f"CONNECT {PUBLIC}:80 HTTP/1.1".encode()] * 2
