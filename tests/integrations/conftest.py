"""Fixtures for tests of channels, hooks, nodes and the gateway tool."""

import pytest

from tests.support.home import Home


@pytest.fixture
def home(bot, tmp_path):
    (tmp_path / "home").mkdir()
    return Home(tmp_path / "home", bot.stack.url.rpartition(":")[2])
