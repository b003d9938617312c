"""The ticket behind the form that takes an account's password or a calendar's link."""

from pydantic import Field

from dormouse.accounts.record import CalendarAccount, MailAccount
from dormouse.configuration.access import ACCESS, Access
from dormouse.credentials import tickets
from dormouse.identity import Conversation, Role
from dormouse.storage import config_table


class AccountForm(tickets.Ticket):
    """An account that lacks only its secret. This is a stored format."""

    stored_as = "account-form"

    to: Conversation
    """The private chat of the person whose account it will be."""
    language: str | None = None
    account: MailAccount | CalendarAccount = Field(discriminator="kind")
    """A link has no name and no URL yet. A CalDAV account with no user has the form ask for one."""
    calendar: CalendarAccount | None = None
    """The calendar that the same password may open."""

    @property
    def user_id(self) -> int:
        return self.to.chat_id

    @property
    def is_for_link(self) -> bool:
        return isinstance(self.account, CalendarAccount) and self.account.is_link

    @property
    def asks_for_user(self) -> bool:
        return isinstance(self.account, CalendarAccount) and not (self.account.is_link or self.account.user)


def find(token: str) -> AccountForm | None:
    """Returns a token's form, unless it was used, has expired, or is that of a person who has lost access."""
    form = tickets.peek(AccountForm, token)
    return form if form and role_in(form.to) is not Role.STRANGER else None


def role_in(private_chat: Conversation) -> Role:
    return config_table.read(Access, ACCESS).role_of(private_chat.chat_id, private_chat)
