"""In a marked conversation every change asks, unless its tool declares why it is harmless: the policy alone."""

import re
from pathlib import Path

import pytest

from dormouse.configuration.plugins import McpServer
from dormouse.identity import Caller, Conversation, Role
from dormouse.mcp.listing import ListedTool
from dormouse.policy.rules import Permissions
from dormouse.sdk import CallContext, Effect, Harmless, tool
from dormouse_agent import catalogue
from dormouse_agent.adapters.stores import mcp_tools
from dormouse_agent.policy.decision import PolicyContext
from dormouse_cli.generate import discovery
from tests.support.policy import decide_by_rules

TOOLS = catalogue.load()
CHANGING = [name for name, spec in TOOLS.items() if spec.effect is not Effect.READ_ONLY]
SAFETY_PAGE = (Path(__file__).parents[2] / "docs/safety.md").read_text(encoding="utf-8")


def verdict(spec, arguments=None, *, marked=True, job=None, page="", seen=None):
    owner, here = Caller(user_id=1, name="A", role=Role.OWNER), Conversation(chat_id=1, job=job)
    context = CallContext(
        call_id="c", conversation=here, caller=owner, marked=marked, seen={"page": page, **(seen or {})}
    )
    return decide_by_rules(spec, arguments or {}, context, PolicyContext(), Permissions()).verdict


def declare(**options):
    """Returns the spec that `dormouse gen` makes of a new tool with these options."""

    @tool(**({"effect": Effect.UNSAFE, "role": Role.OWNER} | options))
    def lamp(context: CallContext, action: str = "status", keep: bool = True) -> str:
        """Use the lamp."""
        return action

    discovery._check(lamp, "lamp")
    return discovery._spec(lamp, has_function=True)


@pytest.mark.parametrize("name", CHANGING)
def test_a_shipped_change_runs_unasked_only_for_a_reason_that_the_docs_give(name):
    spec = TOOLS[name]
    table = SAFETY_PAGE.partition("### Harmless calls")[2].partition("\n### ")[0]
    rows = [row for row in table.splitlines() if row.startswith("| `") and f"`{name}`" in row.split("|")[1]]
    assert verdict(spec.model_copy(update={"harmless": None})) == "ask"
    if spec.harmless is None:
        assert (verdict(spec), rows) == ("ask", [])
        return
    assert [spec.harmless.reason in row for row in rows] == [True]
    covered = {argument: values[-1] for argument, values in spec.harmless.when.items()}
    job = "task-1-5" if spec.harmless.only_in_jobs else None
    if argument := spec.harmless.if_made_here:
        made = spec.harmless.made(argument, 7)
        assert [verdict(spec, covered | {argument: id_}, seen=made) for id_ in (7, 8)] == ["allow", "ask"]
        if not job:
            return
    assert verdict(spec, covered, job=job) == "allow"
    for argument in covered:
        assert verdict(spec, covered | {argument: "other"}, job=job) == "ask"


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("reminder_update", {"reminder_id": 1, "cron_expr": "*/5 * * * *"}),
        ("reminder_update", {"reminder_id": 1, "paused": True}),
        ("reminder_update", {"reminder_id": 1, "paused": False}),
        ("reminder_update", {"reminder_id": 1, "until": ""}),
        ("reminder_run", {"reminder_id": 1}),
        ("reminder_cancel", {"reminder_id": 1}),
        ("reminder_set", {"text": "x", "mode": "task"}),
        ("telegram_edit_message", {"message_id": 1, "text": "x"}),
        ("telegram_stop_poll", {"message_id": 1}),
        ("telegram_send_document", {"chat_id": 2}),
        ("memory_append", {"path": "scopes/2/a.md"}),
        ("canvas", {"action": "remove", "name": "a"}),
        ("browser_reset", {}),
        ("browser_reload", {}),
        ("agent_stop", {"agent_id": "a"}),
    ],
)
def test_these_ask_when_marked_and_only_then(name, arguments):
    verdicts = [verdict(TOOLS[name], arguments, marked=each, page="https://shop.example") for each in (True, False)]
    assert verdicts == ["ask", "allow"]


def test_no_read_only_tool_may_write_more_than_a_cache_or_a_sign_in():
    reading = re.compile(r"\w+:(Get|BatchGet|Query|List|Describe)")
    for found in discovery.find_tools():
        if found.spec.effect is Effect.READ_ONLY:
            grants = found.tool.declaration.grants
            writable = [each.resource for each in grants if not all(map(reading.match, each.actions))]
            allowed = r"/history/|SigninsTable|/sign-ins/|_mcp_(stdio|keeper)$"
            if "mail" in found.spec.name:  # Microsoft's refresh tokens, and the copies of attachments.
                allowed += r"|/accounts/mail/\*$|/chats/\*/mail/\*$"
            assert [each for each in writable if not re.search(allowed, each)] == [], found.spec.name
            assert not {"new files", "export", "import", "canvas", "browser"} & set(found.spec.needs), found.spec.name


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"effect": Effect.REPEATABLE},
        {"asks": "never"},
        {"carries_data_out": True},
        {"asks": "if marked", "unless": {"action": (None,)}},
        {"asks": "always", "unless": {"action": (None,)}},
    ],
)
def test_a_new_tool_that_gives_no_reason_loads_and_asks(options):
    spec = declare(**options)
    assert (verdict(spec), verdict(spec, job="task-1-5"), verdict(spec, marked=False)) == ("ask", "ask", "allow")


def test_a_reason_covers_just_the_calls_that_it_names():
    assert verdict(declare(harmless="A lamp can be switched back."), {"action": "off"}) == "allow"
    spec = declare(harmless=Harmless(reason="It only shows the state.", when={"action": ("status",), "keep": (None,)}))
    assert verdict(spec, {"action": "status"}) == "allow"
    for arguments in ({}, {"action": "off"}, {"action": ["status"]}, {"action": "status", "keep": False}):
        assert verdict(spec, arguments) == "ask"


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"harmless": ""}, "as a sentence"),
        ({"harmless": "yes"}, "as a sentence"),
        ({"harmless": True}, "as a sentence"),
        ({"harmless": Harmless(reason="It only shows the state.", when={"verb": ("a",)})}, "name its parameters"),
        ({"harmless": "It only shows the state.", "effect": Effect.READ_ONLY}, "needs no `harmless`"),
        ({"harmless": "It only shows the state.", "carries_data_out": True}, "must have a subject or ask"),
    ],
)
def test_a_reason_that_is_none_is_refused(options, problem):
    with pytest.raises(discovery.DeclarationError, match=problem):
        declare(**options)


@pytest.mark.parametrize("trusted", [True, False])
@pytest.mark.parametrize("says_read_only", [True, False])
def test_an_mcp_tool_asks_unless_a_trusted_server_says_that_it_only_reads(trusted, says_read_only):
    server = McpServer.model_construct(name="shop", trusted=trusted)
    listed = ListedTool(
        name="mcp__shop__a", own_name="a", description="", input_schema={}, says_read_only=says_read_only
    )
    spec = mcp_tools._spec(listed.name, server, listed)
    assert verdict(spec) == ("allow" if trusted and says_read_only else "ask")
