"""Checks the bot token and the model key before anything is built."""

import re
from urllib.parse import quote

import click
import httpx

from dormouse_cli.bot_client import BotApiError, BotClient, http_client
from dormouse_cli.deploy.parameters import ANTHROPIC_URL


def check_token(api_url: str, token: str, own_api: str | None, take_over: bool) -> str:
    """Returns the bot's username.

    Raises if the token is bad or, without `take_over`, if the bot serves something else.
    """
    bad = "Telegram does not accept the bot token. Copy it again from @BotFather (/mybots, API Token)."
    if not re.fullmatch(r"\d+:[\w-]+", token, re.ASCII):
        raise click.ClickException(bad)
    try:
        bot = BotClient(api_url, token)
        name, webhook = str(bot.call("getMe")["username"]), bot.call("getWebhookInfo")["url"]
    except BotApiError as error:
        raise click.ClickException(bad if error.is_bad_token else f"{error}.") from None
    if webhook and not take_over and not webhook.startswith(f"https://{own_api}."):
        raise click.ClickException(
            f"@{name} already sends its messages to {httpx.URL(webhook).host}. "
            "Each stack needs a bot of its own; to move this one here, add --take-over."
        )
    return name


def check_key(base_url: str, key: str, model: str) -> None:
    """Checks the key by looking the model up, which is free.

    Another server than Anthropic's may not offer that, so only its refusal of the key counts.
    """
    if not re.fullmatch(r"[!-~]+", key):
        raise click.ClickException("The Anthropic key holds a space or an unusual character. Copy it again.")
    base_url, headers = base_url.rstrip("/"), {"Authorization": f"Bearer {key}", "anthropic-version": "2026-10-21"}
    try:
        reply = http_client(base_url, 15).get(f"{base_url}/v1/models/{quote(model, safe='')}", headers=headers)
    except httpx.HTTPError as error:
        raise click.ClickException(f"{base_url} did not answer ({type(error).__name__}).") from None
    if reply.status_code == httpx.codes.UNAUTHORIZED:
        raise click.ClickException(f"{base_url} does not accept the key. Copy it again, or make a new one.")
    if reply.status_code == httpx.codes.NOT_FOUND and base_url == ANTHROPIC_URL:
        raise click.ClickException(f"This key has no model {model}. Choose another with --set Model=ID.")
