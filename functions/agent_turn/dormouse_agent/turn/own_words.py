"""Finds what people themselves have written in the open turn."""

import re

from dormouse.messaging.block_keys import key_of
from dormouse_agent.turn.state import State

NOT_OWN = (
    r'(?s)<(reply_to|quote|forwarded|sent)\b.*?</\1>|<attachment type="(?!voice").*?</attachment>|<[^>]*>'
    r"|```.*?```|(?m:^(?:>|&gt;)[^\n]*)"
)


def in_turn(state: State) -> list[str]:
    """Returns the text of each message, without what it quotes or forwards. A job has no person who could write."""
    if state.job or state.compaction:
        return []
    messages = state.history.messages[state.history.turn_start :]
    blocks = [block for message in messages if message["role"] == "user" for block in message["content"]]
    # A button's words are the model's.
    said = [block for block in blocks if block.get("text", "").startswith(("<msg ", "<edit "))]
    return [re.sub(NOT_OWN, " ", block["text"]) for block in said if key_of(block) not in state.trust.outside]
