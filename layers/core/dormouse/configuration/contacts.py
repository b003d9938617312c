"""The names and languages of the people and groups that the bot serves, as Telegram last gave them."""

from collections.abc import Iterable

from dormouse.configuration import preferences
from dormouse.identity import Record
from dormouse.storage import config_table
from dormouse.text import shorten

NAME_CHARS = 64
UNKNOWN_OWNER = "Owner"
"""What the owner is called while their name is not known."""
PLACEHOLDERS = (UNKNOWN_OWNER, "You")
"""What stands in for a name. The local chat page calls its owner "You"."""


class Contact(Record):
    """What Telegram says of one person or group. This is a stored format."""

    name: str = ""
    """A person's name or a group's title. They chose it, so it is outside content."""
    language: str | None = None
    """The language of a person's Telegram app."""


def real_name(name: str | None) -> str:
    """Returns a name, or nothing if it only stands in for one."""
    return "" if name is None or name in PLACEHOLDERS else name


def document_id(id_: int) -> str:
    """Returns the id of a person's or a group's `Contact` document."""
    return f"contact:{id_}"


def record(id_: int, known: Contact, name: str, language: str | None = None) -> None:
    """Stores a name and a language, unless they are the known ones. Telegram does not always give the language."""
    new = Contact(name=shorten(" ".join(name.split()), NAME_CHARS), language=language or known.language)
    if new != known:
        config_table.change(Contact, document_id(id_), lambda old: new)


def remove_names(ids: Iterable[int]) -> None:
    """Drops the stored names of these people and groups. Their next message brings them back."""
    wanted = set(ids)
    documents = config_table.Snapshot(*map(document_id, wanted))
    for id_ in (each for each in wanted if documents.read(Contact, document_id(each)).name):
        config_table.change(Contact, document_id(id_), lambda old: old.model_copy(update={"name": ""}))


def names(ids: Iterable[int]) -> dict[int, str]:
    """Returns the name of each of these people and groups that has one: a chosen one, or else Telegram's."""
    wanted = set(ids)
    people = {id_: preferences.person_id(id_) for id_ in wanted if id_ > 0}
    documents = config_table.Snapshot(*map(document_id, wanted), *people.values())
    given = {id_: name for id_ in wanted if (name := real_name(documents.read(Contact, document_id(id_)).name))}
    chosen = {id_: documents.read(preferences.PersonPreferences, each).name for id_, each in people.items()}
    return given | {id_: name for id_, name in chosen.items() if name and real_name(name)}


def language_of(user_id: int) -> str | None:
    """Returns the language that a person has chosen, or else their app's. A `Caller` has it already."""
    person_id, contact_id = preferences.person_id(user_id), document_id(user_id)
    documents = config_table.Snapshot(person_id, contact_id)
    person = documents.read(preferences.PersonPreferences, person_id)
    return person.language or documents.read(Contact, contact_id).language
