"""What the tests of retention share."""

import json

DAY = 86_400
TABLES = ("config", "inbox", "journal", "messages", "memory", "approvals", "reminders", "agents")


def keep(bot, setting):
    """Sets a shorter period as the owner does, and returns what they were shown first."""
    [shown] = bot.chat(f"/retention {setting}")
    bot.press("Yes, delete")
    return shown


def progress(bot):
    return next(json.loads(item["body"]) for item in bot.items("config") if item["id"] == "pruning")


def prune(bot, after_days=0):
    """Lets days pass, then sweeps until a pass is over. Returns the number of sweeps."""
    bot.skip(after_days * DAY)
    for sweeps in range(1, 50):
        bot.after(bot.sweep)
        if not progress(bot)["part"]:
            return sweeps
    raise AssertionError("The pass does not end.")


def places_of(bot, words):
    """Returns the tables and the bucket's keys that hold these words."""
    tables = [kind for kind in TABLES if words in json.dumps(bot.items(kind), ensure_ascii=False)]
    return tables + [key for key, data in bot.objects().items() if words.encode() in data]


def files(bot, prefix):
    return sorted(key.removeprefix(prefix) for key in bot.objects() if key.startswith(prefix))
