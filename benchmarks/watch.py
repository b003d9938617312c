"""Measures two days of an hourly watch on a page that does not change, as a plain task and with a check."""

import sys
from typing import Any

from dormouse.money.budget import ALL
from dormouse.money.prices import dollars
from tests.support.harness import Harness
from tests.support.model import use

HOURS = 48
PAGE = "<title>Lamps</title>" + "".join(f"<p>Lamp {number} costs {number + 20} euros.</p>" for number in range(150))


def measure(bot: Harness, *, has_check: bool) -> int:
    """Prints what the watch used, and returns its model calls. Without a check, the model fetches and stays silent."""
    bot.reset()
    bot.skip_to_morning()
    url = bot.site.at("/lamps", PAGE)

    def model(request: Any) -> Any:
        return use("stay_silent", reason="No change.") if request.results else use("web_fetch", url=url)

    bot.model.otherwise = model
    check = {"check": {"tool": "web_fetch", "arguments": {"url": url}}} if has_check else {}
    bot.tool("reminder_set", text=f"Tell me when {url} changes.", mode="task", cron_expr="0 * * * *", **check)
    for _ in range(HOURS):
        bot.wait(3600)
    assert not bot.problems(), bot.problems()
    assert len(bot.site.requests) == HOURS + has_check
    spent = sum(item["month"] for item in bot.items("spending") if item["key"] == f"pot:{ALL}")
    journal = sum(len(item.get("body") or bot.objects()[item["file"]]) for item in bot.items("journal"))
    print(
        f"{'with' if has_check else 'without'} a check: {len(bot.model.requests)} model calls, {dollars(spent)}, "
        f"{journal // 1000:,} kB of journal, {len(bot.aws_calls):,} AWS requests",
        flush=True,
    )
    return len(bot.model.requests)


def main() -> bool:
    bot = Harness()
    bot.reset()
    with bot.stack:
        measure(bot, has_check=False)
        return measure(bot, has_check=True) == 0


if __name__ == "__main__":
    sys.exit(not main() and "A watch with a check called the model, although nothing changed.")
