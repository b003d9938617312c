"""Fixtures that run the web tools in this process, on a stand-in for the internet."""

import asyncio

import pytest

from dormouse.credentials import named_secrets
from dormouse.identity import Caller, Conversation, Role
from dormouse.network import guard, rule_store, rules
from dormouse.tools.wire import CallContext, ToolError, ToolResult
from dormouse_agent import catalogue
from dormouse_agent.adapters.dispatch import converted_text, handover_invoker
from dormouse_vault.handler import for_host
from tests.support.site import Site

PUBLIC = "93.184.215.14"


class Internet:
    """Takes the place of DNS and of the network. The only sockets that it opens are to the test's own servers."""

    def __init__(self, site, dial):
        self.site, self._dial = site, dial
        self.names, self.ports = {}, {80: site.port}
        self.asked, self.dialled = [], []

    async def resolve(self, host):
        self.asked.append(host)
        answer = self.names.get(host, [PUBLIC] if host.endswith(".example") else None)
        if answer is None:
            raise OSError("Name or service not known")
        return answer() if callable(answer) else answer

    async def dial(self, address, port):
        self.dialled.append((address, port))
        return await self._dial("127.0.0.1", self.ports[port])


@pytest.fixture
def site():
    site = Site()
    yield site
    site.close()


@pytest.fixture
def internet(site, monkeypatch):
    internet = Internet(site, guard.dial)
    monkeypatch.setattr(guard, "resolve", internet.resolve)
    monkeypatch.setattr(guard, "dial", internet.dial)
    return internet


@pytest.fixture
def call(internet, monkeypatch):
    """Runs a web tool in this process, with `call.web` as the owner's settings and `call.secrets` as the vault."""

    def call(tool, denied=(), **arguments):
        caller = Caller(user_id=1, name="Ada", role=Role.OWNER)
        context = CallContext(call_id="1", conversation=Conversation(chat_id=1), caller=caller, denied=denied)
        try:
            handover = handover_invoker._handover(catalogue.load()[tool.name], arguments, context, 0)
            context = context.model_copy(update={"handover": handover})
            return asyncio.run(tool.function(context, **tool.bind(arguments)))
        except ToolError as error:
            return ToolResult.error(str(error))

    call.web, call.secrets = {}, {}
    monkeypatch.setattr(converted_text, "access", lambda *_: None)  # There is no bucket here.
    monkeypatch.setattr(rule_store, "load", lambda: rules.NetworkRules(web=rules.WebSettings(**call.web)))
    monkeypatch.setattr(named_secrets, "read", lambda name, fresh=False: call.secrets.get(name))
    monkeypatch.setattr(named_secrets, "listed", lambda: {name: each.hosts for name, each in call.secrets.items()})
    monkeypatch.setattr(handover_invoker, "_ask_vault", lambda request, _: for_host(request.host, request.names))
    return call
