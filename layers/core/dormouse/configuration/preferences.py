"""The preferences that people set with chat commands or in words, for the bot, a person or a chat.

This module defines those documents and their ids. `storage.config_table` reads and writes them, like any other
document. Settings that only a deploy changes are in `runtime.env_vars`.
"""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, Self
from zoneinfo import ZoneInfo

from pydantic import Field, model_validator

from dormouse import clock
from dormouse.formats import time_zones
from dormouse.identity import Record
from dormouse.llm import choices
from dormouse.llm.choices import Effort
from dormouse.runtime import env_vars
from dormouse.storage import config_table

GENERAL = "general"
MINUTES_A_DAY = 1440
MODEL_ID = r"[\w.:/@-]{1,200}"


class BotPreferences(Record):
    """The owner's preferences for the whole bot."""

    chosen_model: str | None = None
    rich_messages: bool = True
    """Whether rich messages may be sent. False turns them off in every chat."""
    keeps_cache_warm: bool = True
    """Whether a chat's prompt cache may be renewed during a pause."""
    reloaded_at: float = 0
    """The time of the owner's latest reload. No function may go on using a secret that it read before this."""

    @property
    def model(self) -> str:
        """The id of the model for chats that have none of their own."""
        return choices.model_id(self.chosen_model or env_vars.MODEL())


class RevertingPreferences(Record):
    """The base class of preferences that can be changed for a while.

    A change ends when the document is read after its time, so nothing has to be running at that moment.
    """

    reverts: dict[str, tuple[int, Any]] = Field(default_factory=dict)
    """For each field that is changed for a while: the last second of the change, and the value that comes back."""

    @model_validator(mode="before")
    @classmethod
    def _end_expired_changes(cls, stored: dict[str, Any]) -> dict[str, Any]:
        reverts, now = stored.get("reverts", {}), int(clock.now())
        restored = {name: value for name, (until, value) in reverts.items() if until < now}
        return stored | restored | {"reverts": {name: each for name, each in reverts.items() if name not in restored}}

    def changed(self, fields: Mapping[str, object], until: int | None = None) -> Self:
        """Returns a copy with these fields changed, for good or up to a time.

        After one temporary change on top of another, the value from before both comes back.
        """
        reverts = {name: each for name, each in self.reverts.items() if name not in fields}
        if until:
            reverts |= {name: (until, getattr(self.reverted(), name)) for name in fields}
        return self.model_copy(update={**fields, "reverts": reverts})

    def reverted(self) -> Self:
        """Returns the preferences as they will be once every temporary change is over."""
        return self.model_copy(update={name: value for name, (_, value) in self.reverts.items()} | {"reverts": {}})


class PersonPreferences(RevertingPreferences):
    """One person's preferences, which hold in every chat."""

    name: str | None = None
    """What they want to be called, in place of their name in Telegram."""
    answer_length: str | None = None
    """Either "short" or "detailed", or None for the usual length."""
    timezone: str | None = None
    language: str | None = None
    """The tag of the language that they have chosen in place of their Telegram app's."""
    quiet: tuple[int, int] | None = None
    """The start and end of the hours in which tasks make no sound, in minutes after midnight."""

    def is_quiet(self, at: datetime, assumed_zone: str | None = None) -> bool:
        local = at.astimezone(ZoneInfo(self.zone or assumed_zone or "UTC"))
        start, end = self.quiet or (0, 0)
        return (local.hour * 60 + local.minute - start) % MINUTES_A_DAY < (end - start) % MINUTES_A_DAY

    @property
    def zone(self) -> str | None:
        """The person's time zone, or else the deployment's."""
        stored = self.timezone or env_vars.TIMEZONE.optional()
        return time_zones.as_meant(stored) if stored else None


class ChatPreferences(RevertingPreferences):
    """The preferences of one chat."""

    verbose: int = 1
    chosen_model: str | None = None
    """The model for this chat and its jobs, in place of the bot's."""
    effort: Effort | None = None
    """How hard the model thinks in this chat, if someone has chosen that."""
    listens: bool = False
    """Whether every message in this group is taken to be for the bot."""
    rich_messages: bool = True
    """Whether rich messages are sent here.

    False sends tables and formulas as plain text, which an old Telegram app can show.
    """
    former_id: int | None = None
    """The id that this supergroup had as a plain group."""
    upgraded_to: int | None = None
    """The id of the supergroup that this group became."""
    linked_at: int = 0
    """When `upgraded_to` was stored under `former_id`. Earlier releases did not store it."""

    def model(self, bot: BotPreferences) -> str:
        """Returns the id of the model that answers in this chat."""
        return choices.model_id(self.chosen_model) if self.chosen_model else bot.model


def person_id(user_id: int) -> str:
    """Returns the id of a person's `PersonPreferences` document."""
    return f"person:{user_id}"


def chat_id(id_: int) -> str:
    """Returns the id of a chat's `ChatPreferences` document."""
    return f"chat:{id_}"


def of_chat(id_: int) -> tuple[BotPreferences, ChatPreferences]:
    """Returns the bot's preferences and a chat's. An upgraded group is found by either of its ids."""
    documents = config_table.Snapshot(GENERAL, chat_id(id_))
    chat = documents.read(ChatPreferences, chat_id(id_))
    if chat.upgraded_to:
        chat = config_table.read(ChatPreferences, chat_id(chat.upgraded_to))
    return documents.read(BotPreferences, GENERAL), chat


def allows_rich_messages(id_: int) -> bool:
    """Returns whether rich messages are on, both for the bot and in this chat."""
    bot, chat = of_chat(id_)
    return bot.rich_messages and chat.rich_messages
