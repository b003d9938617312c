"""Brings a person's agenda up to date, in an invocation of its own so that a slow server delays no reminder.

The calendar function only answers. It parses strangers' invitations, so it may neither store nor start anything.
"""

import json
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from botocore.exceptions import BotoCoreError, ClientError

from dormouse import clock
from dormouse.accounts import store as account_store
from dormouse.accounts.record import CalendarAccount
from dormouse.configuration import owner
from dormouse.log import logger
from dormouse.reminders import agenda, store
from dormouse.reminders.agenda import Agenda, Reading
from dormouse.runtime import aws
from dormouse.tools.spec import function_name
from dormouse.tools.wire import CallContext, Invocation

LARGE_LINK_SECONDS = 1740
"""A large link is fetched at every sixth call, and just before a reminder."""


def run(reminder_id: int) -> tuple[int, ...]:
    """Reads the calendars of a reminder's creator. Returns the reminders that have waited for it, to be armed."""
    if (reminder := store.find(reminder_id)) is None:
        return ()
    caller = owner.refreshed(reminder.creator)
    context = CallContext(call_id=f"agenda:{reminder.id}", conversation=reminder.conversation, caller=caller)
    accounts, known = account_store.read(caller.user_id).calendars, agenda.read(caller.user_id)
    with ThreadPoolExecutor(max(len(accounts), 1)) as pool:
        readings = dict(
            zip([each.id for each in accounts], pool.map(partial(_read, context, known), accounts), strict=True)
        )
    before, after = agenda.change(
        caller.user_id, lambda old: old.but(readings=readings, asked_at=0, answered_at=clock.now(), waiting=())
    )
    return before.waiting if after.meetings else ()


def _read(context: CallContext, known: Agenda, account: CalendarAccount) -> Reading:
    old = known.readings.get(account.id, Reading())
    if old.is_large_link and not known.is_urgent and clock.now() - old.read_at < LARGE_LINK_SECONDS:
        return old
    call = Invocation(
        tool=agenda.READER,
        arguments={"account_id": account.id, "known": old.model_dump_json()},
        context=context,
        start_by=clock.now() + agenda.READER_SECONDS,
        overflow_url="",
    )
    try:
        answer = aws.invoke_when_active(
            aws.client("lambda", once_within=agenda.READER_SECONDS + aws.START_WAIT_SECONDS),
            aws.START_WAIT_SECONDS,
            FunctionName=aws.function_name(function_name("calendar", isolated=False)),
            Payload=json.dumps(call.model_dump()).encode(),
        )
        return Reading.model_validate_json(json.load(answer["Payload"]).get("text", ""))
    except (BotoCoreError, ClientError, ValueError) as error:  # Its words may quote an event.
        logger.warning("A calendar was not read", account=account.id, reason=type(error).__name__)
        return old.failed(account.name)
