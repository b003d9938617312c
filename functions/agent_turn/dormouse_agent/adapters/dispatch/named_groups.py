"""Tells a call both ids of each upgraded group that it names, so that no tool or rule has to look them up."""

import asyncio
import re
from collections.abc import Iterable, Mapping
from typing import Any

from dormouse.configuration import group_upgrades
from dormouse.policy.rules import Rule
from dormouse.tools.wire import CallContext

MAX_NAMED = 20
ID_ARGUMENTS = ("chat_id", "session", "sql")
GROUP_ID = re.compile(r"(?<!\w)(-[1-9][0-9]{0,15})(?![0-9])")
GROUP_IN_PATH = re.compile(rf"(?:scopes|groups|chats)/{GROUP_ID.pattern}")


async def with_former_ids(
    context: CallContext, arguments: Mapping[str, Any], rules: Iterable[Rule] = ()
) -> CallContext:
    """Returns the context with `former_ids` for the groups in the arguments and, if there are any, in the rules."""
    named: list[str] = []
    for name in sorted(arguments, key=lambda name: name not in (*ID_ARGUMENTS, "path")):  # A text may name many.
        named += (GROUP_ID if name in ID_ARGUMENTS else GROUP_IN_PATH).findall(str(arguments[name]))
    if not named:
        return context
    patterns = [rule.pattern for rule in rules if rule.pattern and GROUP_ID.fullmatch(rule.pattern)]
    ids = [*map(int, [*dict.fromkeys(named)][:MAX_NAMED] + patterns)]
    return context.model_copy(update={"former_ids": await asyncio.to_thread(group_upgrades.former_ids, ids)})
