"""/dashboard: issues a sign-in link, or revokes every session and API token."""

from dormouse import clock
from dormouse.credentials import api_tokens, tickets
from dormouse.credentials.api_tokens import SignIn
from dormouse.i18n import tr
from dormouse.runtime import env_vars
from dormouse.telegram.pieces import Button
from dormouse_control.command_io import CommandReply, CommandRequest, UsageError

LINK_MINUTES = 10


def dashboard(request: CommandRequest) -> CommandReply | str:
    request.require_private()
    if request.argument.lower() == "revoke":
        api_tokens.revoke_all()
        return tr("Every browser is signed out, and no earlier link or API token works any longer.")
    if request.argument:
        raise UsageError(tr("Send /dashboard for a link, or /dashboard revoke to end every session and API token."))
    ticket = tickets.issue(SignIn(owner_id=request.entry.caller.user_id, at=clock.now()), lasts=LINK_MINUTES * 60)
    # A browser sends no fragment, so the ticket is in nobody's access log.
    link = Button(text=tr("Open the dashboard"), url=f"{env_vars.API_URL()}/dashboard#sign-in/{ticket}")
    text = tr("This link signs in one browser, within {minutes} minutes. Do not pass it on.", minutes=LINK_MINUTES)
    return CommandReply(text, link=link)
