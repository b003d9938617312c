from typing import Annotated

from pydantic import Field

from dormouse import clock, i18n
from dormouse.credentials.redaction import redact
from dormouse.household import consent, outbox
from dormouse.household.people import Person
from dormouse.i18n import tr
from dormouse.reminders import timing, wording
from dormouse.reminders.record import Reminder, Sender
from dormouse.sdk import CallContext, Effect, Role, Subject, ToolError, ToolResult, grants, tool, translatable
from dormouse.telegram.errors import RefusedError, UnavailableError
from dormouse.telegram.pieces import Piece, keyboard
from dormouse_tools.household import recipients

MAX_TEXT = 1500  # With its heading it is one message, so no part comes without its sender's name.


@tool(
    sentence=translatable("Pass this on to {to}: {text}"),
    effect=Effect.REPEATABLE,
    role=Role.MEMBER,
    subjects=(Subject(kind="name", argument="to"),),
    grants=grants.table("config", "BatchGetItem")
    + grants.table("household", "GetItem", "PutItem", keys=("consent:*",))
    + grants.table("household", "Query", "PutItem", keys=("outbox:*",))
    + grants.table("reminders", "PutItem", "UpdateItem")
    + grants.table("reminders", "Query", index="due")
    + grants.function("reminders")
    + grants.TELEGRAM,
    layers=("telegram",),
    timeout=30,
    icon="💌",
    keywords="household family partner wife husband someone else let know relay late",
)
async def tell_person(
    context: CallContext,
    to: Annotated[str, Field(min_length=1, max_length=100, description="Their name")],
    text: Annotated[str, Field(min_length=1, max_length=MAX_TEXT, description="In the sender's own voice")],
    trigger_at: Annotated[str | None, Field(max_length=40, description="Their local time: 2027-03-14T18:00")] = None,
    in_seconds: Annotated[int | None, Field(gt=0, le=100 * 366 * 86_400)] = None,
    cron_expr: Annotated[str | None, Field(max_length=200, description="Five fields, in their zone")] = None,
) -> ToolResult:
    """Tell or remind another person of the household, now or at a time. It arrives under the sender's name.

    The first time, they are asked whether they want to hear from this person, and it waits for their yes.
    """
    own, others = recipients.household_of(context)
    recipient, is_timed = recipients.person(others, to, "to"), bool(trigger_at or in_seconds or cron_expr)
    if not text.strip():
        raise ToolError("text: it is empty.")
    reminder = Reminder(
        origin=context.call_id,
        conversation=recipient.chat,
        creator=recipient.caller,
        sender=Sender(user_id=own.id, name=own.label, is_timed=is_timed),
        created_at=int(clock.now()),
        text=redact(text.strip()),
        marked=True,
        due=int(clock.now()),
        zone=recipient.caller.timezone or "UTC",
    )
    reminder = timing.with_schedule(reminder, trigger_at, in_seconds, cron_expr, None, None)
    answer = consent.of(recipient.id, own.id)
    if answer == "no":
        raise ToolError(f"Not sent: {recipient.label} takes no messages from this person through you.")
    if answer is None:
        await _ask(recipient, own)
    reminder = outbox.add(reminder, own.id)
    # Read again, since an answer that came meanwhile found nothing to release.
    if consent.of(recipient.id, own.id) != "yes":
        return ToolResult(
            text=f"Not delivered yet: {recipient.label} has been asked whether they want to hear from this person. "
            "It is passed on if they agree within a week, and this person is told their answer."
        )
    outbox.release(recipient.id, own.id)
    return _confirmation(context, reminder, recipient, is_timed=is_timed)


async def _ask(recipient: Person, sender: Person) -> None:
    """Asks a person whether they agree. Nothing of the message is shown before they do."""
    from dormouse.telegram import bot

    with i18n.language(recipient.caller.language):
        text = tr(
            "{name} would like to send you messages and reminders through me. Do you agree? "
            "You can change your mind with /people.",
            name=sender.label,
        )
        row = {tr("Yes"): f"/people accept {sender.id}", tr("No"): f"/people block {sender.id}"}
    is_quiet = recipient.preferences.is_quiet(clock.utc_now(), recipient.caller.timezone)
    try:
        await bot.send(
            recipient.chat.model_copy(update={"is_quiet": is_quiet}), Piece(text=text, buttons=keyboard([row]))
        )
    except RefusedError:
        raise ToolError(f"Not sent: {recipient.label} has never written to you, or has blocked you.") from None
    except UnavailableError as error:
        raise ToolError(f"Not sent: {error} It can be tried again later.") from None
    consent.note_asked(recipient.id, sender.id)


def _confirmation(context: CallContext, reminder: Reminder, recipient: Person, *, is_timed: bool) -> ToolResult:
    if not is_timed:
        is_quiet = recipient.preferences.is_quiet(clock.utc_now(), reminder.zone)
        how = ", with no sound: these are their quiet hours" if is_quiet else ""
        return ToolResult(text=f"Passed on to {recipient.label}{how}.")
    with i18n.language(i18n.ENGLISH):
        text = f"Reminder {reminder.id} for {recipient.label}: {wording.when(reminder)}."
    receipt = wording.receipt(reminder).model_copy(update={"marked": context.marked})
    return ToolResult(text=f"{text} The person has been shown this, so do not repeat it.", receipt=receipt, said="")
