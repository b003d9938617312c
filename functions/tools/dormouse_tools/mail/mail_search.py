from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from dormouse import clock
from dormouse.accounts import store
from dormouse.accounts.record import MailAccount
from dormouse.formats import time_zones
from dormouse.sdk import CallContext, Effect, Role, ToolError, tool, translatable
from dormouse_tools.mail import account_search, criteria, listing, watching
from dormouse_tools.mail.account_search import EVERYWHERE, Findings
from dormouse_tools.mail.criteria import Criteria
from dormouse_tools.mail.folder_search import Request
from dormouse_tools.mail.mailbox import GRANTS, Mailbox

Time = Annotated[str | None, Field(description="Local date or time, inclusive", max_length=40)]


@tool(
    sentence=(translatable("Search your mail for {query}"), translatable("Search your mail")),
    effect=Effect.READ_ONLY,
    role=Role.MEMBER,
    account="mail",
    brings_outside_in=True,
    function="mail_read",
    grants=GRANTS,
    layers=("mail",),
    timeout=60,
    icon="📬",
    keywords="email e-mail inbox mailbox unread new find list folders watch notify arrives imap gmail outlook",
)
def mail_search(
    context: CallContext,
    query: Annotated[str | None, Field(description='Words or "phrases" that must all occur', max_length=500)] = None,
    sender: Annotated[str | None, Field(description="Part of a name or address", max_length=320)] = None,
    since: Time = None,
    until: Time = None,
    unread: bool | None = None,
    folder: Annotated[
        str | None,
        Field(
            description="A name, or all (but trash and junk). Default: inbox; all with query or sender", max_length=500
        ),
    ] = None,
    account: Annotated[str | None, Field(description="Default: all", max_length=320)] = None,
    page: Annotated[str | None, Field(description="From the previous result", max_length=60)] = None,
) -> str:
    """List or search the person's mail, newest first. To watch for new mail, set a repeating task with reminder_set
    and check={tool:'mail_search',arguments:{...}}: it runs only when new mail matches."""
    accounts = store.named(store.of_caller(context).mail, account or "")
    zone = time_zones.of(context.caller)
    wanted = criteria.parse(query or "", sender or "", since or "", until or "", unread, zone)
    where = (folder or "").strip() or (EVERYWHERE if wanted.words or wanted.senders else "inbox")
    if context.whole_chars:
        return watching.snapshot(context, accounts, where, _request(wanted, page or ""))
    text, has_hits = _search(context, accounts, where, wanted, page or "")
    if not has_hits and wanted.until + criteria.LATE < clock.now():
        imported, has_hits = _search(context, accounts, where, wanted.imported_later(zone), page or "")
        return imported if has_hits else text
    return text


def _request(wanted: Criteria, page: str) -> Request:
    return Request(wanted, listing.start_of(page, wanted), listing.PAGE + 1)


def _search(
    context: CallContext, accounts: Sequence[MailAccount], where: str, wanted: Criteria, page: str
) -> tuple[str, bool]:
    """Returns a page of results, and whether it shows any mail."""
    request = _request(wanted, page)
    is_first = request.before == listing.start_of("", wanted)

    def search(mailbox: Mailbox) -> Findings:
        chosen = account_search.chosen(mailbox, where)
        return account_search.search(mailbox, chosen, request if is_first else account_search.patient(request))

    results = account_search.in_each(context, accounts, search)
    failures = [
        f"{each.name} was not searched. {result}"
        for each, result in zip(accounts, results, strict=True)
        if isinstance(result, ToolError)
    ]
    if not (findings := [each for each in results if isinstance(each, Findings)]):
        raise ToolError("\n".join(failures))
    found = listing.Listing(context, wanted, findings)
    return "\n".join([*failures, found.page(is_first=is_first)]), bool(found.shown(listing.PAGE))
