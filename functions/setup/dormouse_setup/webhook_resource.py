"""`Custom::TelegramWebhook`: points Telegram at the stack, once everything behind the URL exists.

So it is deleted first, while the other functions still run. Its id never changes and every release has had it, so
CloudFormation deletes it only with the stack: a newer resource would also be deleted by a rollback of an upgrade.
"""

from dormouse.credentials import parameter_store
from dormouse.telegram.menu import ALLOWED_UPDATES, MAX_CONNECTIONS
from dormouse_setup import mcp_tokens
from dormouse_setup.request import Request, SetupError
from dormouse_setup.telegram_calls import call_best_effort, call_with_retries


async def apply(request: Request) -> None:
    token, secret = (
        parameter_store.read(name, fresh=True) for name in (parameter_store.BOT_TOKEN, parameter_store.WEBHOOK_SECRET)
    )
    if not token or not secret:
        raise SetupError(f"The secrets under {parameter_store.path('')} are gone from SSM. Deploy again with --guided.")
    await register(token, request.text("Url"), secret)


async def register(token: str, url: str, secret: str) -> None:
    await call_with_retries(
        token,
        lambda bot: bot.set_webhook(
            url, secret_token=secret, allowed_updates=ALLOWED_UPDATES, max_connections=MAX_CONNECTIONS
        ),
    )


async def remove(request: Request) -> None:
    await release(parameter_store.read(parameter_store.BOT_TOKEN, fresh=True), request.text("Url"))
    mcp_tokens.revoke()


async def release(token: str | None, url: str) -> None:
    """Deletes a bot's webhook, unless it has since been pointed at something else."""
    webhook = await call_best_effort(token, lambda bot: bot.get_webhook_info())
    if webhook and webhook.url == url:
        await call_best_effort(token, lambda bot: bot.delete_webhook())
