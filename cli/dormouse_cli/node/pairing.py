"""Trades a one-time code for this computer's token, and keeps that."""

import json
import re
from pathlib import Path

import click
import httpx
from pydantic import ValidationError

from dormouse.nodes.protocol import PairingResponse
from dormouse_cli.home.folder import Folder
from dormouse_cli.node import capabilities

FILE = "pairing.json"
LINK = re.compile(r"(https://[\w.:/-]+|http://(?:127\.0\.0\.1|localhost):\d+)/nodes/pair/[\w-]{1,100}", re.ASCII)


class Pairing(PairingResponse):
    """The contents of `pairing.json`: this computer's name and token, and the bot's URL. It is a stored format."""

    url: str


def client_for(url: str) -> httpx.Client:
    """Returns an HTTP client for the bot's URL.

    It uses a proxy only for HTTPS, since a proxy cannot reach this computer's loopback.
    """
    return httpx.Client(timeout=30, trust_env=url.startswith("https://"))


def refusal_in(reply: httpx.Response) -> str:
    """Returns the error message in a reply, or else its status."""
    try:
        return str(reply.json()["error"])
    except (ValueError, KeyError, TypeError):
        return f"{reply.url.host} answered HTTP {reply.status_code}."


def pair(link: str, home: Path) -> Pairing:
    if not (found := LINK.fullmatch(link.strip())):
        raise click.ClickException("Give the whole https:// link that /nodes pair NAME showed.")
    folder = Folder(home)
    # Written first, so that a folder that cannot be written does not use up the one-time code.
    if not (home / capabilities.FILE).exists():
        folder.write(capabilities.FILE, json.dumps(capabilities.NOTHING, indent=2).encode() + b"\n")
    try:
        with client_for(link) as client:
            reply = client.post(found[0])
        if not reply.is_success:
            raise click.ClickException(refusal_in(reply))
        pairing = Pairing(url=found[1], **PairingResponse.model_validate_json(reply.content).model_dump())
    except (httpx.HTTPError, httpx.InvalidURL, ValidationError) as error:
        raise click.ClickException(f"No Dormouse answers at {found[1]} ({type(error).__name__}).") from None
    folder.write(FILE, pairing.model_dump_json(indent=2).encode())
    return pairing


def load(home: Path) -> Pairing:
    try:
        return Pairing.model_validate(Folder(home).json(FILE))
    except ValidationError:
        raise click.ClickException("This computer is not paired. Send the bot /nodes pair NAME.") from None
