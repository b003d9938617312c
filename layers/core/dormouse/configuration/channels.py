"""Whom the bot may write to outside its own chats: the config table's copy of `channels.json`."""

from pydantic import Field

from dormouse.identity import Record

CHANNELS = "channels"
SECRET_PREFIX = "CHANNEL_"
"""The sending function may read only the secrets whose names begin so."""


class Channels(Record):
    secrets: dict[str, dict[str, str]] = Field(default_factory=dict)
    """By channel and recipient, the name of the secret that holds an Apprise URL."""

    @property
    def summary(self) -> str:
        return "; ".join(f"{channel}: {', '.join(names)}" for channel, names in self.secrets.items()) or "none"
