"""Says why a login that was just entered does not work."""

from dormouse import log
from dormouse.accounts import errors
from dormouse.accounts.errors import AccountError, LoginError
from dormouse.accounts.record import CalendarAccount, MailAccount
from dormouse.i18n import tr


def in_words(error: AccountError, account: MailAccount | CalendarAccount) -> str:
    """Returns an error's words for a form or a terminal, where the remedy is to try again, and not to send /connect."""
    text = str(error)
    if isinstance(error, LoginError) and isinstance(account, CalendarAccount) and account.is_link:
        text = tr("There is no calendar at that link. Check that it is the iCal (ICS) link, and all of it.")
    elif isinstance(error, LoginError) and error.host:
        refusal = tr(
            "{host} refused this password for {user}. Check it, and whether you need an app password.",
            host=error.host,
            user=account.user,
        )
        text = errors.with_answer(refusal, error.answer)
    return log.scrub(text)
