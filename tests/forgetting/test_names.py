"""Names go with /forget, and with the deletion of a chat."""

from tests.forgetting.test_forgetting import forget, next_request
from tests.support.leftovers import places_with
from tests.support.model import say, use
from tests.support.samples import MENTION, allowed_group, member


def in_config(bot, text):
    return [item["id"] for item in bot.items("config") if text in item.get("body", "")]


def test_a_chosen_name_goes_from_everywhere(bot):
    bot.chat("Call me Zürbel", use("settings_set", name="Zürbel"), "Done.")
    bot.chat("Remind me", use("reminder_set", text="Tea", in_seconds=9000), say())
    bot.chat("Be formal today", use("settings_set", name="Dr Zürbel", until="2 hours"), "Done.")
    assert "Names" in forget(bot, "Zürbel")
    assert places_with(bot, "rbel") == []
    bot.skip(7300)
    request = next_request(bot)
    assert ("rbel" in request, 'from=\\"Ada\\"' in request) == (False, True)


def test_only_the_owner_reaches_a_groups_title(bot):
    place = {"chat_id": allowed_group(bot)}
    bot.chat(f"{MENTION} Family first", "Yes.", by=(bo := bot.person(77, "Bo")), **place)
    forget(bot, "Family", by=bo, **place)
    assert f"contact:{place['chat_id']}" in in_config(bot, "Family")
    forget(bot, "Family", **place)
    assert f"contact:{place['chat_id']}" not in in_config(bot, "Family")


def test_deleting_a_chat_drops_its_name(bot):
    bot.chat("Hi", "Hello.", by=member(bot))
    assert in_config(bot, '"Bo"') == ["contact:77"]
    bot.chat("/retention delete 77")
    bot.press("Yes, delete")
    assert in_config(bot, '"Bo"') == []
