"""The first contact: asks for a name and a time zone, then gives things to try and offers to connect mail.

Its buttons send /start with an argument, and so does the webhook for a typed answer.
"""

from dataclasses import replace
from zoneinfo import ZoneInfo

from dormouse import clock, i18n
from dormouse.accounts import connect_words
from dormouse.configuration import contacts, features, first_contact, owner, preferences
from dormouse.configuration.first_contact import QUESTIONS, Question
from dormouse.formats import short_answers
from dormouse.formats.local_time import zone_label
from dormouse.i18n import tr
from dormouse.identity import Caller
from dormouse.messaging import history, inbox
from dormouse.messaging.entry import InboxEntry
from dormouse.storage import config_table
from dormouse_control import examples
from dormouse_control.command_io import CommandReply, UsageError
from dormouse_control.settings import store, values, zones

THINGS_TO_TRY = 3
EARLIER_SECONDS = 3600
MESSAGES_READ = 10
MAIL_SERVERS = ("composio", "mail")
"""The MCP servers through which the owner is taken to have mail already."""
COMMON_ZONES = {
    "en": "Europe/London Europe/Berlin America/New_York America/Chicago America/Los_Angeles Asia/Kolkata",
    "de": "Europe/Berlin Europe/Vienna Europe/Zurich",
    "es": "Europe/Madrid America/Mexico_City America/Bogota America/Argentina/Buenos_Aires",
    "ru": "Europe/Moscow Asia/Yekaterinburg Asia/Novosibirsk Asia/Almaty",
    "zh": "Asia/Shanghai Asia/Taipei Asia/Hong_Kong Asia/Singapore",
}
"""The zones that are offered as buttons, by the person's language."""


def begin(caller: Caller, opening: str) -> CommandReply:
    first_contact.update(caller.user_id, asked=(), answered=())
    return _ask(caller, QUESTIONS[0], opening)


def button() -> dict[str, str]:
    """Returns a row with the button that begins the questions."""
    return {tr("Set my name and time zone"): "/start again"}


async def on_start(entry: InboxEntry, argument: str) -> CommandReply:
    """Answers /start in a private chat. Any unknown argument, such as a used claim code, counts as none."""
    caller = entry.caller
    match argument.split(maxsplit=1):
        case ["name", name]:
            return await _take_name(entry, name)
        case ["zone", place]:
            return await _take_zone(entry, place)
        case ["skip", "name" | "zone" as question]:
            return _after_answer(entry, question, "")
        case ["no-name"]:
            return await _hand_over_name(entry)
    if argument == "again" or first_contact.read(caller.user_id).next_question:
        return begin(caller, examples.greeting())
    ending = _ending(caller, examples.greeting())
    return replace(ending, choices=(*ending.choices, button()))


def on_missing_zone(entry: InboxEntry) -> list[CommandReply]:
    """Returns the one notice for a person who wrote before their time zone was known, unless they have been asked."""
    caller, progress = entry.caller, first_contact.read(entry.caller.user_id)
    if "zone" in progress.asked:
        return []
    written = [each for each in history.latest(entry.conversation.scope, MESSAGES_READ) if each.direction == "in"]
    if not progress.asked and any(each.at < entry.at - EARLIER_SECONDS for each in written):
        return [CommandReply(tr(zones.ASK))]  # They have used an earlier release.
    # After a real request, a bare city may be the answer to the model's own question, as in "The weather where?"
    takes_typing = all(short_answers.is_greeting(each.text) for each in written)
    opening = "" if progress.asked else examples.greeting()
    return [_ask(caller, "zone", opening, takes_typing=takes_typing)]


def _after_answer(entry: InboxEntry, question: str, opening: str) -> CommandReply:
    """Notes that a question is dealt with, and returns the next one or the ending. Safe to repeat."""
    caller = entry.caller
    answered = tuple(dict.fromkeys((*first_contact.read(caller.user_id).answered, question)))
    progress = first_contact.update(caller.user_id, answered=answered, awaits=None, answer_id=entry.said.message_id)
    return _ask(caller, progress.next_question, opening) if progress.next_question else _ending(caller, opening)


def _ask(caller: Caller, question: Question, opening: str, *, takes_typing: bool = True) -> CommandReply:
    asked = tuple(dict.fromkeys((*first_contact.read(caller.user_id).asked, question)))
    awaits = question if takes_typing else None
    first_contact.update(caller.user_id, asked=asked, awaits=awaits, asked_at=int(clock.now()))
    if question == "name":
        text = tr("What should I call you? Type a name, or tap.")
        return CommandReply(_paragraphs(opening, text), (_name_button(caller) | _skip("name"),))
    text = tr("Which time zone are you in? Type your city, or tap a place with your time.")
    return CommandReply(_paragraphs(opening, text if takes_typing else tr(zones.ASK)), _zone_buttons(caller))


async def _take_name(entry: InboxEntry, text: str) -> CommandReply:
    name = contacts.real_name(values.name(text))
    await store.change_person(entry.caller, {"name": name or None})
    reply = _after_answer(entry, "name", tr("Nice to meet you, {name}.", name=text) if name else "")
    if entry.by_button or not name:
        return reply
    return replace(reply, choices=(*reply.choices, {tr("That was not my name: answer it"): "/start no-name"}))


async def _hand_over_name(entry: InboxEntry) -> CommandReply:
    """Undoes a name that was a request after all, and gives those words to the agent as the person's message."""
    caller = entry.caller
    if words := _chosen_name(caller):
        said = entry.said.model_copy(update={"text": words, "message_id": None})
        await store.change_person(caller, {"name": None})
        first_contact.update(caller.user_id, awaits=None)
        message = {"kind": "message", "said": said, "caller": owner.refreshed(caller), "by_button": False}
        inbox.post(entry.model_copy(update=message))
    return CommandReply("", keeps_buttons=True)


async def _take_zone(entry: InboxEntry, typed: str) -> CommandReply:
    try:
        zone, *others = found = zones.find(typed)
    except UsageError as error:
        return CommandReply(str(error), (_skip("zone"),))
    if others:
        question = zones.which_one(found, "/start zone")
        return replace(question, choices=(*question.choices, _skip("zone")))
    return _after_answer(entry, "zone", await zones.choose(entry.caller, zone))


def _ending(caller: Caller, opening: str) -> CommandReply:
    available = features.read(caller)
    lines = examples.listed(available, THINGS_TO_TRY)
    to_try = "\n".join([tr("Some things to try:"), *lines]) if lines else ""
    text = _paragraphs(opening, to_try, tr("/help has more."))
    has_server = any(each.name in MAIL_SERVERS and each.state == "ready" for each in available.servers)
    if available.accounts.mail or (available.is_for_owner and has_server):
        return CommandReply(text)
    offer = tr("Shall I connect your mail and calendar? It takes two minutes, and needs no service in between.")
    return CommandReply(_paragraphs(text, offer), ({tr("Connect mail"): f"/connect mail {connect_words.NEW}"},))


def _zone_buttons(caller: Caller) -> tuple[dict[str, str], ...]:
    """Returns the zone in use and those that are common in the person's language, two to a row, and Skip."""
    keys = list(dict.fromkeys(filter(None, (caller.timezone, *COMMON_ZONES[i18n.current()].split()))))
    rows = (keys[start : start + 2] for start in range(0, len(keys), 2))
    return (*({_zone_button(key): f"/start zone {key}" for key in row} for row in rows), _skip("zone"))


def _zone_button(key: str) -> str:
    city = zone_label(key).rpartition("/")[2].replace("_", " ")
    return f"{city} {clock.utc_now().astimezone(ZoneInfo(key)):%H:%M}"


def _name_button(caller: Caller) -> dict[str, str]:
    """Returns the button for the name that they have chosen, or else their first in Telegram, if it fits on one."""
    name = contacts.real_name(_chosen_name(caller)) or contacts.real_name(caller.name).partition(" ")[0]
    return {name: f"/start name {name}"} if 0 < len(name.encode()) <= values.MAX_NAME else {}


def _chosen_name(caller: Caller) -> str | None:
    return config_table.read(preferences.PersonPreferences, preferences.person_id(caller.user_id)).name


def _skip(question: Question) -> dict[str, str]:
    return {tr("Skip"): f"/start skip {question}"}


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
