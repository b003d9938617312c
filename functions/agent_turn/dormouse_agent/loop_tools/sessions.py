"""Shared code of the session tools, which name a conversation as `SCOPE:TOPIC` or by a sub-agent's id."""

import re
from typing import Annotated

from pydantic import Field

from dormouse.agents import tree
from dormouse.sdk import CallContext, ToolError
from dormouse_agent.adapters.stores.journal import StoredJournal
from dormouse_agent.loop_tools.context import LoopContext
from dormouse_agent.turn.state import State

Session = Annotated[str, Field(max_length=60, description="From sessions_list. Default: this one.")]


def key_of(call: CallContext, session: str) -> str:
    """Returns the key of the named conversation, if the caller may see it."""
    if not session:
        return call.conversation.key
    if agent := tree.find(call.conversation, session):
        return agent.conversation.key
    chat = re.fullmatch(r"(-?[0-9]{1,16})(?::([0-9]{1,12}))?", session)
    if chat and (call.sees_every_scope or call.scope_of(int(chat[1])) == call.conversation.scope):
        call.require_open(int(chat[1]), "session")
        return f"{call.scope_of(int(chat[1]))}:{int(chat[2] or 0)}"
    raise ToolError("session: there is none such that can be seen from here. sessions_list shows them.")


def state_of(context: LoopContext, key: str) -> State:
    if key == context.call.conversation.key and not context.call.by_hand:
        return context.state
    journal = StoredJournal(key)
    journal.read_last_stretch()
    return journal.state
