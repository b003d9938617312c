"""Checks of the bot as Telegram sees it."""

from urllib.parse import urlsplit

from dormouse import clock, i18n
from dormouse.configuration.access import ACCESS, Access
from dormouse.credentials import parameter_store
from dormouse.runtime import env_vars
from dormouse.storage import config_table
from dormouse.text import duration
from dormouse_cli.bot_client import BotApiError, BotClient
from dormouse_cli.connection import Connection
from dormouse_cli.doctor.finding import Findings, failed, ok, warning

RECENT_SECONDS = 86_400
NETWORK = "Check this computer's network, and try again."


def _client() -> BotClient:
    return BotClient(env_vars.TELEGRAM_API_URL(), parameter_store.read(parameter_store.BOT_TOKEN, fresh=True) or "none")


def token(connection: Connection) -> Findings:
    """Checks that Telegram accepts the token, and that the bot has an owner and is not paused."""
    how = "set TELEGRAM_BOT_TOKEN and start again" if connection.endpoint else "run `dormouse deploy --rotate token`"
    try:
        yield ok(f"Telegram knows @{_client().call('getMe')['username']}.")
    except BotApiError as error:
        yield failed(f"{error}.", f"Copy the token from @BotFather, and {how}." if error.is_bad_token else NETWORK)
    access = config_table.read(Access, ACCESS)
    if access.owner_id is None:
        yield warning("The bot has no owner, so it serves nobody.", "Open the link that it gave you when it started.")
    if access.paused_at:
        yield warning("The bot is paused.", "Send it /resume.")


def webhook(connection: Connection) -> Findings:
    """Checks that updates come to this stack, and reports Telegram's last error if it is recent."""
    try:
        info = _client().call("getWebhookInfo")
    except BotApiError as error:
        yield failed(f"{error}.", "Mend the token first." if error.is_bad_token else NETWORK)
        return
    host, pending = urlsplit(info["url"]).hostname or "", info["pending_update_count"]
    if connection.endpoint and host:
        yield failed(f"Updates go to {host}, not here.", "Make a second bot with @BotFather for local use.")
    elif connection.endpoint:
        yield ok("A local stack polls for updates.")
    elif not host:
        yield failed("No webhook is set, so no message arrives.", "Run `dormouse deploy`.")
    elif host.partition(".")[0] != (urlsplit(env_vars.API_URL()).hostname or "").partition(".")[0]:
        yield failed(f"Updates go to {host}, not to this stack.", "Run `dormouse deploy --take-over`.")
    else:
        yield ok(f"Updates come to this stack; {pending} pending.")
    if (age := clock.now() - info.get("last_error_date", 0)) < RECENT_SECONDS:
        text = f"Telegram's last error, {duration(age)} ago: {info.get('last_error_message')}"
        yield (failed if pending else warning)(text, "See `dormouse logs --errors --function webhook`.")


def menu(connection: Connection) -> Findings:
    """Checks that Telegram has the command menu in each language."""
    client = _client()
    try:
        missing = [
            name
            for code, name in i18n.LANGUAGES.items()
            if not client.call("getMyCommands", language_code="" if code == i18n.ENGLISH else code)
        ]
    except BotApiError as error:
        yield warning(f"{error}.", "Mend the token first." if error.is_bad_token else NETWORK)
        return
    if missing:
        fix = "To have it in your own chat, send the bot /language and the language."
        yield warning(f"Telegram has no command menu in {', '.join(missing)}.", fix)
    else:
        yield ok(f"Telegram has the command menu in {len(i18n.LANGUAGES)} languages.")
