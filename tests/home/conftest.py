"""Fixtures for tests of `dormouse push` and `pull`."""

import pytest

from tests.support.home import CHECKOUT, Home


@pytest.fixture
def home(bot, tmp_path):
    (tmp_path / "home").mkdir()
    return Home(tmp_path / "home", bot.stack.url.rpartition(":")[2])


@pytest.fixture
def checkout(home):
    """A home folder that is laid out as hamroh's repository is."""
    return home.write(CHECKOUT)
