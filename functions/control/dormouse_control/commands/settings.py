"""The commands that show and change settings: /timezone, /quiet, /language, /verbose and /rich."""

from dormouse import i18n
from dormouse.configuration import contacts, preferences, settings_summary
from dormouse.configuration.preferences import BotPreferences, ChatPreferences, PersonPreferences
from dormouse.formats import language_names, time_zones
from dormouse.formats.local_time import zone_label
from dormouse.i18n import LANGUAGES, tr, translatable
from dormouse.storage import config_table
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError
from dormouse_control.settings import end_times, store, values, zones

VERBOSE_LEVELS = {
    "0": translatable("While I work here, I'll show only that I am typing."),
    "1": translatable("While I work here, I'll show my tools and a little of my reasoning."),
    "2": translatable("While I work here, I'll show my tools' inputs too."),
}


async def timezone(request: CommandRequest) -> CommandReply | str:
    caller = request.entry.caller
    if request.argument:
        zone, *others = found = zones.find(request.argument)
        return zones.which_one(found, "/timezone") if others else await zones.choose(caller, zone)
    if not caller.timezone:
        return tr(zones.ASK)
    if caller.is_zone_assumed:
        return (
            tr("For now I go by my owner's time zone, {zone}.", zone=zone_label(caller.timezone)) + f" {tr(zones.ASK)}"
        )
    return zones.status(time_zones.Choice(caller.timezone)) + end_times.note(_person(request), "timezone", caller)


async def quiet(request: CommandRequest) -> str:
    caller = request.entry.caller
    if request.argument:
        await store.change_person(caller, {"quiet": values.quiet_hours(request.argument)})
    person = _person(request)
    note = end_times.note(person, "quiet", caller)
    if not person.quiet:
        return tr("You have no quiet hours. Set them with /quiet 22:00-07:30.") + note
    start, end = settings_summary.clock_times(person.quiet)
    text = tr(
        "From {start} to {end} ({zone}) your tasks make no sound. Your reminders still ring.",
        start=start,
        end=end,
        zone=time_zones.describe(caller),
    )
    return text + note


async def language(request: CommandRequest) -> CommandReply | str:
    caller = request.entry.caller
    if request.argument:
        await store.change_person(caller, {"language": (tag := values.language(request.argument))})
        with i18n.language(contacts.language_of(caller.user_id)):
            return _language_status(tag)
    person = _person(request)
    status = _language_status(person.language) + end_times.note(person, "language", caller)
    how = tr("Tap a language, or send /language and any other, such as: /language French")
    buttons = [(name, f"/language {tag}") for tag, name in LANGUAGES.items()]
    rows = (dict(buttons[:3]), dict(buttons[3:]), {tr("As in my Telegram app"): "/language auto"})
    return CommandReply(f"{status}\n\n{how}", rows)


def _language_status(tag: str | None) -> str:
    if tag is None:
        return tr("I answer in the language that you write in. My buttons and notices follow your Telegram app.")
    if (base := tag.partition("-")[0]) not in LANGUAGES:
        return tr(
            "I answer you in {language}. My buttons and notices have no such translation, so they are in English.",
            language=language_names.english_name(tag),
        )
    text = tr(
        "Your language is now: {language}. It holds for my answers, buttons and notices.", language=LANGUAGES[base]
    )
    if base == i18n.ENGLISH:
        return text
    return text + " " + tr("The buttons and notices are model-translated.")


def verbose(request: CommandRequest) -> CommandReply | str:
    if request.argument in VERBOSE_LEVELS:
        store.change_chat(request.conversation, {"verbose": int(request.argument)})
        return tr(VERBOSE_LEVELS[request.argument])
    chat = config_table.read(ChatPreferences, preferences.chat_id(request.conversation.chat_id))
    text = tr(
        "This chat is at level {level}. While I work I can show:\n0 – only that I am typing\n"
        "1 – my tools and a little of my reasoning\n2 – my tools' inputs too",
        level=chat.verbose,
    )
    return CommandReply(text, ({level: f"/verbose {level}" for level in VERBOSE_LEVELS},))


def rich(request: CommandRequest) -> CommandReply | str:
    match request.argument.lower().split():
        case ["on" | "off" as choice]:
            store.change_chat(request.conversation, {"rich_messages": choice == "on"})
        case ["all", "on" | "off" as choice]:
            request.require_owner()
            update = {"rich_messages": choice == "on"}
            config_table.change(BotPreferences, preferences.GENERAL, lambda old: old.model_copy(update=update))
        case []:
            return CommandReply(_rich_status(request), ({tr("On"): "/rich on", tr("Off"): "/rich off"},))
        case _:
            raise UsageError(
                tr("Send /rich on or /rich off for this chat. My owner can send /rich all on or /rich all off.")
            )
    return _rich_status(request)


def _rich_status(request: CommandRequest) -> str:
    bot, chat = preferences.of_chat(request.conversation.chat_id)
    plain = tr("Tables and formulas come as plain text.")
    if not bot.rich_messages:
        return tr("Rich messages are off in every chat, until my owner sends /rich all on.") + f" {plain}"
    if not chat.rich_messages:
        return tr("Rich messages are off in this chat, until someone sends /rich on.") + f" {plain}"
    return tr("Rich messages are on in this chat. If your app cannot show my tables and formulas, send /rich off.")


def _person(request: CommandRequest) -> PersonPreferences:
    return config_table.read(PersonPreferences, preferences.person_id(request.entry.caller.user_id))
