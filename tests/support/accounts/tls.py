"""A certificate authority of the tests' own, and its certificate for 127.0.0.1."""

import socket
import ssl
from functools import cache

import trustme

HOST = "127.0.0.1"
PASSWORD = "qhvx-tmzk-wpdr-ngly"
"""Every user's, on every server."""

AUTHORITY = trustme.CA()
CERTIFICATE = AUTHORITY.issue_cert(HOST, "localhost")
CA_PEM = AUTHORITY.cert_pem.bytes().decode()


def server_context(certificate=CERTIFICATE):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificate.configure_cert(context)
    return context


@cache
def client_context():
    return ssl.create_default_context(cadata=CA_PEM)


def free_port():
    """Returns a port of 127.0.0.1 on which nothing listens."""
    with socket.create_server((HOST, 0)) as probe:
        return probe.getsockname()[1]
