"""The input and output types of a command handler."""

from dataclasses import dataclass

from dormouse.accounts import holders
from dormouse.i18n import tr
from dormouse.identity import Caller, Conversation, Role
from dormouse.messaging.entry import InboxEntry
from dormouse.telegram.pieces import Button, Keyboard, Piece, keyboard


class UsageError(Exception):
    """A command was refused, and nothing was changed. The error's text is sent to the person as the reply."""


@dataclass(frozen=True)
class CommandRequest:
    """One command to run: its inbox entry, and the text that follows the command's name."""

    entry: InboxEntry
    argument: str

    @property
    def conversation(self) -> Conversation:
        return self.entry.conversation

    @property
    def is_from_owner(self) -> bool:
        return self.entry.caller.role is Role.OWNER

    def closed_chats(self) -> tuple[int, ...]:
        """Returns the chats that the owner may not look into. Nobody else reaches another chat anyway."""
        return holders.closed_to(self.entry.caller.user_id) if self.is_from_owner else ()

    def require_owner(self) -> None:
        if not self.is_from_owner:
            raise UsageError(tr("Only my owner can do that."))

    def require_private(self) -> None:
        if not self.conversation.is_private:
            raise UsageError(tr("Ask me that in our private chat."))


@dataclass(frozen=True)
class Document:
    """A file to send with a reply."""

    name: str
    data: bytes


@dataclass(frozen=True)
class CommandReply:
    """A message that answers a command or gives a notice, with its buttons and file."""

    text: str
    """The message. It is plain text, so that a name in it cannot be markup."""
    choices: tuple[dict[str, str], ...] = ()
    """Rows of buttons: each one's label, and the command that it sends."""
    to: Conversation | None = None
    """Where to send it, if not to the conversation that the command came from."""
    document: Document | None = None
    """A file to send. The text is then its caption, of 1,024 characters at most."""
    link: Button | None = None
    has_code: bool = False
    """Whether the text holds a one-time code."""
    also: tuple[tuple[Conversation, Piece], ...] = ()
    """More messages to send after this one, each with its destination."""
    keeps_buttons: bool = False
    """Whether the message whose button sent the command keeps its buttons."""
    spends: tuple[str, ...] = ()
    """For a list: the commands whose buttons are now of no use. They become ticks, and the other buttons stay."""
    is_plain: bool = False
    """Whether it is sure to hold no outside content. A person's reply to any other marks their conversation."""

    @property
    def buttons(self) -> Keyboard:
        return keyboard(self.choices) + (((self.link,),) if self.link else ())


def zone_note(caller: Caller) -> str:
    """Returns the ending for a reply that shows times, which is empty if the person's zone is known."""
    return "" if caller.timezone else "\n\n" + tr("Times are in UTC, until you send /timezone and your city.")
