from dormouse.accounts import dav, store
from dormouse.sdk import CallContext, Effect, Role, tool


@tool(effect=Effect.READ_ONLY, role=Role.MEMBER, internal=True, function="calendar", timeout=60)
def dormouse_check_calendar(context: CallContext, account: str) -> str:
    """Log in to a calendar's server, or fetch its link, for `dormouse doctor`."""
    [chosen] = store.named(store.of_caller(context).calendars, account)
    secret = store.secret(context.caller.user_id, chosen)
    if chosen.is_link:
        dav.fetch_link(chosen, secret)
        return "The link works."
    with dav.session(chosen, secret) as client:
        return f"The login works. Calendars: {len(dav.calendars(client))}."
