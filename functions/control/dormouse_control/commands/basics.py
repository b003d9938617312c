"""Greetings, and each person's and chat's preferences."""

import re

from dormouse import clock
from dormouse.configuration import preferences
from dormouse.configuration.preferences import BotPreferences, ChatPreferences, PersonPreferences
from dormouse.formats.time_zones import UnknownZoneError, find_zone
from dormouse.money.prices import PRICES, Prices
from dormouse.reminders import changes
from dormouse.runtime import env_vars
from dormouse.storage import config_table
from dormouse.telegram.menu import FOR_EVERYONE, FOR_OWNER
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

HELLO = "I'm Dormouse, your assistant. Write or speak to me as you would to a person, or send a photo or a file."
ASK_ZONE = "Which time zone are you in? Send /timezone and a big city near you, such as: /timezone Berlin"
MODELS = {"Haiku": "claude-haiku-5-5", "Sonnet": "claude-sonnet-5-6", "Opus": "claude-opus-5-6"}
PLAIN = "Tables and formulas come as plain text."
LEVELS = {"0": "only that I am typing", "1": "my tools and a little of my reasoning", "2": "my tools' inputs too"}


def start(order: CommandRequest) -> str:
    return f"{HELLO} /help lists my commands."


def help(order: CommandRequest) -> str:
    groups = [FOR_EVERYONE, FOR_OWNER] if order.is_owners else [FOR_EVERYONE]
    return "\n\n".join([HELLO, *("\n".join(f"/{name} – {text}" for name, text in group.items()) for group in groups)])


def new(order: CommandRequest) -> str:
    """The agent gets this command too, and does the work."""
    return "Fresh start. I have set our conversation aside; what is in my memory stays."


def model(order: CommandRequest) -> CommandReply | str:
    if not order.argument:
        choices = {name: f"/model {id_}" for name, id_ in MODELS.items() if order.is_owners}
        return CommandReply(
            f"I answer with {config_table.read(BotPreferences, preferences.GENERAL).model}.", (choices,)
        )
    order.require_owner()
    chosen = MODELS.get(order.argument.title(), order.argument)
    if not re.fullmatch(preferences.MODEL_ID, chosen, re.ASCII):
        raise UsageError(f"Give a model's id, such as /model {env_vars.MODEL()}, or /model default.")
    update = {"chosen_model": None if chosen.lower() == "default" else chosen}
    general = config_table.change(BotPreferences, preferences.GENERAL, lambda old: old.model_copy(update=update))
    doubt = (
        "" if config_table.read(Prices, PRICES).rate(general.model) else " I do not know it; /model default goes back."
    )
    return f"From the next turn, in every chat, I answer with {general.model}.{doubt}"


def verbose(order: CommandRequest) -> CommandReply | str:
    id_ = preferences.chat_id(order.here.chat_id)
    if order.argument in LEVELS:
        config_table.change(ChatPreferences, id_, lambda old: old.model_copy(update={"verbose": int(order.argument)}))
        return f"While I work here, I'll show {LEVELS[order.argument]}."
    levels = "\n".join(f"{level} – {text}" for level, text in LEVELS.items())
    text = (
        f"This chat is at level {config_table.read(ChatPreferences, id_).verbose}. While I work I can show:\n{levels}"
    )
    return CommandReply(text, ({level: f"/verbose {level}" for level in LEVELS},))


def rich(order: CommandRequest) -> CommandReply | str:
    id_ = preferences.chat_id(order.here.chat_id)
    match order.argument.lower().split():
        case ["on" | "off" as choice]:
            config_table.change(
                ChatPreferences, id_, lambda old: old.model_copy(update={"rich_messages": choice == "on"})
            )
        case ["all", "on" | "off" as choice]:
            order.require_owner()
            update = {"rich_messages": choice == "on"}
            config_table.change(BotPreferences, preferences.GENERAL, lambda old: old.model_copy(update=update))
        case []:
            return CommandReply(_rich_status(id_), ({"On": "/rich on", "Off": "/rich off"},))
        case _:
            raise UsageError(
                "Send /rich on or /rich off for this chat. My owner can send /rich all on or /rich all off."
            )
    return _rich_status(id_)


def _rich_status(chat_id: str) -> str:
    documents = config_table.Snapshot(preferences.GENERAL, chat_id)
    if not documents.read(BotPreferences, preferences.GENERAL).rich_messages:
        return f"Rich messages are off in every chat, until my owner sends /rich all on. {PLAIN}"
    if not documents.read(ChatPreferences, chat_id).rich_messages:
        return f"Rich messages are off in this chat, until someone sends /rich on. {PLAIN}"
    return "Rich messages are on in this chat. If your app cannot show my tables and formulas, send /rich off."


def timezone(order: CommandRequest) -> str:
    name = order.argument or order.entry.caller.timezone
    if not name:
        return ASK_ZONE
    try:
        zone = find_zone(name)
    except UnknownZoneError as error:
        raise UsageError(str(error)) from None
    moved = 0
    if order.argument:
        id_ = preferences.person_id(order.entry.caller.user_id)
        config_table.change(PersonPreferences, id_, lambda old: old.model_copy(update={"timezone": zone.key}))
        moved = changes.follow(order.entry.caller.user_id, zone.key)
    text = f"Your time zone is {zone.key}, where it is {clock.utc_now().astimezone(zone):%H:%M on %A}."
    return text + " Your reminders have moved with you: see /reminders." * bool(moved)
