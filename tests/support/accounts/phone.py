"""What a person does on their phone to connect an account: commands, and the form in a browser."""

import hashlib
import html
import json
import re
import uuid
from contextlib import contextmanager

import httpx

from dormouse import clock
from dormouse.accounts.forms import AccountForm
from tests.support.accounts import tls
from tests.support.harness import buttons_of, newest_button
from tests.support.mcp_setup import parameters


@contextmanager
def trusting(bot, folder, *ports):
    """Lets the accounts function reach these ports of 127.0.0.1, and trust the tests' authority."""
    (ca_file := folder / "ca.pem").write_text(tls.CA_PEM)
    hosts = ",".join(f"{tls.HOST}:{port}" for port in ports)
    with bot.setting("AccountsFunction", DORMOUSE_ALLOW_PRIVATE_HOSTS=hosts, SSL_CERT_FILE=str(ca_file)):
        yield


def with_servers(mailbox):
    return f"{mailbox.address} imap {tls.HOST}:{mailbox.proxy.port} smtp {tls.HOST}:{mailbox.smtp.port}"


def form_url(bot):
    return newest_button(bot.sent(), "Open the form")[1]["url"]


def open_form(bot):
    return httpx.get(form_url(bot), trust_env=False, timeout=40)


def submit(bot, value, url=None, **fields):
    """Posts the newest form. Returns the status, the page's words, and the texts that the bot then sent."""
    url, pages = url or form_url(bot), []
    said = bot.after(
        lambda: pages.append(httpx.post(url, data={"value": value, **fields}, trust_env=False, timeout=40))
    )
    words = html.unescape(re.sub("<[^>]*>", " ", pages[0].text.partition("</style>")[2]))
    return pages[0].status_code, words, said


def labels(bot):
    return [button["text"] for button in buttons_of(bot.sent()[-1])]


def accounts(bot, person=None):
    """Returns a person's stored accounts."""
    id_ = f"accounts:{(person or bot.owner).id}"
    found = [json.loads(item["body"]) for item in bot.items("config") if item["id"] == id_]
    return [account for each in found for account in (*each["mail"], *each["calendars"])]


def everything_kept(bot):
    """Returns all that was written to a table, logged, queued, said or shown to the model."""
    calls = [vars(call) for call in bot.aws_calls if call.service in ("dynamodb", "sqs", "s3")]
    return repr((calls, bot.logs, bot.texts(), bot.model.requests))


def plant_form(bot, account, calendar=None):
    """Returns the URL of a form for a provider whose servers are the tests' own."""
    token, form = uuid.uuid4().hex, AccountForm(to={"chat_id": bot.owner.id}, account=account, calendar=calendar)
    id_ = f"ticket:{form.stored_as}:{hashlib.sha256(token.encode()).hexdigest()}"
    bot.put_item("config", {"id": id_, "body": form.model_dump_json(), "expires": int(clock.now()) + 600})
    return f"{bot.stack.url}/secret/{token}"


def secrets(bot, account):
    return [each["Value"] for each in parameters(bot, "accounts") if each["Name"].endswith(f"/{account.id}")]
