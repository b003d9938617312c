"""Puts Dovecot in the place of the IMAP server that `make test` uses."""

import pytest

from tests.support.accounts.dovecot import Dovecot
from tests.support.accounts.servers import Servers


@pytest.fixture(scope="session")
def real_servers():
    with Servers(Dovecot) as servers:
        yield servers


@pytest.fixture
def servers(real_servers):
    real_servers.reset()
    return real_servers
