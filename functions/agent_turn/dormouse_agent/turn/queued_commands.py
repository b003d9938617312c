"""Finds /retry, /undo and /compact in the inbox, and builds the messages that answer them."""

from collections.abc import Sequence

from dormouse.identity import Conversation
from dormouse.messaging.entry import InboxEntry
from dormouse.telegram.menu import Command, parse_command
from dormouse.telegram.pieces import split
from dormouse_agent.turn import input_markup
from dormouse_agent.turn.state import State
from dormouse_agent.turn.steps import Block, Note, OutboundMessage


def next_command(waiting: Sequence[InboxEntry]) -> Command | None:
    """Returns the command that is first in the inbox, if one is."""
    return parse_command(waiting[0].said.text) if waiting and waiting[0].kind == "queued command" else None


def argument_as_message(entry: InboxEntry, command: Command) -> list[Block]:
    """Returns a command that has words after it as its sender's message to the model, and otherwise nothing."""
    return input_markup.render(entry.model_copy(update={"kind": "message"}), {}, ())[0] if command.argument else []


def reply(to: Conversation, text: str) -> tuple[OutboundMessage, ...]:
    """Returns a reply that stays out of the chat's history, where what it quotes could be recalled."""
    return tuple(OutboundMessage(to=to, piece=piece) for piece in split(text))


def refusal(entry: InboxEntry, text: str, state: State) -> Note:
    """Returns the step that takes a command in, and only says why it does nothing."""
    post = reply(entry.conversation, text)
    # Between turns it is a whole turn of the timeline.
    return Note(reason="command refused", entries=(entry.id,), post=post, ends_turn=not state.turn)
