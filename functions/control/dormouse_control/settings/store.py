"""Stores changes of settings, with all that follows from them, and says who may choose what."""

from collections.abc import Mapping

from dormouse.configuration import owner, preferences, zone_returns
from dormouse.configuration.preferences import ChatPreferences, PersonPreferences
from dormouse.i18n import tr
from dormouse.identity import Caller, Conversation, Role
from dormouse.llm.choices import EFFORTS, USUAL_EFFORT, Effort
from dormouse.reminders import changes
from dormouse.storage import config_table
from dormouse.telegram import chat_menu
from dormouse_control.command_io import UsageError

MEMBERS_EFFORTS = EFFORTS[: EFFORTS.index(USUAL_EFFORT) + 1]


async def change_person(caller: Caller, fields: Mapping[str, object], until: int | None = None) -> int:
    """Changes a person's preferences, and returns how many of their reminders moved. Safe to repeat."""
    id_ = preferences.person_id(caller.user_id)
    if until and "timezone" in fields:  # First, so that no crash can leave reminders in the temporary zone.
        replaced = config_table.read(PersonPreferences, id_).reverts.get("timezone")
        zone_returns.add(caller.user_id, until, replaced[0] if replaced else None)
    person = config_table.change(PersonPreferences, id_, lambda old: old.changed(fields, until))
    if "language" in fields and not until:  # Nothing would set the menu back.
        await chat_menu.set_language(caller.user_id, person.language)
    if "timezone" not in fields:
        return 0
    return changes.move_to_zone(caller.user_id, owner.with_zone(caller, person).timezone or "UTC")


def change_chat(chat: Conversation, fields: Mapping[str, object], until: int | None = None) -> ChatPreferences:
    id_ = preferences.chat_id(chat.chat_id)
    return config_table.change(ChatPreferences, id_, lambda old: old.changed(fields, until))


def allowed_efforts(caller: Caller, chat: Conversation) -> tuple[Effort, ...]:
    if caller.role is Role.OWNER:
        return EFFORTS
    return MEMBERS_EFFORTS if chat.is_private else ()


def require_effort_allowed(caller: Caller, chat: Conversation, effort: str | None) -> None:
    """Raises `UsageError` unless the caller may give a chat this effort, or with None the default."""
    if not (allowed := allowed_efforts(caller, chat)):
        raise UsageError(tr("In a group, only my owner can change that."))
    if effort and effort not in allowed:
        raise UsageError(tr("Only my owner can choose more than {level}, since it costs more.", level=USUAL_EFFORT))
