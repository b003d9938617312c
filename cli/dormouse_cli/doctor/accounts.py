"""The check of people's mail and calendar accounts. Their own functions log in, so no password leaves AWS."""

from dormouse import clock
from dormouse.accounts import holders, store
from dormouse.accounts.record import CalendarAccount, MailAccount
from dormouse.configuration.access import ACCESS, Access
from dormouse.identity import Caller, Conversation, Role
from dormouse.runtime import aws
from dormouse.storage import config_table
from dormouse.tools.spec import function_name
from dormouse.tools.wire import CallContext, Invocation, ToolResult
from dormouse_cli.connection import Connection
from dormouse_cli.doctor.finding import Findings, failed, ok

CHECKERS = {"mail": ("mail_send", "dormouse_check_mail"), "calendar": ("calendar", "dormouse_check_calendar")}
"""The function, and the internal tool in it, for each kind of account."""


def accounts(connection: Connection) -> Findings:
    """Logs in to each account of the people whom the bot serves."""
    access, ids = config_table.read(Access, ACCESS), holders.read().user_ids
    people = [Caller(user_id=id_, name="", role=access.role_of(id_, Conversation(chat_id=id_))) for id_ in ids]
    found = [
        (each, account) for each in people if each.role is not Role.STRANGER for account in store.read(each.user_id).all
    ]
    if not found:
        yield ok("No mail or calendar is connected. /connect mail does that.")
    for person, account in found:
        result = _log_in(connection, person, account)
        is_owner = person.role is Role.OWNER
        name = f"The {account.kind} account {account.name}" if is_owner else f"User {person.user_id}'s {account.kind}"
        if not result.is_error:
            yield ok(f"{name} works.")
        elif is_owner:
            yield failed(result.text, f"If that lasts, connect it again: `dormouse connect {account.kind}`.")
        else:
            yield failed(f"{name} does not work.", "They can ask the bot why, and /connect it again.")


def _log_in(connection: Connection, person: Caller, account: MailAccount | CalendarAccount) -> ToolResult:
    function, tool = CHECKERS[account.kind]
    invocation = Invocation(
        tool=tool,
        arguments={"account": account.id},
        context=CallContext(call_id="doctor", conversation=Conversation(chat_id=person.user_id), caller=person),
        start_by=clock.now() + 2 * aws.REACTIVATION_SECONDS,
        overflow_url="",
    )
    answer = connection.invoke(function_name(function, isolated=False), invocation.model_dump())
    return ToolResult.model_validate(answer)
