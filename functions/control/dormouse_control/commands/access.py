"""/access, /allow, /deny, /policy, /listen, /pause and /resume: the owner's commands about who is served, and when."""

import re
from typing import get_args

from dormouse import clock
from dormouse.configuration import preferences
from dormouse.configuration.access import ACCESS, HELD, MAX_LISTED, Access, HeldConversations, Policy
from dormouse.messaging import inbox
from dormouse.storage import config_table
from dormouse_control import access_requests
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

POLICY_DESCRIPTIONS = {
    "owner_only": "only you, in this private chat",
    "allowlist": "you, and the people and groups that you allow",
    "open": "anyone who finds me, at your expense",
}


def access(request: CommandRequest) -> str:
    request.require_private()
    current, recent = config_table.read(Access, ACCESS), access_requests.recent()
    names = {each.id: each.name for each in recent}
    waiting = [id_ for id_ in names if id_ not in current.allowed + current.denied][-10:]
    lines = [f"Policy {current.policy}: I serve {POLICY_DESCRIPTIONS[current.policy]}."]
    for title, ids in (("Allowed", current.allowed), ("Denied", current.denied), ("Turned away lately", waiting)):
        if ids:
            lines += [f"\n{title}:", *(f"{_describe(id_)} {names.get(id_, '')}".rstrip() for id_ in ids)]
    return "\n".join([*lines, "\nChange it with /allow user ID, /allow group ID, /deny and /policy."])


def allow(request: CommandRequest) -> str:
    id_, before = _target_id(request, "allow"), config_table.read(Access, ACCESS)
    _set_allowed(id_, is_allowed=True)
    text = f"I now serve {_describe(id_)}."
    if before.policy == "owner_only":
        text += " The policy is now allowlist; /access lists everyone on it."
    return text


def deny(request: CommandRequest) -> str:
    id_ = _target_id(request, "deny")
    _set_allowed(id_, is_allowed=False)
    return f"I do not serve {_describe(id_)}."


def policy(request: CommandRequest) -> CommandReply | str:
    chosen = request.argument.lower()
    if chosen in get_args(Policy):
        config_table.change(Access, ACCESS, lambda old: old.model_copy(update={"policy": chosen}))
        return f"I now serve {POLICY_DESCRIPTIONS[chosen]}."
    descriptions = "\n".join(f"{name} – {text}" for name, text in POLICY_DESCRIPTIONS.items())
    choices = {name: f"/policy {name}" for name in POLICY_DESCRIPTIONS}
    return CommandReply(
        f"The policy is {config_table.read(Access, ACCESS).policy}. The choices:\n{descriptions}", (choices,)
    )


def listen(request: CommandRequest) -> str:
    if request.conversation.is_private or request.argument.lower() not in ("on", "off"):
        raise UsageError("In a group, send /listen on or /listen off.")
    listens, id_ = request.argument.lower() == "on", preferences.chat_id(request.conversation.chat_id)
    config_table.change(preferences.ChatPreferences, id_, lambda old: old.model_copy(update={"listens": listens}))
    if listens:
        return "I now read every message here, and answer when I can help. Each one costs a model call."
    return "I now answer here only when mentioned or replied to."


def pause(request: CommandRequest) -> str:
    config_table.change(Access, ACCESS, lambda old: old.model_copy(update={"paused_at": old.paused_at or clock.now()}))
    return "Paused. I keep new messages, and answer them after /resume. To end a turn under way, send /stop."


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
    return "I'm back. Answering what has waited." if waiting else "I'm back."


def _target_id(request: CommandRequest, verb: str) -> int:
    """Returns the id of the user or group that /allow or /deny is about."""
    if request.argument.lower() in ("", "group") and not request.conversation.is_private:
        return request.conversation.scope
    match = re.fullmatch(
        r"(?:user\s+)?([1-9]\d{0,15})|(?:group\s+)?(-[1-9]\d{0,15})", request.argument.lower(), re.ASCII
    )
    if match is None:
        raise UsageError(f"Send /{verb} user 12345, or /{verb} group -10012345. /access shows who has asked.")
    id_ = int(match[1] or match[2])
    if id_ == request.entry.caller.user_id:
        raise UsageError("That is you. I always serve my owner.")
    return config_table.read(preferences.ChatPreferences, preferences.chat_id(id_)).former_id or id_


def _set_allowed(id_: int, *, is_allowed: bool) -> None:
    """Puts a user or group on the allowed or the denied list, and takes it off the other."""

    def edit(old: Access) -> Access:
        allowed, denied = (tuple(each for each in ids if each != id_) for ids in (old.allowed, old.denied))
        if len(allowed if is_allowed else denied) >= MAX_LISTED:
            raise UsageError(f"That list is full, at {MAX_LISTED} entries.")
        if not is_allowed:
            return old.model_copy(update={"allowed": allowed, "denied": (*denied, id_)})
        policy = "allowlist" if old.policy == "owner_only" else old.policy
        return old.model_copy(update={"allowed": (*allowed, id_), "denied": denied, "policy": policy})

    config_table.change(Access, ACCESS, edit)


def _describe(id_: int) -> str:
    return f"{'user' if id_ > 0 else 'group'} {id_}"
