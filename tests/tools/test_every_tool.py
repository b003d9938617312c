import pytest

from tests.support import inventory
from tests.support.every_tool import EveryToolCheck


@pytest.mark.timeout(600)
def test_every_tool_works_under_its_own_role(bot):
    def deliver(update, until):
        bot.settle()
        assert until is None or any(until in (text or "") for text in bot.texts()[-3:])

    EveryToolCheck(bot.model, bot.owner, deliver, bot.put_object, bot.site, bot.answer_of).run()
    assert inventory.unlisted_writes(bot) == [], "Add these to docs/retention.md."
