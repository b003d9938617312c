"""Connects a mailbox and a calendar, and calls their tools."""

import re

from dormouse.accounts.requests import SaveAccount
from tests.support import documents
from tests.support.accounts import tls
from tests.support.accounts.python_imap import PythonImap
from tests.support.accounts.servers import Servers, mail
from tests.support.model import use

DAY = {"since": "2031-03-10", "until": "2031-03-10"}


def call_tools(check):
    with Servers(PythonImap) as servers:
        mailbox, calendar = servers.new_mailbox(), servers.new_calendar()
        for account in (mailbox.account(), calendar.account()):
            request = SaveAccount(user_id=check.owner.id, account=account, secret=tls.PASSWORD)
            answer = check.invoke("accounts", request.model_dump())
            assert answer["account"], answer
        _call_mail_tools(check, mailbox)
        _call_calendar_tools(check)
        for name in (mailbox.address, calendar.user):
            check.deliver(check.owner.say(f"/disconnect {name}"), name)


def _call_mail_tools(check, mailbox):
    bill = mail("The boiler", "It is fixed.")
    bill.add_attachment(documents.pdf(documents.pdf_page_text("Total 42")), "application", "pdf", filename="bill.pdf")
    mailbox.put(bill)
    [id_], reply = mailbox.ids(), {"to": "dana@example.org", "subject": "Re: The boiler", "body": "Thank you."}
    check.call_in_order((use("mail_search", query="boiler"), id_), (use("mail_read", id=id_), "It is fixed."))
    check.call_in_order(
        (use("telegram_read_attachment", path=f"mail/{id_}/bill.pdf"), "Total 42"),
        (use("mail_draft", **reply), "Drafts"),
        (use("mail_update", ids=[id_], action="flag"), "lagged"),
    )
    send = use("mail_send", reply_to=id_, attachments=[f"mail/{id_}/bill.pdf"], **reply)
    check.approve(send, "Sent", card="dana@example.org")
    assert [each.recipients for each in mailbox.smtp.deliveries] == [["dana@example.org"]]


def _call_calendar_tools(check):
    made = check.call(use("calendar_create", title="Dentist", start="2031-03-10T09:00", repeat="FREQ=YEARLY"), "09:00")
    id_ = re.search(r"\[(\S+)\]", made)[1]
    check.call_in_order(
        (use("calendar_update", id=id_, which="all", location="Mill Lane"), "Mill Lane"),
        (use("calendar_events", **DAY), "Dentist"),
        (use("calendar_free", minutes=30, **DAY), "10:00"),
        (use("calendar_remind", minutes=15), "even if it moves"),
        (use("calendar_delete", id=id_, which="all"), "Deleted"),
    )
