"""Handles the one-time link that makes someone the owner."""

import hmac

from dormouse.configuration.access import ACCESS, Access
from dormouse.credentials import parameter_store
from dormouse.i18n import tr
from dormouse.storage import config_table
from dormouse_control import examples, first_contact
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError


def attempt(request: CommandRequest) -> CommandReply:
    """Makes the sender the owner, if the command carries the claim code and nobody has used that yet."""
    expected, user_id = parameter_store.read(parameter_store.CLAIM_CODE), request.entry.caller.user_id
    if not expected or not hmac.compare_digest(expected.encode(), request.argument.encode()):
        raise UsageError(tr("This bot has no owner yet. If it is yours, open the link that its deployment printed."))
    access = config_table.change(
        Access, ACCESS, lambda old: old.model_copy(update={"claimed_by": old.claimed_by or user_id})
    )
    if access.owner_id != user_id:
        return CommandReply(tr("That link has been used."))
    return first_contact.begin(request.entry.caller, tr("You are now my owner.") + f" {examples.greeting()}")
