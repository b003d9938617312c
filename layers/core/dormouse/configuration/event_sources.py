"""The sources of signed webhooks, each with the task that its events start."""

import re
from collections.abc import Callable
from secrets import token_hex

from pydantic import Field

from dormouse.credentials import parameter_store
from dormouse.credentials.tickets import Ticket
from dormouse.i18n import tr
from dormouse.identity import Caller, Conversation, Record
from dormouse.storage import config_table

SOURCES = "sources"
DELIVERY_PREFIX = "event:"
"""The start of the ids of the documents that record which events have come."""
NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,31}")
MAX_SOURCES = 20
MAX_INSTRUCTION = 3000
MAX_FILTERS = 20
MOST_AN_HOUR = 600
SHORTEST_SECRET = 16


class SourceError(Exception):
    """A change to a source is refused. The message is shown to the owner."""


class Source(Record):
    """One sender of webhooks, and the task that its events start."""

    instruction: str
    conversation: Conversation
    creator: Caller
    only: tuple[str, ...] = ()
    """Patterns of the kinds of event that start the task. Empty for all."""
    per_hour: int = 20
    model: str | None = None
    """The model of its tasks, in place of the chat's."""


class Sources(Record):
    """The document that holds every source, by name."""

    by_name: dict[str, Source] = Field(default_factory=dict)


class SourceForm(Ticket):
    """The ticket of a one-time link that sets a source's signing secret."""

    stored_as = "dormouse.events.SourceForm"

    name: str


def listed() -> dict[str, Source]:
    return config_table.read(Sources, SOURCES).by_name


def change(name: str, edit: Callable[[Source | None], Source]) -> Source:
    """Creates or edits a source, checks it against the limits, and returns it."""
    if not NAME.fullmatch(name):
        raise SourceError(tr("A source's name is up to 32 small letters, digits, - and _, such as github."))

    def apply(old: Sources) -> Sources:
        new = edit(old.by_name.get(name))
        rules = {
            tr("There can be {limit} sources.", limit=MAX_SOURCES): len(old.by_name.keys() | {name}) <= MAX_SOURCES,
            tr("An instruction has 1 to {limit:,} characters.", limit=MAX_INSTRUCTION): (
                0 < len(new.instruction) <= MAX_INSTRUCTION
            ),
            tr("A source can start 1 to {limit} tasks an hour.", limit=MOST_AN_HOUR): 0 < new.per_hour <= MOST_AN_HOUR,
            tr("A source can have {limit} short filters.", limit=MAX_FILTERS): (
                len(new.only) <= MAX_FILTERS and all(len(each) <= 100 for each in new.only)
            ),
        }
        if broken := next((rule for rule, holds in rules.items() if not holds), None):
            raise SourceError(broken)
        return Sources(by_name=old.by_name | {name: new})

    return config_table.change(Sources, SOURCES, apply).by_name[name]


def remove(name: str) -> None:
    existing(listed().get(name))
    parameter_store.delete(secret_of(name))
    config_table.change(
        Sources, SOURCES, lambda old: Sources(by_name={k: v for k, v in old.by_name.items() if k != name})
    )


def existing(source: Source | None) -> Source:
    """Returns the source, or raises `SourceError` if it is None."""
    if source is None:
        raise SourceError(tr("There is no source of that name."))
    return source


def secret_of(name: str) -> str:
    """Returns the name of the parameter that holds a source's signing secret."""
    return f"events/{name}"


def chosen_secret(given: str) -> str:
    """Returns the given signing secret once it is checked, or a new one if none is given.

    Some senders insist on their own.
    """
    if (given := given.strip()) and (len(given.encode()) < SHORTEST_SECRET or not parameter_store.fits(given)):
        limits = {"least": SHORTEST_SECRET, "most": parameter_store.MAX_BYTES}
        raise SourceError(tr("A signing secret has {least} to {most:,} characters.", **limits))
    return given or token_hex(32)


def describe(name: str, source: Source, api_url: str) -> str:
    kinds = ", ".join(source.only) or tr("all events")
    facts = {"kinds": kinds, "limit": source.per_hour, "model": source.model}
    if source.model:
        settings = tr("{kinds}, {limit} an hour at most, with the model {model}", **facts)
    else:
        settings = tr("{kinds}, {limit} an hour at most", **facts)
    return f"{name}: {api_url}/events/{name}\n{settings}\n{source.instruction}"
