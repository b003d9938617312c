"""Sets the command menu of one private chat, for a person who has chosen another language than their app's."""

from collections.abc import Awaitable

from telegram import Bot, BotCommandScopeChat

from dormouse.log import logger
from dormouse.telegram import bot, menu
from dormouse.telegram.errors import RefusedError, UnavailableError


async def set_language(user_id: int, tag: str | None) -> bool:
    """Shows a person the menu in this language, or with None in their app's. Returns whether Telegram did it."""
    try:
        return await bot.call(lambda api: request(api, user_id, tag), patience=2)
    except (RefusedError, UnavailableError) as error:
        logger.warning("A chat's menu was not set", reason=str(error))
        return False


def request(api: Bot, user_id: int, tag: str | None) -> Awaitable[bool]:
    """Returns the Bot API call that sets a private chat's own menu, or with None deletes it."""
    scope = BotCommandScopeChat(user_id)
    return api.set_my_commands(menu.in_language(tag), scope) if tag else api.delete_my_commands(scope)
