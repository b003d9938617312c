"""The stage that tells the model which plain reminders were sent since its last turn."""

from collections.abc import Sequence
from dataclasses import dataclass

from dormouse.messaging.block_keys import key_of
from dormouse.messaging.entry import InboxEntry, SentReminder
from dormouse.text import shorten
from dormouse_agent.turn import input_markup
from dormouse_agent.turn.loop import Work
from dormouse_agent.turn.markup import text_block
from dormouse_agent.turn.ports import TurnConfig
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import Input

REPEAT_CHARS = 60


@dataclass
class ShowReminders:
    """Adds the latest reminders to the history when a turn is about to begin, each of them once.

    One whose text the history holds already is cut short, so that frequent ones do not fill it.
    """

    config: TurnConfig

    def __call__(self, state: State, waiting: Sequence[InboxEntry]) -> Work | None:
        new = [each for each in self.config.sent_reminders if each.at > state.reminded_at]
        if state.compaction or not new or not (waiting and waiting[0].wakes):
            return None
        content = []
        for each in new:
            is_repeat = state.history.seen.get(_name(each)) == _version(each)
            content.append(input_markup.reminder(each, shorten(each.text, REPEAT_CHARS) if is_repeat else each.text))
        return Work.record(
            Input(
                content=content,
                caller=waiting[0].caller,
                at=new[-1].at,
                wakes=False,
                outside=tuple(place for place, each in enumerate(new) if each.outside),
                seen={_name(each): _version(each) for each in new},
                reminded_at=new[-1].at,
            )
        )


def _name(sent: SentReminder) -> str:
    return f"reminder:{sent.id}"


def _version(sent: SentReminder) -> str:
    return key_of(text_block(sent.text))
