"""What the dashboard's API shows of people, lists, connections and skills, and what it keeps back."""

import json

from tests.support import household
from tests.support.accounts import tls
from tests.support.dashboard import signed_in
from tests.support.samples import allowed_group


def test_people_and_groups_have_their_names_and_no_two_are_alike(bot):
    sam, _ = household.joined(bot, 77, "Sam"), household.joined(bot, 78, "Family")
    group = allowed_group(bot)
    assert signed_in(bot)("GET people")["groups"] == [{"id": group, "name": "Family"}]
    bot.chat("/people private", by=sam)
    bot.chat("Hello", "Hi.", by=sam)
    bot.chat("@dormouse_local_bot hello", "Hi.", chat_id=group)
    bot.chat("Hello", "Hi.", by=bot.person(78, "Family"))
    api = signed_in(bot)
    served = api("GET people")
    assert [(each["name"], each["role"], each["is_private"]) for each in served["people"]] == [
        ("Ada", "owner", False),
        ("Sam", "member", True),
        ("Family", "member", False),
    ]
    assert 0 < served["people"][1]["caps"]["month"]["spent_usd"] < served["people"][1]["caps"]["month"]["cap_usd"]
    assert set(api("GET spending")["names"].values()) == {"Sam", "Family (78)", f"Family ({group})"}


def test_only_the_lists_of_the_owners_chat_are_shown(bot):
    sam = household.joined(bot, 77, "Sam")
    household.agree(bot, sam, bot.owner)
    bot.tool("list_add", list="Shopping", items=["milk"])
    household.call(bot, sam, "list_add", list="Shopping", items=["tea"])
    household.call(bot, sam, "list_add", list="Presents", items=["a hat"])
    household.call(bot, sam, "list_share", list="Shopping", to="Ada")
    api = signed_in(bot)
    assert (
        api.execute(json={"tool": "list_update", "args": {"list": "Shopping (Sam)", "tick": ["tea"]}})["status"] == "ok"
    )
    assert api("GET lists")["lists"] == [
        {"name": "Shopping", "shared_with": [], "items": [{"text": "milk", "is_done": False}]},
        {"name": "Shopping (Sam)", "shared_with": ["Sam"], "items": [{"text": "tea", "is_done": True}]},
    ]


def test_connections_show_no_secret_and_no_address_of_a_server(bot, mailbox):
    server = {
        "name": "notes",
        "type": "http",
        "url": "https://notes.example/hidden",
        "allowed_tools": [],
        "enabled": False,
    }
    bot.configure("plugins", mcps=[server | {"permission": "always_ask"}])
    shown = signed_in(bot)("GET connections")
    assert shown["accounts"] == [{"name": mailbox.address, "kind": "mail", "host": tls.HOST, "is_read_only": False}]
    assert [(each["name"], each["state"], each["asks"]) for each in shown["servers"]] == [
        ("notes", "off", "always ask")
    ]
    assert "hidden" not in json.dumps(shown)


def test_skills_and_settings(bot):
    bot.tool("skill_write", name="soup", content="---\nname: soup\ndescription: Makes soup.\n---\nBoil water.")
    bot.chat("/skills disable soup")
    bot.tool("settings_set", timezone="Tokyo", until="3 days")
    api = signed_in(bot)
    own, shipped, *_ = api("GET skills")["skills"]
    assert own == {"name": "soup", "description": "Makes soup.", "is_built_in": False, "is_on": False}
    assert "Boil water." in api("GET skills/soup")["text"]
    assert api(f"GET skills/{shipped['name']}")["version"] == 0
    api("GET skills/stew", 404)
    profile = api("GET profile")
    assert (profile["timezone"], list(profile["until"])) == ("Asia/Tokyo", ["timezone"])
    assert api("PUT memory/file", path=profile["path"], content="Likes soup.")["profile"]
