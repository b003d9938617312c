"""Fixtures for every test, and an environment with dummy keys and a dead endpoint in place of the user's."""

import os

import pytest

for name in list(os.environ):
    if name.startswith(("AWS_", "ANTHROPIC_", "TELEGRAM_", "DORMOUSE_")):
        del os.environ[name]
os.environ |= {
    "AWS_ACCESS_KEY_ID": "testing",
    "AWS_SECRET_ACCESS_KEY": "testing",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_ENDPOINT_URL": "http://127.0.0.1:9",
    "AWS_EC2_METADATA_DISABLED": "true",
    "SAM_CLI_TELEMETRY": "0",
}

from hypothesis import settings  # noqa: E402

pytest_plugins = ["tests.support.grants"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def harness():
    """The one local stack that a run's tests share. Tests take `bot`, which resets it."""
    from tests.support.harness import Harness

    harness = Harness()
    harness.reset()
    with harness.stack:
        yield harness


@pytest.fixture
def bot(harness):
    """A running stack with nothing stored. A denied AWS call, a rejected model request or a logged error fails."""
    yield harness
    try:
        harness.model.open_gates()
        harness.settle()
        problems = harness.problems()
        print(*harness.logs, sep="\n")
    finally:
        harness.reset()
    assert not problems


@pytest.fixture(scope="session")
def python_servers():
    """Mail and calendar servers that need only Python."""
    from tests.support.accounts.python_imap import PythonImap
    from tests.support.accounts.servers import Servers

    with Servers(PythonImap) as servers:
        yield servers


@pytest.fixture
def servers(python_servers):
    """The mail and calendar servers. In tests/mail_servers, the IMAP server is Dovecot."""
    python_servers.reset()
    return python_servers


@pytest.fixture
def mailbox(bot, servers):
    """An empty mailbox that the owner has connected."""
    return servers.new_mailbox().connect(bot)


@pytest.fixture
def calendar(bot, servers):
    """An empty calendar that the owner has connected."""
    return servers.new_calendar().connect(bot)
