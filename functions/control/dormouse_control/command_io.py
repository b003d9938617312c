"""What a command is given, and what it answers."""

from dataclasses import dataclass

from dormouse.identity import Conversation, Role
from dormouse.messaging.entry import InboxEntry
from dormouse.telegram.pieces import Button, Piece, keyboard


class UsageError(Exception):
    """A sentence for the person. Nothing was changed."""


@dataclass(frozen=True)
class CommandRequest:
    entry: InboxEntry
    argument: str

    @property
    def here(self) -> Conversation:
        return self.entry.conversation

    @property
    def is_owners(self) -> bool:
        return self.entry.caller.role is Role.OWNER

    def require_owner(self) -> None:
        if not self.is_owners:
            raise UsageError("Only my owner can do that.")

    def require_private(self) -> None:
        if not self.here.is_private:
            raise UsageError("Ask me that in our private chat.")


@dataclass(frozen=True)
class Document:
    name: str
    data: bytes


@dataclass(frozen=True)
class CommandReply:
    text: str
    """Plain, so that a name in it cannot be markup."""
    choices: tuple[dict[str, str], ...] = ()
    """Rows of buttons: each one's label, and the command that it sends."""
    to: Conversation | None = None
    document: Document | None = None
    """The text is then its caption, of 1,024 characters at most."""
    link: Button | None = None
    also: tuple[tuple[Conversation, Piece], ...] = ()
    """Sent after it."""
    keeps_buttons: bool = False
    """Those of the message whose button sent the command."""

    @property
    def buttons(self) -> tuple[tuple[Button, ...], ...]:
        return keyboard(self.choices) + (((self.link,),) if self.link else ())
