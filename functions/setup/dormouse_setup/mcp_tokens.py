"""MCP servers' tokens, as the stack is deleted: revoked where that is possible, and deleted in any case."""

from botocore.exceptions import BotoCoreError, ClientError

from dormouse import clock
from dormouse.configuration.access import ACCESS, Access
from dormouse.credentials import parameter_store
from dormouse.log import logger
from dormouse.mcp import management, token_parameters
from dormouse.storage import config_table
from dormouse_setup.telegram_calls import attempt

REVOKE_SECONDS = 80
QUEUE_SECONDS = 15


def revoke() -> None:
    """Has the keeper revoke and delete them. Its failure must not keep the stack from being deleted."""
    try:
        if token_parameters.by_server():
            errand, start_by = management.ManagementRequest(kind="disconnect_all"), clock.now() + QUEUE_SECONDS
            management.invoke(management.KEEPER, errand, seconds=REVOKE_SECONDS, start_by=start_by)
    except (management.BusyError, BotoCoreError, ClientError) as error:
        logger.warning("Could not have MCP servers' tokens revoked", reason=repr(error))


async def delete_remaining(bot_token: str | None) -> None:
    """Deletes what the keeper did not, and tells the owner."""
    remaining = {server: names for server, names in token_parameters.by_server().items() if names}
    if not remaining:
        return
    for names in remaining.values():
        for name in names:
            parameter_store.delete(name)
    text = (
        f"The bot is being deleted. I have deleted any tokens for {', '.join(sorted(remaining))}, but could not have "
        "them revoked. Withdraw the bot's access in your account there."
    )
    logger.warning(text)
    if owner := config_table.read(Access, ACCESS).owner_id:
        await attempt(bot_token, lambda bot: bot.send_message(owner, text))
