from dormouse.accounts import imap, smtp, store
from dormouse.sdk import CallContext, Effect, Role, tool
from dormouse_tools.mail import mailbox


@tool(
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    internal=True,
    function="mail_send",
    grants=mailbox.GRANTS,
    layers=("mail",),
    timeout=60,
)
def dormouse_check_mail(context: CallContext, account: str) -> str:
    """Log in to a mail account's two servers, for `dormouse doctor`."""
    [chosen] = store.named(store.of_caller(context).mail, account)
    secret = store.secret(context.caller.user_id, chosen)
    with imap.session(chosen, secret), smtp.session(chosen, secret):
        return "Both logins work."
