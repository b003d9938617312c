"""Checks the bot token and the model key before anything is created, and asks again for one that is refused."""

import re
from collections.abc import Callable
from urllib.parse import quote

import click
import httpx

from dormouse_cli import secret_input
from dormouse_cli.bot_client import BotApiError, BotClient, http_client
from dormouse_cli.deploy.parameters import ANTHROPIC_URL, NO_KEY, ask

TRIES = 3
REFUSALS = (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN)


class RefusedError(click.ClickException):
    """A token or a key is wrong, so another one may work."""


class NoAnswerError(click.ClickException):
    """The model's server could not be reached."""


def accepted(name: str, value: str, check: Callable[[str], object]) -> str:
    """Returns the first value of a secret parameter that passes the check. Only a terminal is asked for another."""
    for _ in range(TRIES - 1 if secret_input.is_terminal() else 0):
        try:
            check(value)
        except RefusedError as error:
            click.echo(error.message, err=True)
            value = ask(name)
        else:
            return value
    check(value)
    return value


def check_token(api_url: str, token: str, own_api: str | None, take_over: bool) -> str:
    """Returns the bot's username.

    Raises if the token is bad or, without `take_over`, if the bot serves something else.
    """
    bad = "Telegram does not accept the bot token. Copy it again from @BotFather (/mybots, API Token)."
    if not re.fullmatch(r"\d+:[\w-]+", token, re.ASCII):
        raise RefusedError(bad)
    try:
        bot = BotClient(api_url, token)
        name, webhook = str(bot.call("getMe")["username"]), bot.call("getWebhookInfo")["url"]
    except BotApiError as error:
        raise (RefusedError(bad) if error.is_bad_token else click.ClickException(f"{error}.")) from None
    if webhook and not take_over and not webhook.startswith(f"https://{own_api}."):
        raise click.ClickException(
            f"@{name} already sends its messages to {httpx.URL(webhook).host}. "
            "Each stack needs a bot of its own; to move this one here, add --take-over."
        )
    return name


def check_key(base_url: str, key: str, model: str) -> None:
    """Checks the key by looking the model up, which is free.

    Another server than Anthropic's may not offer that, and is then sent an empty message.
    """
    if not re.fullmatch(r"[!-~]+", key):
        raise RefusedError("The Anthropic key holds a space or an unusual character. Copy it again.")
    base_url = base_url.rstrip("/")
    status = _status("GET", base_url, f"models/{quote(model, safe='')}", key)
    is_unclear = base_url != ANTHROPIC_URL and status != httpx.codes.OK
    if status == httpx.codes.UNAUTHORIZED or (is_unclear and _refuses_messages(base_url, key)):
        raise RefusedError(f"{base_url} does not accept the key. Copy it again, or make a new one.")
    if status == httpx.codes.NOT_FOUND and base_url == ANTHROPIC_URL:
        raise click.ClickException(f"This key has no model {model}. Choose another with --set Model=ID.")


def needs_new_key(base_url: str, key: str) -> bool:
    """Returns whether a server refuses the key that the bot has, which may be `NO_KEY`, and says so.

    A server that this computer cannot reach only gets a warning, since AWS may reach it.
    """
    try:
        is_refused = _refuses_messages(base_url.rstrip("/"), key)
    except NoAnswerError as error:
        click.echo(f"{error.message} If it needs a key, run `dormouse deploy --rotate key` afterwards.", err=True)
        return False
    if is_refused:
        click.echo(f"{base_url} {'needs a key' if key == NO_KEY else 'does not accept the stored key'}.", err=True)
    return is_refused


def _refuses_messages(base_url: str, key: str) -> bool:
    """Sends an empty request for a message. It is free: a server that accepts the key rejects it as invalid."""
    return _status("POST", base_url, "messages", key) in REFUSALS


def _status(method: str, base_url: str, path: str, key: str) -> int:
    headers = {"Authorization": f"Bearer {key}", "anthropic-version": "2026-10-21"}
    try:
        with http_client(base_url, 15) as client:
            url = f"{base_url}/v1/{path}"
            return client.request(method, url, headers=headers, json={} if method == "POST" else None).status_code
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise NoAnswerError(f"{base_url} did not answer ({type(error).__name__}).") from None
