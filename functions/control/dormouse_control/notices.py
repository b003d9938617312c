"""Composes the notices that the bot sends unasked and with no model, such as the refusal of a stranger."""

from dormouse.configuration import group_upgrades
from dormouse.configuration.access import ACCESS, Access
from dormouse.identity import Conversation
from dormouse.messaging.entry import InboxEntry
from dormouse.storage import config_table
from dormouse.telegram import bot
from dormouse.text import shorten
from dormouse_control import access_requests
from dormouse_control.command_io import CommandReply
from dormouse_control.commands.basics import ASK_ZONE

REFUSAL = "Sorry, I'm a private assistant, and can talk only with people whom my owner has let in."
FIXED_NOTICES = {
    "too_fast": "That is more than 20 messages in a minute, so I am skipping the rest. Send them again in a moment.",
    "paused": "I'm paused. I have kept your message, and will answer when I'm resumed.",
    "no_zone": ASK_ZONE,
}
PRIVACY_ON = (
    "Telegram's privacy mode is on, so in groups I get only commands and replies to me, and may miss mentions. "
    "To let me follow the talk, make me an admin there; or send /setprivacy to @BotFather, choose Disable, "
    "and add me again."
)
PRIVACY_OFF = "Telegram's privacy mode is off, so I get every message there, and keep them as context."


async def compose(entry: InboxEntry) -> list[CommandReply]:
    """Returns the messages for the notice in an inbox entry: to its chat, to the owner, or to both."""
    if entry.notice in FIXED_NOTICES:
        return [CommandReply(FIXED_NOTICES[entry.notice])]
    access, here = config_table.read(Access, ACCESS), group_upgrades.current(entry.conversation)
    if here != entry.conversation and access.serves(here):
        return []  # It was taken for a new group, since Telegram had not yet reported the upgrade.
    owner = Conversation(chat_id=access.owner_id or 0)
    name = shorten(" ".join((entry.chat_title or entry.caller.name).split()), 64)
    subject = f"{'user' if here.is_private else 'group'} {here.chat_id}"
    choices = ({"Allow": f"/allow {subject}", "Deny": f"/deny {subject}"},)
    if entry.notice == "group":
        me = await bot.call(lambda api: api.get_me())
        is_served = access.serves(here)
        offer = "I serve everyone in it." if is_served else "Allow it, and I'll serve everyone in it."
        how = "I answer when mentioned or replied to; /listen on, sent there, changes that."
        privacy = PRIVACY_OFF if me.can_read_all_group_messages else PRIVACY_ON
        return [
            CommandReply(
                f"I'm in “{name}” ({subject}). {offer} {how}\n\n{privacy}", () if is_served else choices, owner
            )
        ]
    replies = [CommandReply(REFUSAL)] if here.is_private else []
    asked = access_requests.AccessRequest(id=here.chat_id, name=name, language=entry.caller.language)
    if here.scope not in access.denied and (left := access_requests.record(asked)) is not None:
        what = f"“{name}” ({subject}) wrote to me" if here.is_private else f"Someone added me to “{name}” ({subject})"
        last = " I won't report more strangers today; /access lists them." if left == 0 else ""
        replies.append(CommandReply(f"{what}, and I do not serve them.{last}", choices, owner))
    return replies
