"""Reads the speech endpoints' keys from the owner's settings, and stores each with the server that it is for.

They are no template parameters, since `sam deploy --guided` would demand an answer for each.
"""

import re
from pathlib import Path
from typing import Any

import click

from dormouse.credentials import parameter_store
from dormouse.speech import endpoints
from dormouse.speech.endpoints import Service
from dormouse_cli import env_file

MAX_LENGTH = 3000


def from_settings(service: Service, url: str, file: Path = Path(".env")) -> str | None:
    """Returns the key for this URL from the environment, or else from the file, if there is one."""
    given = env_file.values(file, [service.key_name]).get(service.key_name, "").strip()
    return checked(service, given, url) if given else None


def checked(service: Service, given: str, url: str) -> str:
    """Returns a key without the white space around it. Raises if it cannot be one, or has no server to go to."""
    if not url:
        raise click.ClickException(
            f"{service.key_name} has no server to go to. Set {service.url.name}, or {service.parameter}Url on AWS."
        )
    if not re.fullmatch(rf"[!-~]{{1,{MAX_LENGTH}}}", key := given.lstrip("\ufeff").strip()):
        raise click.ClickException(
            f"{service.key_name} must be up to {MAX_LENGTH:,} ASCII characters, with no space. Copy it again."
        )
    return key


def store(ssm: Any, stack: str, service: Service, key: str, url: str) -> None:
    value = parameter_store.encode(endpoints.packed_key(key, url))
    ssm.put_parameter(Name=f"/dormouse/{stack}/{service.secret}", Value=value, Type="SecureString", Overwrite=True)
