"""Events and waiting, for the tests of reminders before meetings."""

from datetime import UTC, datetime

from dormouse import clock
from tests.support.accounts.servers import event


def next_hour(bot):
    """Moves the clock to 09:05 UTC, and returns 10:02, which is on no five-minute mark."""
    bot.skip_to_morning()
    return int(clock.now()) // 3600 * 3600 + 3720


def stamp(at):
    return f"{datetime.fromtimestamp(at, UTC):%Y%m%dT%H%M%SZ}"


def meeting(title, start, *lines, uid=None):
    return event(
        f"SUMMARY:{title}", f"DTSTART:{stamp(start)}", f"DTEND:{stamp(start + 1800)}", *lines, uid=uid or title
    )


def until(bot, at):
    """Lets the time pass to `at`, and returns what the bot sent."""
    return bot.wait(at - clock.now())


def titles(texts):
    return [line.removeprefix("⏰ ") for text in texts for line in text.splitlines() if line.startswith("⏰")]


def remind(bot, minutes=15, **arguments):
    """Sets a reminder before meetings, and returns what the bot sent at once."""
    results = []
    said = bot.after(lambda: results.append(bot.tool("calendar_remind", minutes=minutes, **arguments)))
    assert not results[0].is_error, results[0].text
    return said
