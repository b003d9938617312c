"""The recipients that the bot may write to outside its own chats: the config table's copy of `channels.json`."""

from pydantic import Field

from dormouse.identity import Record

CHANNELS = "channels"
SECRET_PREFIX = "CHANNEL_"
"""The prefix of the channels' secrets. The sending function may read no others."""


class Channels(Record):
    """The owner's outbound channels and their recipients."""

    secrets: dict[str, dict[str, str]] = Field(default_factory=dict)
    """The name of the secret that holds each Apprise URL, by channel and recipient."""

    @property
    def summary(self) -> str:
        return "; ".join(f"{channel}: {', '.join(names)}" for channel, names in self.secrets.items()) or "none"
