"""The local server reads a request's head the same way, whether its own reader takes it or the standard library."""

import json
import socket

import pytest

from dormouse_cli.local import request_head
from dormouse_cli.local.server import Server, json_response

HEADS = [
    b"GET /a?b=%20c HTTP/1.1\r\nHost: x\r\nX-Empty: \r\nX-Note: a: b \r\nConnection: keep-alive\r\n\r\n",
    b"POST /a HTTP/1.1\r\nHost: x\r\ncontent-length: 6\r\nX-A: 1\r\nX-A: 2\r\n\r\na\r\n\r\nb",
    b"POST /a HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 1\r\n\r\na",
    b"POST /a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
    b"GET //a HTTP/1.1\r\nHost: x\r\n\r\n",
    b"GET /a HTTP/1.0\r\nHost: x\r\n\r\n",
    b"GET /a HTTP/1.1\r\nConnection: Close\r\n\r\n",
    b"GET /a HTTP/1.1\r\nX-A:  spaced\r\nX-B: folded\r\n on\r\nX-C: \xe9\r\n\r\n",
    b"GET /a HTTP/1.1\r\nX-Long: " + b"x" * 20_000 + b"\r\n\r\n",
    b"GET /a HTTP/1.1\r\n" + b"X-A: 1\r\n" * 101 + b"\r\n",
    b"BREW /a HTTP/1.1\r\nHost: x\r\n\r\n",
]


def echo(request):
    return json_response([request.method, request.full_path, list(request.headers), request.get_data(as_text=True)])


def answers(server, head):
    """Returns the answers to a request that is sent twice on one connection, without their dates."""
    with socket.create_connection(("127.0.0.1", server.port), timeout=10) as connection:
        connection.sendall(head * 2)
        connection.shutdown(socket.SHUT_WR)
        return [line for line in connection.makefile("rb") if not line.startswith(b"Date:")]


@pytest.fixture(scope="module")
def server():
    server = Server(echo)
    yield server
    server.close()


@pytest.mark.parametrize("head", HEADS, ids=range(len(HEADS)))
def test_a_request_is_answered_as_with_the_standard_librarys_reader(server, monkeypatch, head):
    ours = answers(server, head)
    monkeypatch.setattr(request_head, "read", lambda line, stream: None)
    assert ours == answers(server, head)
    assert ours[0].startswith(b"HTTP/1.1 ")


def test_an_ordinary_request_needs_no_email_parser(server, monkeypatch):
    monkeypatch.setattr("http.client.parse_headers", None)
    assert json.loads(answers(server, HEADS[1])[-1])[-1] == "a\r\n\r\nb"
