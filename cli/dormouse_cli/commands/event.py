"""The `dormouse event` commands, which manage the sources of signed webhooks."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

import click

from dormouse_cli.commands.options import (
    json_option,
    stack_options,
)
from dormouse_cli.connection import Connection


@click.group()
def event() -> None:
    """Sources of signed webhooks, whose events start a task."""


@event.command()
@click.argument("name")
@click.argument("instruction")
@click.option("--only", metavar="KIND", multiple=True, help="Such as push or issues.opened. Can be repeated.")
@click.option("--per-hour", default=20, show_default=True, help="The most tasks that it may start.")
@click.option("--model", default="default", help="The model of its tasks, such as small. By default the chat's.")
@stack_options
def add(
    name: str, instruction: str, only: tuple[str, ...], per_hour: int, model: str, port: int | None, stack: str | None
) -> None:
    """Make or replace a source, and print its address and a new signing secret."""
    from dormouse.configuration import event_sources
    from dormouse.configuration.access import ACCESS, Access
    from dormouse.credentials import parameter_store
    from dormouse.identity import Caller, Conversation, Role
    from dormouse.money import model_choice
    from dormouse.storage import config_table

    with _attached(port, stack) as url:
        if (owner_id := config_table.read(Access, ACCESS).owner_id) is None:
            raise click.ClickException("The bot has no owner yet. Open the claim link first.")
        owner, chat = Caller(user_id=owner_id, name="Owner", role=Role.OWNER), Conversation(chat_id=owner_id)
        source = event_sources.Source(
            instruction=instruction.strip(),
            conversation=chat,
            creator=owner,
            only=only,
            per_hour=per_hour,
            model=model_choice.checked(model, chat, Role.OWNER),
        )
        event_sources.change(name, lambda _: source)
        parameter_store.write(event_sources.secret_of(name), secret := event_sources.chosen_secret(""))
    click.echo(f"URL: {url}/events/{name}\nSecret: {secret}")


@event.command("list")
@json_option
@stack_options
def list_(as_json: bool, port: int | None, stack: str | None) -> None:
    """Show the sources."""
    from dormouse.configuration import event_sources

    with _attached(port, stack) as url:
        listed = event_sources.listed().items()
    fields = {"instruction", "only", "per_hour", "model"}
    rows = [
        {"name": name, "url": f"{url}/events/{name}"} | source.model_dump(include=fields) for name, source in listed
    ]
    text = "\n\n".join(event_sources.describe(name, source, url) for name, source in listed)
    click.echo(json.dumps(rows, indent=2) if as_json else text or "There are no sources.")


@event.command("model")
@click.argument("name")
@click.argument("model")
@stack_options
def set_model(name: str, model: str, port: int | None, stack: str | None) -> None:
    """Choose the model of a source's tasks. With `default` it is the chat's."""
    from dormouse.configuration import event_sources
    from dormouse.identity import Role
    from dormouse.money import model_choice

    with _attached(port, stack) as url:
        where = event_sources.existing(event_sources.listed().get(name)).conversation
        update = {"model": model_choice.checked(model, where, Role.OWNER)}
        source = event_sources.change(name, lambda old: event_sources.existing(old).model_copy(update=update))
    click.echo(event_sources.describe(name, source, url))


@event.command()
@click.argument("name")
@stack_options
def rm(name: str, port: int | None, stack: str | None) -> None:
    """Remove a source and its secret."""
    from dormouse.configuration import event_sources

    with _attached(port, stack):
        event_sources.remove(name)
    click.echo(f"Removed {name}.")


@contextmanager
def _attached(port: int | None, stack: str | None) -> Iterator[str]:
    """Attaches to the stack and yields its API's URL. A refused change becomes the command's error."""
    from dormouse.configuration.event_sources import SourceError
    from dormouse.money.model_choice import ModelChoiceError
    from dormouse.runtime import env_vars

    with Connection.to(port, stack).attached():
        try:
            yield env_vars.API_URL()
        except (SourceError, ModelChoiceError) as error:
            raise click.ClickException(str(error)) from None
