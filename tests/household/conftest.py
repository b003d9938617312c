"""A household of three: Ada, who owns the bot, Sam and Bo."""

import pytest

from tests.support.household import joined


@pytest.fixture
def sam(bot):
    return joined(bot, 77, "Sam")


@pytest.fixture
def bo(bot):
    return joined(bot, 78, "Bo")
