"""The household: the owner and the people who are allowed by name. Under `open`, others are served but not in it."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

from dormouse.configuration import contacts, preferences
from dormouse.configuration.access import Access
from dormouse.configuration.contacts import Contact
from dormouse.configuration.preferences import PersonPreferences
from dormouse.identity import Caller, Conversation, Role
from dormouse.runtime import env_vars
from dormouse.storage import config_table

MAX_PEOPLE = 50  # With two buttons for each other, /people stays within the 100 that Telegram takes.
NAME_WORDS = 3
NAME_CHARS = 30
WITH_ID = re.compile(r"(?:.*\()?(?:user )?([1-9][0-9]{0,15})\)?")


@dataclass(frozen=True)
class Person:
    """One person of the household."""

    caller: Caller
    """Their id, role, name, zone and language."""
    label: str
    """Their name as others and the model see it. It has their id if it could mean someone else too."""
    spellings: frozenset[str]
    """Their name and their first name, folded."""
    telegram_spellings: frozenset[str]
    """The same for their name in Telegram, which counts if nobody is called so here."""
    preferences: PersonPreferences

    @property
    def id(self) -> int:
        return self.caller.user_id

    @property
    def chat(self) -> Conversation:
        return Conversation(chat_id=self.id)


def ids(access: Access) -> list[int]:
    """Returns the ids of the household, the owner's first."""
    listed = (id_ for id_ in (access.owner_id or 0, *access.allowed) if id_ > 0)
    return list(dict.fromkeys(id_ for id_ in listed if access.serves(Conversation(chat_id=id_))))


def everyone(access: Access) -> list[Person]:
    """Returns the first `MAX_PEOPLE` of the household, in one round trip."""
    wanted = ids(access)[:MAX_PEOPLE]
    documents = config_table.Snapshot(*map(preferences.person_id, wanted), *map(contacts.document_id, wanted))
    chosen = {id_: documents.read(PersonPreferences, preferences.person_id(id_)) for id_ in wanted}
    owners_zone = chosen[wanted[0]].zone if wanted else env_vars.TIMEZONE.optional()
    people = []
    for id_, own in chosen.items():
        contact = documents.read(Contact, contacts.document_id(id_))
        unnamed = contacts.UNKNOWN_OWNER if id_ == access.owner_id else str(id_)
        name = short_name(contacts.real_name(own.name)) or short_name(contacts.real_name(contact.name)) or unnamed
        caller = Caller(
            user_id=id_,
            name=name,
            role=Role.OWNER if id_ == access.owner_id else Role.MEMBER,
            timezone=own.zone or owners_zone,
            is_zone_assumed=not own.zone,
            language=own.language or contact.language,
        )
        people.append(Person(caller, name, _spellings(name), _spellings(short_name(contact.name)), own))
    return [
        each if len(named(people, each.label)) == 1 else replace(each, label=f"{each.label} ({each.id})")
        for each in people
    ]


def named(people: Sequence[Person], text: str) -> list[Person]:
    """Returns those whom a name, a first name or an id can mean."""
    if found := WITH_ID.fullmatch(text.strip().lower()):
        return [each for each in people if each.id == int(found[1])]
    wanted = folded(short_name(text))
    called_so = [each for each in people if wanted in each.spellings]
    return called_so or [each for each in people if wanted in each.telegram_spellings]


def _spellings(name: str) -> frozenset[str]:
    return frozenset(map(folded, (name, name.split()[0]))) if name else frozenset()


def short_name(name: str) -> str:
    """Returns a name's first words without signs. Others' models are shown it, so it has no room for an order."""
    kept = "".join(each if unicodedata.category(each)[0] in "LMN" or each in "-'’" else " " for each in name)
    words = [word for word in kept.split() if any(map(str.isalnum, word))]
    return " ".join(words[:NAME_WORDS])[:NAME_CHARS].strip()


def folded(text: str) -> str:
    """Returns a text for comparing, without case, accents on Latin letters, or extra spaces."""
    return " ".join(re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", text.casefold())).split())
