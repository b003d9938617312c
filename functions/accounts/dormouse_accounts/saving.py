"""Stores an account once its login works, under a name that tells it from the person's others."""

from itertools import count

from dormouse.accounts import store
from dormouse.accounts.record import CalendarAccount, MailAccount
from dormouse_accounts import trial


def save(user_id: int, account: MailAccount | CalendarAccount, secret: str) -> MailAccount | CalendarAccount:
    """Returns the account as it is stored, or raises an `AccountError`."""
    store.conceal(secret)
    existing = store.read(user_id)
    store.check_room(existing, account.id)
    account = trial.tried(account, secret)
    if isinstance(account, CalendarAccount):
        taken = {each.name.lower() for each in existing.calendars if each.id != account.id}
        names = (f"{account.name} {number}" if number > 1 else account.name for number in count(1))
        account = account.model_copy(update={"name": next(name for name in names if name.lower() not in taken)})
    store.save(user_id, account, secret)
    return account
