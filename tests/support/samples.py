"""Sample pictures, groups and members for tests."""

from io import BytesIO

from PIL import Image

from dormouse_cli.local.telegram import groups
from dormouse_cli.local.telegram.state import BOT

GROUP = -1005
MENTION = f"@{BOT['username']}"


def picture(width=60, height=40, kind="PNG"):
    Image.linear_gradient("L").resize((width, height)).save(saved := BytesIO(), kind)
    return saved.getvalue()


def allowed_group(bot, chat_id=GROUP, kind="supergroup"):
    """Returns the id of a new group. The owner creates it, adds the bot, and presses Allow."""
    groups.create(bot.owner, chat_id, "Family", kind, is_forum=kind == "supergroup")
    bot.after(lambda: groups.set_membership(bot.owner, chat_id, is_member=True))
    bot.press("Allow")
    return chat_id


def member(bot, user_id=77, name="Bo"):
    """Returns a person whom the owner has allowed."""
    bot.chat(f"/allow user {user_id}")
    return bot.person(user_id, name)


def cat_url(bot):
    """Returns the URL of a picture on the test's site."""
    return bot.site.at("/cat.png", picture(), "image/png")
