"""Sends the accounts function's messages to a person's private chat."""

from dormouse.accounts import providers, store
from dormouse.accounts.record import CalendarAccount, MailAccount
from dormouse.i18n import tr
from dormouse.identity import Conversation
from dormouse.log import logger
from dormouse.runtime import event_loop
from dormouse.telegram import bot
from dormouse.telegram.errors import RefusedError
from dormouse.telegram.pieces import Button, Piece


def send(to: Conversation, text: str, button: Button | None = None) -> None:
    """Sends plain text. Raises Telegram's `UnavailableError` if trying again may help."""
    try:
        event_loop.run(bot.send(to, Piece(text=text, buttons=((button,),) if button else ())))
    except RefusedError as error:
        logger.warning("Telegram refused a message about an account", reason=str(error))


def confirm(to: Conversation, accounts: list[MailAccount | CalendarAccount], calendar_problem: str = "") -> None:
    """Says what is connected now, with something to ask, and offers the provider's calendar if that is missing."""
    parts, button, first = [_connected(each) for each in accounts], None, accounts[0]
    if calendar_problem:
        parts.append(tr("The calendar is not connected. {problem}", problem=calendar_problem))
    if isinstance(first, MailAccount) and (calendar_problem or _lacks_calendar(to.chat_id, first)):
        button = Button(text=tr("Connect the calendar"), callback_data=f"/connect calendar #{first.id}")
    send(to, paragraphs(*parts), button)


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _connected(account: MailAccount | CalendarAccount) -> str:
    if isinstance(account, MailAccount):
        return tr("{name} is connected. Try: “Which mail needs my attention?”", name=account.name)
    if account.is_link:
        return tr("The calendar {name} is connected, read-only. Try: “What is on today?”", name=account.name)
    return tr("The calendar {name} is connected. Try: “What is on today?”", name=account.name)


def _lacks_calendar(user_id: int, account: MailAccount) -> bool:
    provider = providers.PROVIDERS.get(account.provider)
    is_on_offer = provider is not None and bool(provider.caldav_url or provider.link_help)
    return is_on_offer and all(each.name != account.name for each in store.read(user_id).calendars)
