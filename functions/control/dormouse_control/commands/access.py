"""The owner's commands about who is served."""

import re
from typing import get_args

from dormouse import clock
from dormouse.configuration import preferences
from dormouse.configuration.access import ACCESS, HELD, MAX_LISTED, Access, HeldConversations, Policy
from dormouse.messaging import inbox
from dormouse.storage import config_table
from dormouse_control import access_requests
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

MEANINGS = {
    "owner_only": "only you, in this private chat",
    "allowlist": "you, and the people and groups that you allow",
    "open": "anyone who finds me, at your expense",
}


def access(order: CommandRequest) -> str:
    order.require_private()
    current, recent = config_table.read(Access, ACCESS), access_requests.recent()
    names = {knock.id: knock.name for knock in recent}
    waiting = [id_ for id_ in names if id_ not in current.allowed + current.denied][-10:]
    lines = [f"Policy {current.policy}: I serve {MEANINGS[current.policy]}."]
    for title, ids in (("Allowed", current.allowed), ("Denied", current.denied), ("Turned away lately", waiting)):
        if ids:
            lines += [f"\n{title}:", *(f"{_named(id_)} {names.get(id_, '')}".rstrip() for id_ in ids)]
    return "\n".join([*lines, "\nChange it with /allow user ID, /allow group ID, /deny and /policy."])


def allow(order: CommandRequest) -> str:
    id_, before = _subject(order, "allow"), config_table.read(Access, ACCESS)
    _list(id_, is_allowed=True)
    text = f"I now serve {_named(id_)}."
    return (
        f"{text} The policy is now allowlist; /access lists everyone on it." if before.policy == "owner_only" else text
    )


def deny(order: CommandRequest) -> str:
    id_ = _subject(order, "deny")
    _list(id_, is_allowed=False)
    return f"I do not serve {_named(id_)}."


def policy(order: CommandRequest) -> CommandReply | str:
    chosen = order.argument.lower()
    if chosen in get_args(Policy):
        config_table.change(Access, ACCESS, lambda old: old.model_copy(update={"policy": chosen}))
        return f"I now serve {MEANINGS[chosen]}."
    meanings = "\n".join(f"{name} – {text}" for name, text in MEANINGS.items())
    choices = {name: f"/policy {name}" for name in MEANINGS}
    return CommandReply(
        f"The policy is {config_table.read(Access, ACCESS).policy}. The choices:\n{meanings}", (choices,)
    )


def listen(order: CommandRequest) -> str:
    if order.here.is_private or order.argument.lower() not in ("on", "off"):
        raise UsageError("In a group, send /listen on or /listen off.")
    listens, id_ = order.argument.lower() == "on", preferences.chat_id(order.here.chat_id)
    config_table.change(preferences.ChatPreferences, id_, lambda old: old.model_copy(update={"listens": listens}))
    if listens:
        return "I now read every message here, and answer when I can help. Each one costs a model call."
    return "I now answer here only when mentioned or replied to."


def pause(order: CommandRequest) -> str:
    config_table.change(Access, ACCESS, lambda old: old.model_copy(update={"paused_at": old.paused_at or clock.now()}))
    return "Paused. I keep new messages, and answer them after /resume. To end a turn under way, send /stop."


def resume(order: CommandRequest) -> str:
    access = config_table.change(Access, ACCESS, lambda old: old.model_copy(update={"paused_at": None}))
    held = config_table.read(HeldConversations, HELD)
    waiting = dict.fromkeys((*access.held, *held.conversations))
    for conversation in waiting:
        inbox.wake(conversation)
    # Only now, so that a crash above leaves the lists for the retry.
    config_table.change(HeldConversations, HELD, lambda now: HeldConversations() if now == held else now)
    if access.held:
        config_table.change(Access, ACCESS, lambda old: old.model_copy(update={"held": ()}))
    return "I'm back. Answering what has waited." if waiting else "I'm back."


def _subject(order: CommandRequest, verb: str) -> int:
    if order.argument.lower() in ("", "group") and not order.here.is_private:
        return order.here.scope
    found = re.fullmatch(r"(?:user\s+)?([1-9]\d{0,15})|(?:group\s+)?(-[1-9]\d{0,15})", order.argument.lower(), re.ASCII)
    if found is None:
        raise UsageError(f"Send /{verb} user 12345, or /{verb} group -10012345. /access shows who has asked.")
    id_ = int(found[1] or found[2])
    if id_ == order.entry.caller.user_id:
        raise UsageError("That is you. I always serve my owner.")
    return config_table.read(preferences.ChatPreferences, preferences.chat_id(id_)).former_id or id_


def _list(id_: int, *, is_allowed: bool) -> None:
    def edit(old: Access) -> Access:
        allowed, denied = (tuple(each for each in ids if each != id_) for ids in (old.allowed, old.denied))
        if len(allowed if is_allowed else denied) >= MAX_LISTED:
            raise UsageError(f"That list is full, at {MAX_LISTED} entries.")
        if not is_allowed:
            return old.model_copy(update={"allowed": allowed, "denied": (*denied, id_)})
        policy = "allowlist" if old.policy == "owner_only" else old.policy
        return old.model_copy(update={"allowed": (*allowed, id_), "denied": denied, "policy": policy})

    config_table.change(Access, ACCESS, edit)


def _named(id_: int) -> str:
    return f"{'user' if id_ > 0 else 'group'} {id_}"
