"""Fixtures for tests of the commands that deploy and look after a stack."""

import pytest
from click.testing import CliRunner

from dormouse_cli.main import main


@pytest.fixture
def cli(bot):
    """Runs a command on the test's stack, and returns all that it printed."""

    def run(*arguments, status=0, typed=None):
        given = [*map(str, arguments), "--port", str(bot.stack.server.port)]
        done = CliRunner().invoke(main, given, input=typed, catch_exceptions=False)
        print(done.output)
        assert done.exit_code == status, done.output
        return done.output.strip()

    return run
