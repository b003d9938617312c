"""What people choose with commands: documents of the config table, and their ids."""

from datetime import datetime
from zoneinfo import ZoneInfo

from dormouse.identity import Record
from dormouse.runtime import env_vars
from dormouse.storage import config_table

GENERAL = "general"
MINUTES_A_DAY = 1440
MODEL_ID = r"[\w.:/@-]{1,200}"


class BotPreferences(Record):
    chosen_model: str | None = None
    rich_messages: bool = True
    """False turns them off in every chat."""
    reloaded_at: float = 0
    """No function may go on using a secret that it read before this."""

    @property
    def model(self) -> str:
        return self.chosen_model or env_vars.MODEL()


class PersonPreferences(Record):
    timezone: str | None = None
    quiet: tuple[int, int] | None = None
    """From when until when tasks make no sound, in minutes after midnight."""

    def is_quiet(self, at: datetime) -> bool:
        local = at.astimezone(ZoneInfo(self.zone or "UTC"))
        start, end = self.quiet or (0, 0)
        return (local.hour * 60 + local.minute - start) % MINUTES_A_DAY < (end - start) % MINUTES_A_DAY

    @property
    def zone(self) -> str | None:
        return self.timezone or env_vars.TIMEZONE.optional()


class ChatPreferences(Record):
    verbose: int = 1
    listens: bool = False
    """In a group: every message is for the bot."""
    rich_messages: bool = True
    """False sends tables and formulas as plain text, which an old Telegram app can show."""
    former_id: int | None = None


def person_id(user_id: int) -> str:
    return f"person:{user_id}"


def chat_id(id_: int) -> str:
    return f"chat:{id_}"


def allows_rich_messages(id_: int) -> bool:
    """Whether they are on, both for the bot and in this chat."""
    documents = config_table.Snapshot(GENERAL, chat_id(id_))
    return (
        documents.read(BotPreferences, GENERAL).rich_messages
        and documents.read(ChatPreferences, chat_id(id_)).rich_messages
    )
