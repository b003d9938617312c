"""A mail function replaces a Microsoft refresh token as it uses it, under its real role."""

from contextlib import closing

import pytest

from dormouse.accounts import store
from dormouse.credentials import parameter_store
from dormouse_cli.connection import LOCAL_STACK
from tests.support.accounts import microsoft_login, tls
from tests.support.accounts.microsoft_login import MicrosoftLogin

CALLS = {
    "ToolMailReadFunction": ("mail_search", {}),
    "ToolMailSendFunction": ("mail_draft", {"to": "dana@example.org", "subject": "Lunch", "body": "At noon."}),
}


class Connected:
    """A Microsoft account of the owner's, and a tool that uses it."""

    def __init__(self, bot, mailbox, login, function):
        self.login, self._bot, self._function, self._ssm = login, bot, function, bot.stack.client("ssm")
        account = mailbox.account(login="microsoft", client_id=microsoft_login.CLIENT_ID)
        self._path = f"/dormouse/{LOCAL_STACK}/{store.secret_name(bot.owner.id, account)}"
        bot.configure(store.document_id(bot.owner.id), mail=[account.model_dump()])
        self.put(login.issue(mailbox.address))
        # pymap has no XOAUTH2. tests/mail_servers has it on Dovecot.
        log_in = f"LOGIN {mailbox.address} {tls.PASSWORD}".encode()
        mailbox.proxy.on_command = lambda line: line.replace(b"AUTHENTICATE XOAUTH2", log_in)

    def use(self):
        name, arguments = CALLS[self._function]
        result = self._bot.tool(name, **arguments)
        assert not result.is_error, result

    def put(self, token):
        self._ssm.put_parameter(Name=self._path, Value=token, Type="SecureString", Overwrite=True)

    def delete(self):
        self._ssm.delete_parameter(Name=self._path)

    def stored(self):
        found = self._ssm.get_parameters(Names=[self._path], WithDecryption=True)["Parameters"]
        return [parameter_store.decode(each["Value"]) for each in found]


@pytest.fixture
def account(request, bot, servers):
    function = getattr(request, "param", "ToolMailReadFunction")
    with closing(MicrosoftLogin()) as login, bot.setting(function, DORMOUSE_MICROSOFT_LOGIN_URL=login.url):
        yield Connected(bot, servers.new_mailbox(), login, function)


def is_write(call):
    return call.operation == "PutParameter"


def test_the_newest_token_is_stored(account):
    account.use()
    assert account.stored() == list(account.login.refresh_tokens)[1:]


@pytest.mark.parametrize("account", CALLS, indirect=True)
def test_a_disconnect_just_before_the_write_leaves_no_secret(bot, account):
    bot.on_aws(is_write, lambda call, serve: (account.delete(), serve(call))[1])
    account.use()
    assert account.stored() == []


def test_the_token_of_a_newer_sign_in_is_not_replaced(account):
    account.login.on_refresh = lambda: account.put("of-a-newer-sign-in")
    account.use()
    assert account.stored() == ["of-a-newer-sign-in"]


def test_a_write_that_fails_does_not_fail_the_call(bot, account):
    bot.on_aws(is_write, lambda call, serve: call.refusal(400, "TooManyUpdates", "Concurrent updates"))
    account.use()
    assert account.stored() == list(account.login.refresh_tokens)[:1]
