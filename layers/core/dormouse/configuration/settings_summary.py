"""Describes a person's settings and those of their chat, for the model."""

from dormouse.configuration import owner, preferences
from dormouse.configuration.preferences import BotPreferences, ChatPreferences, PersonPreferences
from dormouse.formats import language_names, time_zones
from dormouse.formats.local_time import local_time
from dormouse.i18n import LANGUAGES
from dormouse.identity import Caller
from dormouse.llm import choices
from dormouse.storage import config_table

PERSON_FIELDS = {
    "timezone": "timezone",
    "quiet_hours": "quiet",
    "language": "language",
    "name": "name",
    "answer_length": "answer_length",
}
"""The stored field of each of a person's settings, by the name that the tools have for it."""
CHAT_FIELDS = {"model": "chosen_model", "effort": "effort", "verbosity": "verbose", "rich_messages": "rich_messages"}
PROGRESS = ("only typing", "tools and a little reasoning", "tools' inputs too")


def lines(caller: Caller, chat_id: int) -> dict[str, str]:
    """Returns a line on each setting, by its name. For a temporary one it also says when it ends, and what follows."""
    caller = owner.refreshed(caller)
    person = config_table.read(PersonPreferences, preferences.person_id(caller.user_id))
    bot, chat = preferences.of_chat(chat_id)
    now = _of_person(caller, person) | _of_chat(bot, chat)
    later = _of_person(caller, person.reverted()) | _of_chat(bot, chat.reverted())
    ends = {name: person.reverts.get(field) for name, field in PERSON_FIELDS.items()}
    ends |= {name: chat.reverts.get(field) for name, field in CHAT_FIELDS.items()}
    return {
        name: f"{name}: {now[name]}"
        + (f", until {local_time(end[0], caller.timezone)}; then by itself {later[name]}" if end else "")
        for name, end in ends.items()
    }


def clock_times(minutes: tuple[int, int]) -> tuple[str, ...]:
    """Returns the start and end of quiet hours, such as `22:00`."""
    return tuple(f"{each // 60:02}:{each % 60:02}" for each in minutes)


def _of_person(caller: Caller, person: PersonPreferences) -> dict[str, str]:
    return {
        "timezone": time_zones.describe(owner.with_zone(caller, person)),
        "quiet_hours": "-".join(clock_times(person.quiet)) if person.quiet else "off",
        "language": _language(person.language),
        "name": person.name or "as in Telegram",
        "answer_length": person.answer_length or "normal",
    }


def _language(tag: str | None) -> str:
    if tag is None:
        return "auto (answers in the language that they write in; buttons and notices in their Telegram app's)"
    name = language_names.english_name(tag)
    if tag.partition("-")[0] in LANGUAGES:
        return name
    return f"{name} (for your answers; buttons and notices have no such translation, and are in English)"


def _of_chat(bot: BotPreferences, chat: ChatPreferences) -> dict[str, str]:
    model, effort = chat.model(bot), chat.effort or choices.USUAL_EFFORT
    rich = "on" if chat.rich_messages else "off"
    return {
        "model": model,
        "effort": effort if choices.takes_effort(model) else f"{effort} (this model takes no effort setting)",
        "verbosity": f"{chat.verbose} (progress shows {PROGRESS[chat.verbose]})",
        "rich_messages": rich if bot.rich_messages else "off in every chat, until the owner sends /rich all on",
    }
