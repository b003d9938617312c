"""Cuts the turns from before a time out of a history."""

import json
from collections import Counter
from dataclasses import replace

from dormouse.messaging.block_keys import key_of
from dormouse_agent.turn.history import History, Trust
from dormouse_agent.turn.steps import Message
from dormouse_agent.turn.transcript import INDEX, PROFILE, RECALLED

LEFT_OUT = (f"<{INDEX}", f"<{PROFILE} ", f"<{RECALLED}")


def without(history: History, trust: Trust, before: float) -> tuple[History, Trust]:
    """Returns a history from its first turn that began at `before` or later, and what is still true of that.

    The memory index and the profile go too, and are shown anew. So does what was recalled, which quotes older turns.
    A mark stays while any turn does.
    """
    if history.oldest is not None and history.oldest >= before:
        return history, trust
    # A block that is there twice does not tell where its turn began.
    uses = Counter(key_of(block) for message in history.messages for block in message["content"])
    times = {key: at for key, at in history.turn_times.items() if at >= before and uses[key] == 1}
    kept: list[Message] = []
    has_begun = False
    for message in history.messages:
        content = []
        for block in message["content"]:
            has_begun = has_begun or key_of(block) in times
            is_left_out = message["role"] == "user" and block.get("text", "").startswith(LEFT_OUT)
            if has_begun and not is_left_out:
                content.append(block)
        if content:
            kept.append({"role": message["role"], "content": content})
    if not kept:
        return History(), Trust()
    text = json.dumps(kept, ensure_ascii=False).lower()
    shorter = History(
        messages=kept,
        turn_start=max(history.turn_start - (len(history.messages) - len(kept)), 0),
        checklist=history.checklist if '"todo_write"' in text else (),
        memory_versions=history.memory_versions,
        refused=history.refused,
        oldest=min(times.values()),
        turn_times=times,
    )
    return shorter, replace(trust, sites={site: None for site in trust.sites if site in text})
