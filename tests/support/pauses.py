"""Lets a pause in a chat go by."""

from dormouse import clock

SWEEP_SECONDS = 300


def cache_checks(bot):
    """Returns the times for which the agent has asked the sweep to wake it."""
    found = bot.stack.client("dynamodb").query(
        TableName=bot._table("inbox"),
        KeyConditionExpression="lane = :lane",
        ExpressionAttributeValues={":lane": {"S": "cache-checks"}},
    )
    return [int(item["due"]["N"]) for item in found["Items"] if "due" in item]


def pause(bot, seconds):
    """Moves the clock, and returns the texts that the bot sent meanwhile.

    Of the sweeps in that time it runs those that have a cache to look after. The others would only take long.
    """
    end, sent = clock.now() + seconds, []
    while dues := cache_checks(bot):
        if (sweep_at := (max(min(dues), clock.now()) // SWEEP_SECONDS + 1) * SWEEP_SECONDS) >= end:
            break
        bot.skip(sweep_at - clock.now())
        sent += bot.after(bot.sweep)
    bot.skip(max(end - clock.now(), 0))
    return sent


def learn_rhythm(bot, **how):
    """Plays a day with messages at 9, 12 and 15 o'clock UTC, and the next day's first, so that 12 is expected."""
    bot.skip_to_morning()
    for hours in (3, 3, 18):
        bot.chat("Hello", "Hi.", **how)
        pause(bot, hours * 3600)
    assert not bot.model.renewals
    bot.chat("Good morning", "Morning.", **how)
