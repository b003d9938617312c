"""Lets in a person who has opened an invitation's link."""

from dataclasses import replace

from dormouse import i18n
from dormouse.accounts import holders
from dormouse.configuration import contacts
from dormouse.configuration.access import ACCESS, Access
from dormouse.household import invitations, people
from dormouse.i18n import tr
from dormouse.identity import Conversation, Role
from dormouse.storage import config_table
from dormouse.telegram.pieces import Piece
from dormouse_control import chat_names, examples, first_contact
from dormouse_control.access_lists import with_listed
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError


def is_attempt(request: CommandRequest) -> bool:
    """Returns whether a /start has an invitation's code from someone who needs it. Anyone else leaves it unused."""
    if not (request.conversation.is_private and request.argument.startswith(invitations.PREFIX)):
        return False
    caller = request.entry.caller
    return caller.role is Role.STRANGER or caller.user_id not in people.ids(config_table.read(Access, ACCESS))


def join(request: CommandRequest) -> CommandReply:
    """Adds the sender to the household, with a closed chat, and tells the owner. Safe to repeat."""
    caller, access = request.entry.caller, config_table.read(Access, ACCESS)
    if caller.user_id in access.denied or not invitations.use(request.argument, request.entry.id):
        raise UsageError(tr("That invitation has been used or has expired. Ask for a new one."))
    holders.add(caller.user_id)
    contacts.record(caller.user_id, contacts.Contact(), caller.name, caller.language)
    config_table.change(Access, ACCESS, lambda old: with_listed(old, caller.user_id, is_allowed=True))
    owner = Conversation(chat_id=access.owner_id or 0)
    with i18n.language(contacts.language_of(owner.chat_id)):
        notice = tr(
            "{whom} has joined with your invitation. If that is not who you meant, send /deny user {id}.",
            whom=chat_names.label_with_id(caller.user_id),
            id=caller.user_id,
        )
        if access.policy == "owner_only" and access.allowed:
            notice += " " + tr("The policy is now allowlist; /access lists everyone on it.")
    welcome = tr("Welcome! Nobody else can read this chat through me, though it is stored in my owner's AWS account.")
    reply = first_contact.begin(caller.model_copy(update={"role": Role.MEMBER}), f"{welcome} {examples.greeting()}")
    return replace(reply, also=((owner, Piece(text=notice)),))
