"""/access, /allow, /deny, /policy, /listen, /pause and /resume: the owner's commands about who is served, and when."""

import re
from collections.abc import Callable, Iterable
from typing import get_args

from dormouse import clock
from dormouse.configuration import contacts, preferences
from dormouse.configuration.access import ACCESS, HELD, Access, HeldConversations, Policy
from dormouse.household import invitations
from dormouse.i18n import tr, translatable
from dormouse.messaging import inbox
from dormouse.storage import config_table
from dormouse_control import access_lists, access_requests, chat_names, welcomes
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

POLICY_DESCRIPTIONS = {
    "owner_only": translatable("only you, in this private chat"),
    "allowlist": translatable("you, and the people and groups that you allow"),
    "open": translatable("anyone who finds me, at your expense"),
}


def access(request: CommandRequest) -> str:
    request.require_private()
    current = config_table.read(Access, ACCESS)
    listed = current.allowed + current.denied
    waiting = [each.id for each in access_requests.recent() if each.id not in listed][-10:]
    labels = chat_names.labels_with_ids([*listed, *waiting])
    lines = [
        tr("Policy {policy}: I serve {whom}.", policy=current.policy, whom=tr(POLICY_DESCRIPTIONS[current.policy]))
    ]
    lists = {tr("Allowed:"): current.allowed, tr("Denied:"): current.denied, tr("Turned away lately:"): waiting}
    for title, ids in lists.items():
        if ids:
            lines += ["", title, *(labels[id_] for id_ in ids)]
    return "\n".join([*lines, "", tr("Change it with /allow user ID, /allow group ID, /deny and /policy.")])


def allow(request: CommandRequest) -> CommandReply:
    id_ = _target_id(request, "allow")
    before = _let_in(request, [id_], lambda old: access_lists.with_listed(old, id_, is_allowed=True))
    if id_ < 0 and (
        title := chat_names.names([id_]).get(id_)
    ):  # Else it is stored only with the group's first message.
        contacts.record(id_, contacts.Contact(), title)
    text = tr("I now serve {whom}.", whom=chat_names.label_with_id(id_))
    if before.policy == "owner_only":
        text += " " + tr("The policy is now allowlist; /access lists everyone on it.")
    return CommandReply(text, also=welcomes.messages(request.entry.id))


def deny(request: CommandRequest) -> str:
    id_ = _target_id(request, "deny")
    config_table.change(Access, ACCESS, lambda old: access_lists.with_listed(old, id_, is_allowed=False))
    return tr("I do not serve {whom}.", whom=chat_names.label_with_id(id_))


def policy(request: CommandRequest) -> CommandReply:
    chosen = request.argument.lower()
    if chosen in get_args(Policy):
        if chosen == "owner_only":  # Whoever used one would bring the allowlist back.
            invitations.cancel_all()
        _let_in(request, [], lambda old: old.model_copy(update={"policy": chosen}))
        text = tr("I now serve {whom}.", whom=tr(POLICY_DESCRIPTIONS[chosen]))
        return CommandReply(text, also=welcomes.messages(request.entry.id))
    heading = tr("The policy is {policy}. The choices:", policy=config_table.read(Access, ACCESS).policy)
    descriptions = (f"{name} – {tr(text)}" for name, text in POLICY_DESCRIPTIONS.items())
    choices = {name: f"/policy {name}" for name in POLICY_DESCRIPTIONS}
    return CommandReply("\n".join([heading, *descriptions]), (choices,))


def listen(request: CommandRequest) -> str:
    if request.conversation.is_private or request.argument.lower() not in ("on", "off"):
        raise UsageError(tr("In a group, send /listen on or /listen off."))
    listens, id_ = request.argument.lower() == "on", preferences.chat_id(request.conversation.chat_id)
    config_table.change(preferences.ChatPreferences, id_, lambda old: old.model_copy(update={"listens": listens}))
    if listens:
        return tr("I now read every message here, and answer when I can help. Each one costs a model call.")
    return tr("I now answer here only when mentioned or replied to.")


def pause(request: CommandRequest) -> str:
    config_table.change(Access, ACCESS, lambda old: old.model_copy(update={"paused_at": old.paused_at or clock.now()}))
    return tr("Paused. I keep new messages, and answer them after /resume. To end a turn under way, send /stop.")


def resume(request: CommandRequest) -> str:
    access = config_table.change(Access, ACCESS, lambda old: old.model_copy(update={"paused_at": None}))
    held = config_table.read(HeldConversations, HELD)
    waiting = dict.fromkeys((*access.held, *held.conversations))
    for conversation in waiting:
        inbox.wake(conversation)
    # The lists are cleared last, so that a crash above leaves them for the retry.
    config_table.change(HeldConversations, HELD, lambda current: HeldConversations() if current == held else current)
    if access.held:
        config_table.change(Access, ACCESS, lambda old: old.model_copy(update={"held": ()}))
    return tr("I'm back. Answering what has waited.") if waiting else tr("I'm back.")


def _target_id(request: CommandRequest, verb: str) -> int:
    """Returns the id of the user or group that /allow or /deny is about."""
    if request.argument.lower() in ("", "group") and not request.conversation.is_private:
        return request.conversation.scope
    match = re.fullmatch(
        r"(?:user\s+)?([1-9]\d{0,15})|(?:group\s+)?(-[1-9]\d{0,15})", request.argument.lower(), re.ASCII
    )
    if match is None:
        raise UsageError(
            tr("Send /{verb} user 12345, or /{verb} group -10012345. /access shows who has asked.", verb=verb)
        )
    id_ = int(match[1] or match[2])
    if id_ == request.entry.caller.user_id:
        raise UsageError(tr("That is you. I always serve my owner."))
    return config_table.read(preferences.ChatPreferences, preferences.chat_id(id_)).former_id or id_


def _let_in(request: CommandRequest, named: Iterable[int], edit: Callable[[Access], Access]) -> Access:
    """Changes the access settings, and returns them as they were.

    Whoever this lets in is due a welcome, if the command names them or they were turned away.
    """
    before = config_table.read(Access, ACCESS)
    welcomes.note({*named, *access_requests.waiting_for_welcome()}, before, edit(before), request.entry.id)
    config_table.change(Access, ACCESS, edit)
    return before
