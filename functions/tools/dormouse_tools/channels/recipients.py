"""Looks up the recipients that the owner named, and defines the parameters that both tools take."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator, Field

from dormouse.configuration.channels import CHANNELS, SECRET_PREFIX, Channels
from dormouse.credentials import named_secrets
from dormouse.sdk import ToolError, grants
from dormouse.storage import config_table
from dormouse.text import well_formed
from dormouse_tools.channels.delivery import Delivery, Format, deliver

GRANTS = grants.table("config", "BatchGetItem") + grants.secret(f"{named_secrets.FOLDER}/{SECRET_PREFIX}*")


def _require_text(content: str) -> str:
    if not content.strip():
        raise ValueError("it is empty")
    return well_formed(content)


Name = Annotated[str, Field(max_length=64)]
Channel = Annotated[Name, Field(description="As the owner named it, such as discord")]
Content = Annotated[str, Field(max_length=8000), AfterValidator(_require_text)]


def secrets_of(channel: str, names: Iterable[str]) -> dict[str, str]:
    """Returns the name of each recipient's secret, once per recipient. One wrong name refuses them all."""
    channels = config_table.read(Channels, CHANNELS)
    if not channels.secrets:
        raise ToolError("There are no recipients. The owner names them in channels.json, in the home folder.")
    known = channels.secrets.get(channel, {})
    if wrong := [name for name in names if name not in known]:
        raise ToolError(f'Nothing was sent: "{channel}" has no recipient "{wrong[0]}". There are: {channels.summary}.')
    return {name: known[name] for name in names}


def send(secret: str, content: str, format_: Format) -> Delivery:
    """Sends `content` to the Apprise URL that the named secret holds."""
    if (url := named_secrets.read(secret, fresh=True)) is None:
        return Delivery(fate="failed", cause=f"the owner has not set the secret {secret}")
    return deliver(url.value, content, format_)
