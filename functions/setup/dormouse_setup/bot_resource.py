"""`Custom::Bot`: checks the token, stores the secrets and sets the command menus."""

import hashlib
import re
from secrets import token_urlsafe

from dormouse import log
from dormouse.configuration.access import ACCESS, Access
from dormouse.credentials import parameter_store
from dormouse.formats.time_zones import UnknownZoneError, find_zone, is_key
from dormouse.runtime import env_vars
from dormouse.speech import endpoints
from dormouse.storage import config_table
from dormouse_setup import mcp_tokens, menus, webhook_resource
from dormouse_setup.request import Request, SetupError
from dormouse_setup.telegram_calls import BAD_TOKEN, call_best_effort, call_with_retries

NO_KEY = "none"
MAX_STACK_NAME = 28  # With "_tool_" and a tool's name it must fit the 64 characters of a function's name.


async def apply(request: Request) -> dict[str, str]:
    """Creates or updates the resource, and returns its attributes: the link to the bot and the token's fingerprint."""
    given_token, key = request.text("BotToken"), request.text("AnthropicApiKey")
    log.conceal(given_token)
    _check_settings(request.text("Timezone"), key)
    stored_token = parameter_store.read(parameter_store.BOT_TOKEN, fresh=True)
    # A parameter that did not change must not undo a rotation made in SSM.
    token = given_token if request.changes("BotToken") or not stored_token else stored_token
    if not re.fullmatch(r"\d+:[\w-]+", token, re.ASCII):
        raise SetupError(BAD_TOKEN)
    me = await call_with_retries(token, lambda bot: bot.get_me())
    await menus.register(token)

    secret = _read_or_generate(parameter_store.WEBHOOK_SECRET)
    if stored_token and stored_token.partition(":")[0] != str(me.id):
        await webhook_resource.release(stored_token, request.text("WebhookUrl"))
        if request.action == "Update":  # A rollback may come here and never reach the webhook's own resource.
            await webhook_resource.register(token, request.text("WebhookUrl"), secret)
    if token != stored_token:
        parameter_store.write(parameter_store.BOT_TOKEN, token)
    if request.changes("AnthropicApiKey"):
        if key.lower() in (NO_KEY, ""):
            parameter_store.delete(parameter_store.ANTHROPIC_KEY)
        else:
            parameter_store.write(parameter_store.ANTHROPIC_KEY, key)
    config_table.change(
        config_table.BotIdentity,
        config_table.BOT,
        lambda _: config_table.BotIdentity(id=me.id, username=me.username or ""),
    )

    link = f"https://t.me/{me.username}"
    if config_table.read(Access, ACCESS).owner_id is None:
        link += f"?start={_read_or_generate(parameter_store.CLAIM_CODE)}"
    return {"Link": link, "TokenFingerprint": hashlib.sha256(token.encode()).hexdigest()[:12]}


async def remove(request: Request) -> None:
    """Deletes the command menus, any MCP tokens that remain, and the stack's own secrets."""
    token = parameter_store.read(parameter_store.BOT_TOKEN, fresh=True)
    webhook = await call_best_effort(token, lambda bot: bot.get_webhook_info())
    if token and webhook and not webhook.url:  # Otherwise another stack has taken the bot over, menu and all.
        await menus.remove(token)
    await mcp_tokens.delete_remaining(token)
    for name in (
        parameter_store.ANTHROPIC_KEY,
        *(service.secret for service in endpoints.SERVICES),
        parameter_store.WEBHOOK_SECRET,
        parameter_store.CLAIM_CODE,
        parameter_store.BOT_TOKEN,
    ):
        parameter_store.delete(name)


def _check_settings(timezone: str, key: str) -> None:
    if len(env_vars.STACK()) > MAX_STACK_NAME:
        raise SetupError(f"The stack's name is too long: use {MAX_STACK_NAME} characters at most.")
    if not re.fullmatch(r"[!-~]*", key):
        raise SetupError("The Anthropic key holds a space or an unusual character. Copy it again.")
    try:
        if timezone and not is_key(timezone):  # The functions get the parameter as it is written.
            raise SetupError(f'Write the time zone "{timezone}" as {find_zone(timezone).key}.')
    except UnknownZoneError as error:
        raise SetupError(str(error)) from None


def _read_or_generate(name: str) -> str:
    """Returns the random secret stored under a name, and creates it first if there is none."""
    if (value := parameter_store.read(name, fresh=True)) is None:
        value = token_urlsafe(32)
        parameter_store.write(name, value)
    return value
