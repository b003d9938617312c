"""Gives a call the settings that its caller has now, if `settings_set` changed them after their message came."""

import asyncio
from collections.abc import Mapping

from dormouse.configuration import owner
from dormouse.configuration.settings_request import changed_key
from dormouse.tools.wire import CallContext


async def applied(context: CallContext, seen: Mapping[str, str]) -> CallContext:
    """Returns the context with a current caller. It makes no request in a conversation that changed no setting."""
    if changed_key(context.caller.user_id) not in seen:
        return context
    return context.model_copy(update={"caller": await asyncio.to_thread(owner.refreshed, context.caller)})
