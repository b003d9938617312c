"""Composes the notices that the bot sends unasked and with no model, such as the refusal of a stranger."""

from dormouse import i18n
from dormouse.configuration import contacts, group_upgrades
from dormouse.configuration.access import ACCESS, Access
from dormouse.i18n import tr, translatable
from dormouse.identity import Conversation
from dormouse.messaging.entry import InboxEntry
from dormouse.storage import config_table
from dormouse.telegram import bot
from dormouse.text import shorten
from dormouse_control import access_requests, first_contact
from dormouse_control.command_io import CommandReply

REFUSAL = translatable("Sorry, I'm a private assistant, and can talk only with people whom my owner has let in.")
FIXED_NOTICES = {
    "too_fast": translatable(
        "That is more than 20 messages in a minute, so I am skipping the rest. Send them again in a moment."
    ),
    "paused": translatable("I'm paused. I have kept your message, and will answer when I'm resumed."),
}
PRIVACY_ON = translatable(
    "Telegram's privacy mode is on, so in groups I get only commands and replies to me, and may miss mentions. "
    "To let me follow the talk, make me an admin there; or send /setprivacy to @BotFather, choose Disable, "
    "and add me again."
)
PRIVACY_OFF = translatable("Telegram's privacy mode is off, so I get every message there, and keep them as context.")


async def compose(entry: InboxEntry) -> list[CommandReply]:
    """Returns the messages for the notice in an inbox entry: to its chat, to the owner, or to both."""
    if entry.notice in FIXED_NOTICES:
        return [CommandReply(tr(FIXED_NOTICES[entry.notice]))]
    if entry.notice == "no_zone":
        return first_contact.on_missing_zone(entry)
    access, here = config_table.read(Access, ACCESS), group_upgrades.current(entry.conversation)
    if here != entry.conversation and access.serves(here):
        return []  # It was taken for a new group, since Telegram had not yet reported the upgrade.
    owner = Conversation(chat_id=access.owner_id or 0)
    name = shorten(" ".join((entry.chat_title or entry.caller.name).split()), 64)
    if entry.notice == "group":  # Only the owner causes this one, so the language is theirs already.
        return [await _about_group(here, name, owner, is_served=access.serves(here))]
    replies = [CommandReply(tr(REFUSAL))] if here.is_private else []
    asked = access_requests.AccessRequest(id=here.chat_id, name=name, language=entry.caller.language)
    if here.scope not in access.denied and (left := access_requests.record(asked)) is not None:
        with i18n.language(contacts.language_of(owner.chat_id)):
            replies.append(CommandReply(_about_stranger(here, name, is_last=left == 0), _allow_or_deny(here), owner))
    return replies


async def _about_group(group: Conversation, name: str, owner: Conversation, *, is_served: bool) -> CommandReply:
    me = await bot.call(lambda api: api.get_me())
    sentences = (
        tr("I'm in “{name}” (group {id}).", name=name, id=group.chat_id),
        tr("I serve everyone in it.") if is_served else tr("Allow it, and I'll serve everyone in it."),
        tr("I answer when mentioned or replied to; /listen on, sent there, changes that."),
    )
    privacy = tr(PRIVACY_OFF) if me.can_read_all_group_messages else tr(PRIVACY_ON)
    return CommandReply(f"{' '.join(sentences)}\n\n{privacy}", () if is_served else _allow_or_deny(group), owner)


def _about_stranger(chat: Conversation, name: str, *, is_last: bool) -> str:
    if chat.is_private:
        text = tr("“{name}” (user {id}) wrote to me, and I do not serve them.", name=name, id=chat.chat_id)
    else:
        text = tr("Someone added me to “{name}” (group {id}), and I do not serve them.", name=name, id=chat.chat_id)
    return text + (" " + tr("I won't report more strangers today; /access lists them.") if is_last else "")


def _allow_or_deny(chat: Conversation) -> tuple[dict[str, str], ...]:
    subject = f"{'user' if chat.is_private else 'group'} {chat.chat_id}"
    return ({tr("Allow"): f"/allow {subject}", tr("Deny"): f"/deny {subject}"},)
