"""`channels.json`: the recipients outside Telegram, and the Apprise URLs that it names."""

import logging
import re
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from dormouse.configuration.channels import CHANNELS, SECRET_PREFIX, Channels
from dormouse.credentials import named_secrets
from dormouse.storage import config_table
from dormouse_cli import env_file
from dormouse_cli.home import validation
from dormouse_cli.home.document import DocumentPart
from dormouse_cli.home.folder import Folder, HomeError


def _secret_name(given: str) -> str:
    if not (found := re.fullmatch(rf"\$\{{({SECRET_PREFIX}[A-Z0-9_]{{1,56}})\}}", given.strip())):
        raise ValueError(
            f"a URL holds a token, so write only ${{{SECRET_PREFIX}NAME}} here, and {SECRET_PREFIX}NAME=URL in .env"
        )
    return found[1]


def _name(given: str) -> str:
    if not re.fullmatch(r"[\w@#.+-]{1,64}", given):
        raise ValueError("a name is up to 64 letters, digits and _@#.+-, with no space")
    return given


Name = Annotated[str, AfterValidator(_name)]
Recipients = Annotated[dict[Name, Annotated[str, AfterValidator(_secret_name)]], Field(min_length=1, max_length=50)]


class ChannelsFile(validation.FileModel):
    """The contents of `channels.json`."""

    channels: dict[Name, Recipients] = Field(default_factory=dict, max_length=20)


class ChannelsPart(DocumentPart[Channels]):
    """Syncs `channels.json` with the stored channels."""

    file, id, kind = "channels.json", CHANNELS, Channels

    def parse(self, given: Any, folder: Folder) -> Channels:
        channels = Channels(secrets=validation.parse(ChannelsFile, self.file, _without_comments(given)).channels)
        for name, url in _given_urls(channels, folder).items():
            _check_url(name, url)
        return channels

    def dump(self, document: Channels) -> dict[str, Any]:
        listed = document.secrets.items()
        return {"channels": {channel: {who: f"${{{name}}}" for who, name in each.items()} for channel, each in listed}}

    def finish(self, folder: Folder) -> Iterable[str]:
        """Stores the URLs as secrets. A URL that is not given here stays as it was stored."""
        channels = config_table.read(Channels, CHANNELS)
        urls = _given_urls(channels, folder)
        for name in _secrets_of(channels):
            stored = named_secrets.read(name, fresh=True)
            if name in urls and (stored is None or stored.value != urls[name]):
                try:
                    named_secrets.write(name, urls[name], ())
                except named_secrets.VaultError as error:
                    raise HomeError(f"{self.file}: {name}: {error}") from None
                yield f"Stored {name} as a secret."
            elif stored is None:
                yield f"{name} is not set. Put it in .env and push again, or run `dormouse secret set {name}`."


def _without_comments(given: Any, depth: int = 3) -> Any:
    if not depth or not isinstance(given, dict):
        return given
    return {k: _without_comments(v, depth - 1) for k, v in given.items() if not k.startswith(("_", "$", "//"))}


def _secrets_of(channels: Channels) -> list[str]:
    return sorted({name for each in channels.secrets.values() for name in each.values()})


def _given_urls(channels: Channels, folder: Folder) -> dict[str, str]:
    return {name: url.strip() for name, url in env_file.values(folder.root / ".env", _secrets_of(channels)).items()}


def _check_url(name: str, url: str) -> None:
    import apprise  # Slow to load, and most folders name no channel.

    logging.getLogger(apprise.LOGGER_NAME).propagate = False  # Its complaints quote the URL.
    try:
        named_secrets.packed(name, url, ())
    except named_secrets.VaultError as error:
        raise HomeError(f"channels.json: {name}: {error}") from None
    if apprise.Apprise.instantiate(url) is None:
        raise HomeError(f"channels.json: {name} is not a URL that Apprise can use, such as discord://ID/TOKEN.")
