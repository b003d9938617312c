"""An upgrade deletes nothing that an earlier release stored, and a period that the owner sets covers it."""

import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from dormouse import clock
from dormouse_cli.main import main
from tests.compatibility.surface import RELEASES
from tests.support.retention import files, keep, places_of, prune


@pytest.fixture(params=RELEASES)
def upgraded(bot, request):
    """A stack with a release's data, a day after it was stored. Its reminders are left out, so that nothing is said."""
    source = Path(__file__).with_name(request.param)
    bot.skip(json.loads((source / "facts.json").read_bytes())["at"] - clock.now())
    done = CliRunner().invoke(main, ["restore", str(source / "backup.zip"), "--port", str(bot.stack.server.port)])
    assert done.exit_code == 0, done.output
    for item in bot.items("reminders"):
        key = {"box": {"S": item["box"]}, "id": {"N": str(item["id"])}}
        bot.stack.client("dynamodb").delete_item(TableName=bot.stack.template.name("RemindersTable"), Key=key)
    bot.configure("seeds", listed=[{"name": "self-reflection", "cron": "0 0 * * *", "text": "x", "enabled": False}])
    bot.configure("plugins")
    bot.configure("mcp")
    prune(bot, after_days=1)
    return bot


def stored(bot):
    items = [
        (kind, json.dumps(item)) for kind in ("journal", "messages", "memory", "library") for item in bot.items(kind)
    ]
    kept = {key: data for key, data in bot.objects().items() if key.startswith(("chats/", "workspaces/", "journal/"))}
    return {*items, *kept.items()}


def test_ten_years_on_everything_is_still_there(upgraded):
    before = stored(upgraded)
    for days in (100, 3650):
        prune(upgraded, after_days=days)
        upgraded.stack.expire()
    assert upgraded.invocations("pruning")
    assert all('"job:' in lost for _, lost in before - stored(upgraded)), "Only a job's steps always had a time."
    upgraded.chat("Who is my cat?", "Мисо.")
    assert "My cat is Мисо" in upgraded.model.requests[-1].text


def test_a_period_spares_it_until_it_is_that_old(upgraded):
    before = stored(upgraded)
    keep(upgraded, "history 30 days")
    prune(upgraded, after_days=20)
    assert before <= stored(upgraded)
    prune(upgraded, after_days=11)
    assert places_of(upgraded, "My cat is") == places_of(upgraded, "I row on Sundays") == []
    assert files(upgraded, "journal/") == []
    assert files(upgraded, "chats/")
    assert upgraded.chat("Hello", "Hello.") == ["Hello."]
