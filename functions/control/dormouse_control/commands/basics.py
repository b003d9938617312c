"""/start, /help and /new, and the commands that set preferences: /verbose, /rich and /timezone."""

from dormouse.configuration import preferences
from dormouse.configuration.preferences import BotPreferences, ChatPreferences, PersonPreferences
from dormouse.formats import time_zones
from dormouse.formats.local_time import zone_label
from dormouse.reminders import changes
from dormouse.storage import config_table
from dormouse.telegram.menu import FOR_EVERYONE, FOR_OWNER
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

HELLO = "I'm Dormouse, your assistant. Write or speak to me as you would to a person, or send a photo or a file."
ASK_ZONE = "Which time zone are you in? Send /timezone and your city, such as: /timezone Berlin"
PLAIN_TEXT_NOTE = "Tables and formulas come as plain text."
VERBOSE_LEVELS = {
    "0": "only that I am typing",
    "1": "my tools and a little of my reasoning",
    "2": "my tools' inputs too",
}


def start(request: CommandRequest) -> str:
    return f"{HELLO} /help lists my commands."


def help(request: CommandRequest) -> str:
    groups = [FOR_EVERYONE, FOR_OWNER] if request.is_from_owner else [FOR_EVERYONE]
    return "\n\n".join([HELLO, *("\n".join(f"/{name} – {text}" for name, text in group.items()) for group in groups)])


def new(request: CommandRequest) -> str:
    """Confirms /new. The agent gets this command too, and does the work."""
    return "Fresh start. I have set our conversation aside. My memory and our history stay; /forget removes things."


def verbose(request: CommandRequest) -> CommandReply | str:
    id_ = preferences.chat_id(request.conversation.chat_id)
    if request.argument in VERBOSE_LEVELS:
        config_table.change(ChatPreferences, id_, lambda old: old.model_copy(update={"verbose": int(request.argument)}))
        return f"While I work here, I'll show {VERBOSE_LEVELS[request.argument]}."
    levels = "\n".join(f"{level} – {text}" for level, text in VERBOSE_LEVELS.items())
    text = (
        f"This chat is at level {config_table.read(ChatPreferences, id_).verbose}. While I work I can show:\n{levels}"
    )
    return CommandReply(text, ({level: f"/verbose {level}" for level in VERBOSE_LEVELS},))


def rich(request: CommandRequest) -> CommandReply | str:
    id_ = preferences.chat_id(request.conversation.chat_id)
    match request.argument.lower().split():
        case ["on" | "off" as choice]:
            config_table.change(
                ChatPreferences, id_, lambda old: old.model_copy(update={"rich_messages": choice == "on"})
            )
        case ["all", "on" | "off" as choice]:
            request.require_owner()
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
        return f"Rich messages are off in every chat, until my owner sends /rich all on. {PLAIN_TEXT_NOTE}"
    if not documents.read(ChatPreferences, chat_id).rich_messages:
        return f"Rich messages are off in this chat, until someone sends /rich on. {PLAIN_TEXT_NOTE}"
    return "Rich messages are on in this chat. If your app cannot show my tables and formulas, send /rich off."


def timezone(request: CommandRequest) -> CommandReply | str:
    caller = request.entry.caller
    if not request.argument:
        if not caller.timezone:
            return ASK_ZONE
        if caller.is_zone_assumed:
            return f"For now I go by my owner's time zone, {zone_label(caller.timezone)}. {ASK_ZONE}"
        return _zone_status(time_zones.Choice(caller.timezone))
    try:
        zone, *others = found = time_zones.choices(request.argument)
    except time_zones.UnknownZoneError as error:
        raise UsageError(str(error)) from None
    if others:
        lines = "\n".join(f"{each}: {each.local_time}" for each in found)
        text = f"That could be several time zones. Tap yours, or send /timezone with your city and country.\n\n{lines}"
        return CommandReply(text, tuple({zone_label(each.key): f"/timezone {each.key}"} for each in found))
    id_ = preferences.person_id(caller.user_id)
    config_table.change(PersonPreferences, id_, lambda old: old.model_copy(update={"timezone": zone.key}))
    moved = changes.move_to_zone(caller.user_id, zone.key)
    return _zone_status(zone) + (" Your reminders have moved with you: see /reminders." if moved else "")


def _zone_status(zone: time_zones.Choice) -> str:
    text = f"Your time zone is {zone}, where it is {zone.local_time}."
    if time_zones.is_fixed(zone.key):
        text += " A fixed offset has no daylight saving: if your clocks change, send /timezone and your city."
    return text
