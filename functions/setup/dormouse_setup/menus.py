"""Sets and deletes the command menus: English, one for each translation, and those of people who chose a language."""

from collections.abc import Awaitable, Callable
from functools import partial

from telegram import Bot

from dormouse import clock, i18n
from dormouse.configuration import preferences
from dormouse.configuration.access import ACCESS, Access
from dormouse.log import logger
from dormouse.storage import config_table
from dormouse.telegram import chat_menu, menu
from dormouse_setup.request import SetupError
from dormouse_setup.telegram_calls import call_best_effort, call_with_retries

SETTING_SECONDS = 20
DELETING_SECONDS = 8

Call = Callable[[Bot], Awaitable[bool]]


async def register(token: str) -> None:
    """Sets every menu. Only the English one, which Telegram falls back on, can fail a deployment."""
    await call_with_retries(token, lambda bot: bot.set_my_commands(menu.in_language(i18n.ENGLISH)))
    calls: list[Call] = [
        partial(Bot.set_my_commands, commands=menu.in_language(code), language_code=code) for code in i18n.TRANSLATED
    ]
    calls += [partial(chat_menu.request, user_id=id_, tag=tag) for id_, tag in _chosen_languages().items()]
    await _call_within(SETTING_SECONDS, token, calls)


async def remove(token: str) -> None:
    await call_best_effort(token, lambda bot: bot.delete_my_commands())
    calls: list[Call] = [partial(Bot.delete_my_commands, language_code=code) for code in i18n.TRANSLATED]
    calls += [partial(chat_menu.request, user_id=id_, tag=None) for id_ in _chosen_languages()]
    await _call_within(DELETING_SECONDS, token, calls)


def _chosen_languages() -> dict[int, str]:
    """Returns the language of the owner and of each person allowed by name, as far as they have chosen one."""
    access = config_table.read(Access, ACCESS)
    ids = {id_: preferences.person_id(id_) for id_ in (access.owner_id, *access.allowed) if id_ and id_ > 0}
    documents = config_table.Snapshot(*ids.values())
    people = {id_: documents.read(preferences.PersonPreferences, document) for id_, document in ids.items()}
    # Not a temporary one, since nothing would set the menu back.
    return {id_: tag for id_, person in people.items() if (tag := person.reverted().language)}


async def _call_within(seconds: float, token: str, calls: list[Call]) -> None:
    """Makes the calls one at a time, and leaves out those that fail or for which no time is left."""
    give_up_at = clock.now() + seconds
    for done, call in enumerate(calls):
        if (left := give_up_at - clock.now()) <= 0:
            logger.warning("No time was left for some command menus", menus=len(calls) - done)
            return
        try:
            await call_with_retries(token, call, left)
        except SetupError as error:
            logger.warning("A command menu was left as it was", reason=str(error))
