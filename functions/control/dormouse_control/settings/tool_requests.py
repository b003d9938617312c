"""Carries out a call of `settings_set`. What it writes is for the model, and so in English."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from dormouse import clock
from dormouse.configuration import owner, preferences, settings_summary
from dormouse.configuration.settings_request import SettingsRequest, SettingsResponse
from dormouse.configuration.settings_summary import CHAT_FIELDS, PERSON_FIELDS
from dormouse.formats import time_zones
from dormouse.formats.local_time import local_time
from dormouse.identity import Role
from dormouse.llm import choices
from dormouse.money.prices import PRICES, Prices
from dormouse.storage import config_table
from dormouse_control.command_io import UsageError
from dormouse_control.settings import end_times, store, values

EFFORTS = {
    "low": "low lowest min minimal less quick fast",
    "medium": "medium normal",
    "high": "high higher hard harder more",
    "xhigh": "xhigh",
    "max": "max maximum highest hardest",
    None: "default reset",
}
MODEL_NAME = re.compile(r"(?:claude )?(haiku|sonnet|opus)(?: ([0-9])(?:\.([0-9]))?)?")
CHEAP = ("cheap", "cheaper", "cheapest")
NO_END = ("", "none", "never", "forever")
HOME = ("home", "back")
VERBOSITY_HELP = "give 0, 1 or 2. It is the progress shown while you work; for how much you write, set answer_length."


async def carry_out(request: SettingsRequest) -> SettingsResponse:
    """Checks every value, and then stores all of them or none."""
    caller = request.caller
    try:
        parsed = _parse(request)
        person = {PERSON_FIELDS[name]: value for name, value in parsed.items() if name in PERSON_FIELDS}
        chat = {CHAT_FIELDS[name]: value for name, value in parsed.items() if name in CHAT_FIELDS}
        # "Until the 20th" means the 20th where the person will be.
        zone = owner.with_zone(caller, _stored(request).changed(person)).timezone
        with _naming("until"):
            until = None if request.until.strip().lower() in NO_END else end_times.parse(request.until, zone or "UTC")
    except UsageError as error:
        return SettingsResponse(text=f"{error} Nothing was changed.", is_error=True)
    moved = await store.change_person(caller, person, until) if person else 0
    if chat:
        store.change_chat(request.conversation, chat, until)
    summary = settings_summary.lines(caller, request.conversation.chat_id)
    lines = ["Changed.", *(summary[name] for name in parsed)]
    if "timezone" in parsed:
        lines.append(f"It is now {local_time(clock.now(), zone)}. Local times that you give tools are in this zone.")
    if moved:
        lines.append(
            f"Reminders that moved with them, at the same local times{', and back' if until else ''}: {moved}."
        )
    if parsed.keys() & {"model", "effort", "verbosity"}:
        lines.append("Model, effort and verbosity apply from the next turn.")
    return SettingsResponse(text="\n".join(lines))


def _parse(request: SettingsRequest) -> dict[str, object]:
    parsers: dict[str, Callable[[str], object]] = {
        "timezone": partial(_zone, request),
        "quiet_hours": _quiet_hours,
        "language": values.language,
        "name": values.name,
        "answer_length": partial(values.one_of, values.ANSWER_LENGTHS, problem="give short, normal or detailed."),
        "model": partial(_model, request),
        "effort": partial(_effort, request),
        "verbosity": partial(values.one_of, values.VERBOSITY, problem=VERBOSITY_HELP),
        "rich_messages": partial(values.one_of, values.SWITCH, problem="give on or off."),
    }
    parsed = {}
    for name, text in request.settings.items():
        with _naming(name):
            parsed[name] = parsers[name](text.strip())
    return parsed


@contextmanager
def _naming(parameter: str) -> Iterator[None]:
    """Puts a parameter's name before the errors that are raised within the block."""
    try:
        yield
    except (UsageError, time_zones.UnknownZoneError) as error:
        raise UsageError(f"{parameter}: {error}") from None


def _stored(request: SettingsRequest) -> preferences.PersonPreferences:
    return config_table.read(preferences.PersonPreferences, preferences.person_id(request.caller.user_id))


def _zone(request: SettingsRequest, text: str) -> str | None:
    """Returns a zone's key. "home" ends a trip early, as does "default" during one."""
    word, person = text.lower(), _stored(request)
    if word in HOME or (word in values.DEFAULT and "timezone" in person.reverts):
        return person.reverted().timezone
    return None if word in values.DEFAULT else time_zones.find_zone(text).key


def _quiet_hours(text: str) -> tuple[int, int] | None:
    try:
        return values.quiet_hours(text)
    except UsageError:
        raise UsageError('give a start and a different end, such as 22:00-07:30 or "10pm to 7am", or off.') from None


def _model(request: SettingsRequest, text: str) -> str | None:
    """Returns the choice to store. An unknown model is refused: with it, no model could answer to undo the mistake."""
    if request.caller.role is not Role.OWNER:
        raise UsageError("only the owner can choose a chat's model.")
    if named := MODEL_NAME.fullmatch(text.lower()):
        text = "-".join(filter(None, ("claude", *named.groups()))) if named[2] else named[1]
    choice = choices.SMALL if text.lower() in CHEAP else choices.parse(text)
    if choice and choice != choices.SMALL and not _is_known(choice):
        known = ", ".join((*choices.SHORT_NAMES, choices.SMALL))
        raise UsageError(f"that is not known. Give {known} or default. The owner can send /model and any other id.")
    return choice


def _is_known(model: str) -> bool:
    is_id = re.fullmatch(preferences.MODEL_ID, model, re.ASCII)
    return bool(is_id and config_table.read(Prices, PRICES).rate(model))


def _effort(request: SettingsRequest, text: str) -> str | None:
    effort = values.one_of(EFFORTS, text, f"give one of {', '.join(choices.EFFORTS)} or default.")
    store.require_effort_allowed(request.caller, request.conversation, effort)
    return effort
