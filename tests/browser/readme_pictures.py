"""Takes the README's pictures of a bot in everyday use: `python -m tests.browser.readme_pictures`.

The model's words are scripted, and the earlier days' spending is made up.
"""

import random
from datetime import timedelta
from pathlib import Path

from playwright.sync_api import expect

from dormouse import clock
from dormouse.money import ledger
from dormouse.money.budget import today
from tests.support.browser import open_page
from tests.support.dashboard import link
from tests.support.harness import Harness
from tests.support.model import Thought, say, use

PICTURES = Path(__file__).parents[2] / "docs/pictures"
ZONE = "Europe/Berlin"
TRIP = "---\ndescription: Lisbon in May, with Sam and Bo\n---\nThe flat is 840 €, and the flights 186 € each.\n"
SHARES = "| | Each | All three |\n|-|-:|-:|\n| Flat | 280 € | 840 € |\n| Flights | 186 € | 558 € |\n\n"


def hold_sample_conversation(bot):
    """Leaves the bot with two tasks, a reminder, two notes and a request that waits for approval."""
    bot.tool("reminder_set", text="Tell me if rain is due", mode="task", cron_expr="30 6 * * *")
    bot.tool("reminder_set", text="Watch the fares to Lisbon", mode="task", cron_expr="0 12 * * *")
    bot.tool("memory_write", path="notes/cat.md", content="Miso is grey, and was born in 2022.")
    bot.chat(
        "Lisbon is on! The flat is 840 €, flights 186 € each. What do the three of us pay?",
        say(
            Thought("Work it out, and keep the figures."),
            use("calculate", expression="840 / 3 + 186"),
            use("memory_write", path="notes/lisbon.md", content=TRIP),
        ),
        f"{SHARES}That is **466 €** each. I have noted the trip.",
    )
    bot.chat(
        "Remind me to chase Sam, Fridays at 9",
        use("reminder_set", text="Ask Sam for the 466 €", cron_expr="0 9 * * 5"),
        use("stay_silent"),
    )
    bot.chat("Forget the note on the cat", use("memory_forget", path="notes/cat.md"))


def add_earlier_spending(bot):
    """Stores made-up spending for each day of the month so far."""
    rng, day = random.Random(4), today(ZONE)
    [all_spending] = [item for item in bot.items("spending") if item["key"] == "pot:all"]
    usual = {"chat:1001:0": {"answers": 520_000, "compaction": 60_000, "web_search": 70_000}}
    usual |= {"chat:-1002:0": {"answers": 190_000, "tts": 25_000}, "task:1": {"answers": 60_000}}
    usual |= {"task:2": {"answers": 90_000, "web_search": 40_000}}
    payers = dict.fromkeys(usual, "1001 claude-sonnet-5-6")
    payers |= {"chat:-1002:0": "77 claude-sonnet-5-6", "task:1": "1001 claude-haiku-4-5"}
    bot.configure("contact:-1002", name="Family")
    bot.configure("contact:77", name="Sam")
    for number in range(1, day.day + 1):
        day_factor = rng.uniform(0.45, 1.7)
        for account, purposes in usual.items():
            costs = {
                ledger.PURPOSE + name: round(n * day_factor * rng.uniform(0.7, 1.3)) for name, n in purposes.items()
            }
            total = sum(costs.values())
            tokens = {"input": total // 90, "output": total // 50, "cache_read": total // 2, "cache_write": total // 4}
            bot.put_item(
                "spending",
                {
                    "period": all_spending["period"],
                    "key": f"use:{number:02}:{account} {payers[account]}",
                    **costs,
                    **tokens,
                },
            )
            all_spending["month"] += total
    bot.put_item("spending", all_spending)


def take_pictures(bot):
    common = {"timezone_id": ZONE, "locale": "en-GB", "device_scale_factor": 1.5}
    with open_page(bot.stack.url, viewport={"width": 520, "height": 930}, **common) as page:
        expect(page.get_by_role("button", name="Approve")).to_be_in_viewport()
        page.screenshot(path=PICTURES / "chat.png")
    with open_page(link(bot), viewport={"width": 1100, "height": 880}, **common) as page:
        page.get_by_role("button", name="Sign in").click()
        expect(page.locator("nav b")).to_have_text("1")
        page.screenshot(path=PICTURES / "dashboard.png")


def main():
    bot = Harness()
    bot.reset()
    with bot.stack:
        now = clock.utc_now()
        bot.skip((now.replace(day=25) - now + timedelta(days=30 if now.day > 25 else 0)).total_seconds())
        hold_sample_conversation(bot)
        add_earlier_spending(bot)
        take_pictures(bot)


if __name__ == "__main__":
    main()
