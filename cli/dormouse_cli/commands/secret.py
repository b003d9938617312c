"""The `dormouse secret` commands, which set, list and remove secrets."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import click

from dormouse_cli import secret_input
from dormouse_cli.commands.options import (
    json_option,
    stack_options,
)
from dormouse_cli.connection import Connection


@click.group()
def secret() -> None:
    """Keys and tokens that tools may use, and that the model never sees."""


@secret.command("set")
@click.argument("name")
@click.option("--host", "hosts", metavar="H", multiple=True, help="A host that may be sent it. Can be repeated.")
@stack_options
def set_(name: str, hosts: tuple[str, ...], port: int | None, stack: str | None) -> None:
    """Store a secret. Its value is asked for, or read from standard input."""
    from dormouse.credentials import named_secrets
    from dormouse.speech import endpoints

    with _attached(port, stack):
        if name in endpoints.BY_KEY_NAME:
            hosts = (_set_speech_key(name, hosts),)
        else:
            hosts = named_secrets.check(name, hosts)
            named_secrets.write(name, secret_input.read(f"Value of {name}"), hosts)
    click.echo(f"Saved {named_secrets.describe(name, hosts)}.")


@secret.command("list")
@json_option
@stack_options
def list_(as_json: bool, port: int | None, stack: str | None) -> None:
    """Show the secrets' names and hosts."""
    from dormouse.credentials import named_secrets

    with _attached(port, stack):
        listed = named_secrets.listed()
    rows = [{"name": name, "hosts": hosts} for name, hosts in listed.items()]
    text = "\n".join(named_secrets.describe(name, hosts) for name, hosts in listed.items())
    click.echo(json.dumps(rows, indent=2) if as_json else text or "There are no secrets.")


@secret.command()
@click.argument("name")
@stack_options
def rm(name: str, port: int | None, stack: str | None) -> None:
    """Remove a secret."""
    from dormouse.credentials import named_secrets, parameter_store
    from dormouse.speech import endpoints

    with _attached(port, stack):
        if service := endpoints.BY_KEY_NAME.get(name):
            parameter_store.delete(service.secret)
        else:
            named_secrets.remove(name)
    click.echo(f"Removed {name}.")


@contextmanager
def _attached(port: int | None, stack: str | None) -> Iterator[None]:
    """Attaches to the stack. A `VaultError` becomes the command's error."""
    from dormouse.credentials.named_secrets import VaultError

    with Connection.to(port, stack).attached():
        try:
            yield
        except VaultError as error:
            raise click.ClickException(str(error)) from None


def _set_speech_key(name: str, hosts: tuple[str, ...]) -> str:
    """Stores the key of a speech endpoint, and returns the server that it may go to."""
    from dormouse.credentials import parameter_store
    from dormouse.speech import endpoints
    from dormouse_cli.speech import keys

    service = endpoints.BY_KEY_NAME[name]
    if hosts:
        raise click.UsageError(f"{name} goes only to the server that its URL names. Leave --host out.")
    url = service.url.optional() or ""
    parameter_store.write(
        service.secret, endpoints.packed_key(keys.checked(service, secret_input.read(f"Value of {name}"), url), url)
    )
    return endpoints.origin_of(url)
