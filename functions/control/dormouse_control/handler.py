"""The control function's entry point: runs a chat's waiting commands in order.

The webhook starts it, and Lambda retries it after a failure. After that the sweep does.
"""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from dormouse import i18n
from dormouse.configuration.group_upgrades import MergeRequest
from dormouse.configuration.settings_request import SettingsRequest
from dormouse.i18n import tr
from dormouse.log import logger
from dormouse.messaging.entry import CommandWakeUp, InboxEntry
from dormouse.messaging.inbox import REMEMBER_SECONDS, Inbox
from dormouse.runtime import aws, env_vars, event_loop
from dormouse.telegram.errors import UnavailableError
from dormouse.telegram.pieces import CLOSE
from dormouse_control import commands, notices, outgoing, pressed_buttons, upgraded_groups
from dormouse_control.command_io import CommandReply, UsageError
from dormouse_control.settings import tool_requests

env_vars.require(env_vars.STACK, env_vars.TELEGRAM_API_URL, env_vars.table("config"), env_vars.table("inbox"))

LEASE_SECONDS = 50  # Longer than the function may run, and over before Lambda's first retry.
NOTICE_SECONDS = 90 * 86_400


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> dict[str, Any] | None:
    if "settings" in event:
        return event_loop.run(tool_requests.carry_out(SettingsRequest.model_validate(event))).model_dump()
    if "merge" in event:
        upgraded_groups.merge(MergeRequest.model_validate(event))
    elif "warm" not in event:
        _run_commands(CommandWakeUp.model_validate(event).chat_id)
    return None


def _run_commands(chat_id: int) -> None:
    command_inbox = Inbox.of_commands(chat_id)
    # The invocation that leases the oldest command checks for more afterwards, so a second one can simply return.
    while (waiting := command_inbox.waiting()) and command_inbox.lease(waiting[0].id, LEASE_SECONDS):
        entry = waiting[0]
        with i18n.language(entry.caller.language):
            event_loop.run(outgoing.send_unsent(entry) if entry.unsent else _answer(entry))
        if entry.by_button:
            pressed_buttons.drop_repeats(entry)
        command_inbox.settle(entry.id, NOTICE_SECONDS if entry.notice else REMEMBER_SECONDS)


async def _answer(entry: InboxEntry) -> None:
    """Runs one command, or composes one notice, and sends the replies."""
    has_run = False
    try:
        replies = await _replies_to(entry)
    except UsageError as error:
        replies = [CommandReply(str(error))]
    except UnavailableError:
        raise
    except Exception as error:
        if aws.is_outage(error):  # The command stays in the inbox, and is run again.
            raise
        logger.exception("A command failed")
        replies = [] if entry.notice else [CommandReply(tr("That command failed on my side. Please try again."))]
    else:
        has_run = True
    # A reply pushes a list's other buttons under the finger, so the edit that makes them count as new comes first.
    # Any other edit comes last, so that a rate limit on edits does not hold up the reply.
    is_list = any(reply.spends for reply in replies)
    if entry.by_button and is_list:
        await pressed_buttons.update(entry, replies)
    await outgoing.send_replies(entry, replies)
    if entry.by_button and has_run and not is_list:
        await pressed_buttons.update(entry, replies)


async def _replies_to(entry: InboxEntry) -> list[CommandReply]:
    if entry.notice:
        return await notices.compose(entry)
    return [] if entry.said.text == CLOSE else [await commands.run(entry)]
