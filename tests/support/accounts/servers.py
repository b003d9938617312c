"""The servers of one test run, and a person's accounts on them, as their mail and calendar programs would see them."""

import email
import email.policy
import itertools
import uuid
from contextlib import ExitStack, contextmanager
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid
from functools import cached_property

import httpx
from imapclient import IMAPClient

from dormouse.accounts import record
from dormouse.accounts.record import CalendarAccount, MailAccount, Server
from dormouse.accounts.requests import Response, SaveAccount
from dormouse_tools.mail import folders
from dormouse_tools.mail.mailbox import Mailbox
from tests.support.accounts import tls
from tests.support.accounts.calendar_server import CalendarServer
from tests.support.accounts.imap_proxy import ImapProxy
from tests.support.accounts.smtp_server import SmtpServer

MAKE_CALENDAR = """<c:mkcalendar xmlns="DAV:" xmlns:c="urn:ietf:params:xml:ns:caldav">
<set><prop><displayname>{}</displayname></prop></set></c:mkcalendar>"""


def mail(subject="Hello", body="How are you?", sender="Dana <dana@example.org>", to="ada@example.org", **headers):
    """Returns a plain mail. A keyword such as `In_Reply_To` is a header, and `Date` may be a datetime."""
    message = EmailMessage()
    given = {"From": sender, "To": to, "Subject": subject, "Message_ID": make_msgid(domain="example.org")} | headers
    for name, value in given.items():
        message[name.replace("_", "-")] = value if isinstance(value, str) else format_datetime(value)
    message.set_content(body)
    return message


def event(*lines, uid=None):
    """Returns an iCalendar file with one event, which has these lines."""
    head = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:tests", "BEGIN:VEVENT", f"UID:{uid or uuid.uuid4()}"]
    return "\r\n".join([*head, "DTSTAMP:20260101T000000Z", *lines, "END:VEVENT", "END:VCALENDAR", ""])


def save(bot, account, secret=tls.PASSWORD, by=None):
    """Connects an account through the accounts function, as the command line does. Returns its response."""
    request = SaveAccount(user_id=(by or bot.owner).id, account=account, secret=secret)
    return Response.model_validate(bot.answer_of("accounts", request.model_dump()))


class Servers(ExitStack):
    """An IMAP, an SMTP and a CalDAV server, each started when it is first needed."""

    def __init__(self, imap_server):
        super().__init__()
        self._imap_server, self._numbers = imap_server, itertools.count(1)

    @cached_property
    def imap(self):
        return self._closing(self._imap_server())

    @cached_property
    def smtp(self):
        return self._closing(SmtpServer())

    @cached_property
    def caldav(self):
        return self._closing(CalendarServer())

    def new_mailbox(self, name="ada"):
        return TestMailbox(self, f"{name}{next(self._numbers)}@example.org")

    def new_calendar(self, name="ada"):
        return TestCalendar(self.caldav, f"{name}{next(self._numbers)}")

    def reset(self):
        if "smtp" in vars(self):
            self.smtp.deliveries, self.smtp.unknown_recipients, self.smtp.on_data = [], set(), None
        if "caldav" in vars(self):
            self.caldav.links, self.caldav.requests, self.caldav.on_request = {}, [], None

    def _closing(self, server):
        self.callback(server.close)
        return server


class TestMailbox:
    """An empty mailbox. The bot reaches it through `proxy`, and the test directly."""

    __test__ = False

    def __init__(self, servers, address):
        self.address, self._servers, self.smtp = address, servers, servers.smtp
        servers.imap.prepare(address)
        self.proxy = ImapProxy(servers.imap.port)
        servers.callback(self.proxy.close)

    def account(self, **changes):
        imap, smtp = Server(host=tls.HOST, port=self.proxy.port), Server(host=tls.HOST, port=self.smtp.port)
        fields = {"name": self.address, "user": self.address, "imap": imap, "smtp": smtp} | changes
        private = (fields["imap"].authority, fields["smtp"].authority)
        usual = {"id": record.id_for("mail", self.address), "ca_certificates": tls.CA_PEM, "private_hosts": private}
        return MailAccount(**usual | fields)

    def connect(self, bot, by=None, **changes):
        response = save(bot, self.account(**changes), by=by)
        assert response.account, response.problem
        self.proxy.commands.clear()
        return self

    @contextmanager
    def client(self):
        with IMAPClient(tls.HOST, self._servers.imap.port, ssl_context=tls.client_context()) as client:
            client.login(self.address, tls.PASSWORD)
            yield client

    def put(self, *messages, folder="INBOX", flags=(), received=None):
        """Delivers mails, given as messages or bytes."""
        with self.client() as client:
            for each in messages:
                data = each if isinstance(each, bytes) else each.as_bytes(policy=email.policy.SMTP)
                client.append(folder, data, flags, received)

    def ids(self, folder="INBOX"):
        """Returns the ids that the tools give a folder's mails, the oldest first."""
        with self.client() as client:
            opened = Mailbox(self.account(), client)
            opened.select(folders.find(opened.folders, folder))
            return [str(opened.id_of(uid)) for uid in sorted(client.search("ALL"))]

    def messages(self, folder="INBOX"):
        """Returns a folder's mails, the oldest first, each with its `flags`."""
        with self.client() as client:
            client.select_folder(folder, readonly=True)
            fetched = client.fetch(client.search("ALL"), ["BODY.PEEK[]", "FLAGS"])
        found = []
        for _, each in sorted(fetched.items()):
            found.append(message := email.message_from_bytes(each[b"BODY[]"], policy=email.policy.default))
            message.flags = {flag.decode() for flag in each[b"FLAGS"]} - {"\\Recent"}
        return found


class TestCalendar:
    """A CalDAV user with one empty calendar, "Home"."""

    __test__ = False

    def __init__(self, server, user):
        self.server, self.user = server, user
        self.add_calendar("Home")

    def account(self, **changes):
        usual = {
            "id": record.id_for("calendar", self.server.url, self.user),
            "name": self.user,
            "user": self.user,
            "url": self.server.url,
            "ca_certificates": tls.CA_PEM,
            "private_hosts": (f"{tls.HOST}:{self.server.port}",),
        }
        return CalendarAccount(**usual | changes)

    def connect(self, bot, by=None, **changes):
        response = save(bot, self.account(**changes), by=by)
        assert response.account, response.problem
        return self

    def connect_link(self, bot, text, name="feed", by=None):
        """Serves an iCalendar file, and connects its link. `server.links[name]` changes it."""
        self.server.links[name] = text
        account = self.account(id=record.id_for("calendar", name), name=name, user="", is_link=True)
        response = save(bot, account, f"{self.server.url}links/{name}", by)
        assert response.account, response.problem
        return self

    def request(self, method, path, body=None):
        url = f"{self.server.url}{self.user}/{path}"
        login = (self.user, tls.PASSWORD)
        return httpx.request(method, url, content=body, auth=login, verify=tls.client_context(), trust_env=False)

    def add_calendar(self, name):
        self.request("MKCALENDAR", f"{name.lower()}/", MAKE_CALENDAR.format(name)).raise_for_status()

    def put(self, text, name=None, calendar="Home"):
        """Stores an iCalendar file, in the place of any with this name."""
        self.request("PUT", f"{calendar.lower()}/{name or uuid.uuid4()}.ics", text).raise_for_status()

    def text(self, calendar="Home"):
        """Returns all that a calendar holds, as one iCalendar file."""
        return self.request("GET", f"{calendar.lower()}/").raise_for_status().text
