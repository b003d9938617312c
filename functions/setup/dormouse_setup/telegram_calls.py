"""Makes Bot API calls during a deployment, with retries, and with errors that a person can act on."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from telegram import Bot
from telegram import error as errors

from dormouse import clock
from dormouse.log import logger
from dormouse.telegram import bot
from dormouse_setup.request import SetupError

T = TypeVar("T")

RETRY_SECONDS = 40
BAD_TOKEN = (
    "Telegram does not accept the bot token. Copy it again from @BotFather (/mybots, API Token): "
    "it looks like 123456789:AAE..."
)


async def call_with_retries(token: str, request: Callable[[Bot], Awaitable[T]], seconds: float = RETRY_SECONDS) -> T:
    """Makes a call, retries it for up to `seconds`, and raises `SetupError` if it still fails."""
    give_up_at, pause = clock.now() + seconds, 1
    while True:
        try:
            return await request(bot.with_token(token))
        except errors.InvalidToken:
            raise SetupError(BAD_TOKEN) from None
        except errors.TelegramError as error:
            # A new API's name can take a while to resolve at Telegram's end.
            is_final = isinstance(error, errors.BadRequest) and "resolve" not in error.message.lower()
            if is_final or clock.now() + pause > give_up_at:
                raise SetupError(f"A request to Telegram failed: {error.message}") from None
        await clock.sleep(pause)
        pause = min(pause * 2, 8)


async def call_best_effort(token: str | None, request: Callable[[Bot], Awaitable[T]]) -> T | None:
    """Makes a call that undoes something, and returns None if it fails.

    A revoked token or an outage must not keep a stack from being deleted.
    """
    try:
        return await call_with_retries(token, request, seconds=4) if token else None
    except SetupError as error:
        logger.warning("Left something as it was at Telegram", reason=str(error))
        return None
