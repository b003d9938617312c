"""The stage that begins a new stretch."""

from collections.abc import Sequence
from dataclasses import dataclass

from dormouse.messaging.block_keys import key_of
from dormouse.messaging.entry import InboxEntry
from dormouse_agent.prompt import FEATURES
from dormouse_agent.turn import history_repair, transcript
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.markup import notice
from dormouse_agent.turn.next_stretch import next_stretch
from dormouse_agent.turn.ports import TurnConfig
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import Message, Stretch


@dataclass
class StartStretch:
    """Starts a new stretch: fixes the system prompt, tools and model, and carries the history over.

    Only here may the prompt change other than by growing.
    """

    config: TurnConfig

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        # After a compaction nobody is waiting, and a new stretch spares the next turn from reading the old one.
        if state.compaction or not (state.turn or waiting or state.renew == "mend"):
            return None
        old, prompt = state.stretch, self.config.prompt
        is_current = old is not None and old.fingerprint == prompt.fingerprint
        # A redeploy leaves a turn in flight alone: its thinking is bound to the prompt that it began with.
        # A delayed one takes the change, since another model may be what it needs.
        is_in_flight = state.turn is not None and (state.turn.delayed_at is None or bool(state.calls.open))
        if old and not state.renew and (is_current or is_in_flight):
            return None
        offered = old.features if old and is_current else FEATURES
        features = tuple(feature for feature in offered if feature not in state.unsupported)
        messages, outside = _carried(state)
        frozen = Stretch(
            fingerprint=prompt.fingerprint,
            model=prompt.model,
            effort=prompt.effort,
            features=features,
            system=prompt.system(features),
            tools=prompt.tools(features),
        )
        return Work.record(next_stretch(frozen, state, messages, outside))


def _carried(state: State) -> tuple[list[Message], set[str]]:
    """Returns the history for the new stretch, and the keys of its outside content."""
    match state.renew:
        case "clear":
            return [], set()
        case "recap":
            content = transcript.recap(state.history.messages)
            outside = {key_of(content[place]) for place in transcript.recap_indexes(content) if state.trust.marked}
            return [{"role": "user", "content": content}] if content else [], outside
        case "rewind":
            blocks = [
                block for message in state.history.messages[state.history.turn_start :] for block in message["content"]
            ]
            called = ", ".join(block["name"] for block in blocks if block["type"] == "tool_use")
            effects = f" You had already called these for it: {called}." if called else ""
            removed = notice(f"A request that was declined here has been removed.{effects}")
            # The first turn after a compaction shares a message with the summary.
            content = [
                *(transcript.summaries(state.history.messages) if state.history.turn_start == 0 else ()),
                *transcript.memory_changes(state.history.messages[state.history.turn_start :]),
                removed,
            ]
            before = map(transcript.without_profile, state.history.messages[: state.history.turn_start])
            messages = [*before, Message(role="user", content=content)]
            return history_repair.repair(messages), state.trust.outside
    return history_repair.repair(state.history.messages), state.trust.outside
