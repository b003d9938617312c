"""Disposes of MCP servers' tokens when the stack is deleted: revokes them where possible, and always deletes them."""

from botocore.exceptions import BotoCoreError, ClientError

from dormouse import clock
from dormouse.configuration.access import ACCESS, Access
from dormouse.credentials import parameter_store
from dormouse.log import logger
from dormouse.mcp import management, token_parameters
from dormouse.storage import config_table
from dormouse_setup.telegram_calls import call_best_effort

REVOKE_SECONDS = 80
QUEUE_SECONDS = 15


def revoke() -> None:
    """Has the `mcp_keeper` function revoke and delete the tokens.

    Its failure must not keep the stack from being deleted.
    """
    try:
        if token_parameters.by_server():
            request, start_by = management.ManagementRequest(kind="disconnect_all"), clock.now() + QUEUE_SECONDS
            management.invoke(management.KEEPER, request, seconds=REVOKE_SECONDS, start_by=start_by)
    except (management.BusyError, BotoCoreError, ClientError) as error:
        logger.warning("Could not have MCP servers' tokens revoked", reason=repr(error))


async def delete_remaining(bot_token: str | None) -> None:
    """Deletes the tokens that `mcp_keeper` did not, and tells the owner."""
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
        await call_best_effort(bot_token, lambda bot: bot.send_message(owner, text))
