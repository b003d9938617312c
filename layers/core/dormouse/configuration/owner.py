"""Builds the owner's `Caller` and applies people's preferences to theirs, lending the owner's zone if need be."""

from dormouse.configuration import contacts, preferences
from dormouse.configuration.access import ACCESS, Access
from dormouse.identity import Caller, Role
from dormouse.storage import config_table

UNKNOWN_NAME = contacts.UNKNOWN_OWNER
"""What the owner is called where no message gives their name."""


def as_caller(owner_id: int) -> Caller:
    person = config_table.read(preferences.PersonPreferences, preferences.person_id(owner_id))
    return with_preferences(Caller(user_id=owner_id, name=UNKNOWN_NAME, role=Role.OWNER), person)


def with_preferences(caller: Caller, person: preferences.PersonPreferences) -> Caller:
    """Returns the caller with the zone, name, language and length of answers that they have chosen."""
    unnamed = UNKNOWN_NAME if caller.role is Role.OWNER else caller.name
    chosen = {
        "name": contacts.real_name(person.name) or contacts.real_name(caller.name) or unnamed,
        "language": person.language or caller.language,
        "is_language_chosen": person.language is not None,
        "answer_length": person.answer_length,
    }
    return with_zone(caller, person).model_copy(update=chosen)


def refreshed(caller: Caller) -> Caller:
    """Returns the caller with their preferences as they are stored now."""
    person_id, contact_id = preferences.person_id(caller.user_id), contacts.document_id(caller.user_id)
    documents = config_table.Snapshot(person_id, contact_id)
    contact = documents.read(contacts.Contact, contact_id)
    language = contact.language or (None if caller.is_language_chosen else caller.language)
    as_in_telegram = caller.model_copy(update={"name": contact.name or caller.name, "language": language})
    return with_preferences(as_in_telegram, documents.read(preferences.PersonPreferences, person_id))


def with_zone(caller: Caller, person: preferences.PersonPreferences) -> Caller:
    """Returns the caller with their own time zone, or else the deployment's, or else the owner's."""
    zone = person.zone
    if not zone and caller.role is Role.MEMBER and (owner_id := config_table.read(Access, ACCESS).owner_id):
        zone = as_caller(owner_id).timezone
    return caller.model_copy(update={"timezone": zone, "is_zone_assumed": zone != person.zone})
