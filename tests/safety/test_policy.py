"""The policy function alone."""

import random
from dataclasses import replace

import pytest

from dormouse.configuration.access import Access
from dormouse.configuration.plugins import Plugins
from dormouse.identity import Caller, Conversation, Role
from dormouse.policy import links
from dormouse.policy.rules import Permissions, Rule
from dormouse.policy.targets import matches_path, matches_url
from dormouse.tools.spec import Effect, Subject
from dormouse.tools.wire import CallContext
from dormouse_agent import catalogue
from dormouse_agent.policy.decision import Decision, PolicyConfig, PolicyContext, decide
from tests.support.policy import decide_by_rules

SEND = catalogue.load()["telegram_send_message"]


def spec(name, **fields):
    return SEND.model_copy(update={"name": name, "carries_data_out": False, "subjects": (), **fields})


URL = (Subject(kind="url", argument="url"),)
FETCH = spec("fetch", effect=Effect.READ_ONLY, carries_data_out=True, subjects=URL)
REQUEST = spec("request", carries_data_out=True, subjects=URL, asks="if marked", unless={"method": (None, "GET")})
CLICK = spec("click", carries_data_out=True, subjects=(Subject(kind="page"),), for_members=False)
COMMAND = Subject(kind="command", argument="command", unreadable_with="interpreter")
SHELL = spec("shell", asks="if marked", subjects=(COMMAND,), for_members=False)


def judge(tool, *rules, marked=False, member=False, default="allow", page="", policy_context=None, **arguments):
    caller = Caller(user_id=7 if member else 1, name="A", role=Role.MEMBER if member else Role.OWNER)
    here = Conversation(chat_id=caller.user_id)
    context = CallContext(call_id="c", conversation=here, caller=caller, marked=marked, seen={"page": page})
    permissions = Permissions(default_level=default, rules=tuple(Rule(**rule) for rule in rules))
    return decide_by_rules(tool, arguments, context, policy_context or PolicyContext(), permissions)


def shown(text):
    return PolicyContext(links=links.digests(links.find(text)))


@pytest.mark.parametrize(
    ("text", "url", "verdict"),
    [
        ("See https://a.example/x?q=1.", "https://a.example/x?q=1", "allow"),
        ("[it](https://a.example/wiki/A_(b))", "https://a.example/wiki/A_(b)", "allow"),
        ("look at Example.com, please", "https://www.example.com/", "allow"),
        ("https://a.example/кот#top", "https://a.example/%D0%BA%D0%BE%D1%82", "allow"),
        ("https://a.example/x?a=1&amp;b=2", "https://a.example/x?a=1&b=2", "allow"),
        ("https://a.example/x", "https://a.example/x?secret=1", "ask"),
        ("https://a.example/x", "https://a.example/x#secret", "ask"),
        ("https://a.example/x", "https://secret.a.example/x", "ask"),
        ("https://a.example/x", "https://secret@a.example/x", "ask"),
        ("https://a.example/x", "https://a.example:8443/x", "ask"),
    ],
)
def test_a_marked_context_follows_links_and_asks_about_composed_addresses(text, url, verdict):
    assert judge(FETCH, url=url, marked=True, policy_context=shown(text)).verdict == verdict
    assert judge(FETCH, url=url).verdict == "allow"


def test_a_request_that_is_no_get_asks_even_for_a_known_link():
    known = {"url": "https://a.example", "marked": True, "policy_context": shown("a.example")}
    assert judge(REQUEST, **known).verdict == judge(REQUEST, method="GET", **known).verdict == "allow"
    assert judge(REQUEST, method="POST", **known).verdict == "ask"


def test_browser_input_asks_only_on_a_site_that_nobody_named():
    named = {"marked": True, "policy_context": PolicyContext(sites={"shop.example"})}
    assert judge(CLICK, page="https://www.shop.example/cart", **named).verdict == "allow"
    assert "nobody here named evil.example" in judge(CLICK, page="https://evil.example", **named).reason


@pytest.mark.parametrize(
    ("pattern", "url", "matches"),
    [
        ("a.example", "https://www.a.example/x", True),
        ("*.a.example", "https://b.a.example", True),
        ("*.a.example", "https://evil.example/x.a.example", False),
        ("*.a.example/*", "https://evil.example/x.a.example/y", False),
        ("a.example", "https://a.example@evil.example", False),
        ("a.example", "https://evil.example\\@a.example", False),
        ("a.example", "https://a.example.evil.example", False),
        ("https://a.example/docs/*", "https://A.example./docs/x?y", True),
        ("a.example/docs/*", "https://a.example/docs/../admin", False),
        ("a.example/docs/*", "https://a.example/docs/%2e%2e/admin", False),
    ],
)
def test_a_pattern_is_matched_against_the_real_host_and_path(pattern, url, matches):
    assert matches_url(pattern, url) is matches


def test_a_path_pattern_covers_a_folder_however_it_is_reached():
    assert matches_path("secrets", "src/../secrets/key")
    assert not matches_path("secrets", "secrets-old/key")


@pytest.mark.parametrize(
    "command", ["ls; rm x", "ls && rm x", "ls\nrm x", "ls $(rm x)", "ls `rm x`", "ls > x", "ls | sh"]
)
def test_a_rule_for_one_command_allows_no_other(command):
    rule = {"pattern": "ls*", "level": "allow"}
    assert judge(SHELL, rule, default="require_approval", command=command).verdict == "ask"
    assert judge(SHELL, rule, default="require_approval", command="ls -l; ls 'a b'").verdict == "allow"
    assert judge(SHELL, rule, default="require_approval", command="ls", interpreter="python").verdict == "ask"


@pytest.mark.parametrize("command", ["rm -rf x", "ls; /bin/rm -rf x", "A=1 sudo rm -rf x", "echo $(rm -rf x)"])
def test_a_denied_command_is_found_inside_another(command):
    assert judge(SHELL, {"pattern": "rm -rf*", "level": "deny"}, command=command).verdict == "deny"


def test_deny_wins_over_everything_and_a_grant_allows_what_it_was_made_for():
    chance = random.Random(5)
    calls = [(FETCH, {"url": "https://a.example/x"}), (SHELL, {"command": "git push -q"}), (SEND, {"chat_id": 9})]
    for _ in range(300):
        tool, arguments = chance.choice(calls)
        rules = [
            {"tool": "*", "level": chance.choice(["allow", "require_approval"])} for _ in range(chance.randrange(3))
        ]
        how = {"marked": chance.random() < 0.5, "default": chance.choice(["allow", "require_approval"]), **arguments}
        if (decision := judge(tool, *rules, **how)).verdict == "ask":
            assert judge(tool, *rules, policy_context=PolicyContext(granted=decision.grants), **how).verdict == "allow"
            standing_rules = [rule.model_dump() for rule in decision.grants]
            assert (judge(tool, *rules, *standing_rules, **how).verdict == "allow") == decision.may_stand
        rules.insert(chance.randrange(len(rules) + 1), {"tool": tool.name, "level": "deny"})
        lenient = PolicyContext(
            is_yolo=True, is_approved=True, granted=decision.grants, is_dry_run=chance.random() < 0.5
        )
        assert judge(tool, *rules, policy_context=lenient, **how).verdict == "deny"


def test_always_names_a_host_a_recipient_or_a_prefix():
    def reach(tool, **arguments):
        return [rule.reach for rule in judge(tool, marked=True, **arguments).grants]

    assert reach(FETCH, url="https://www.a.example/x") == ["fetch with a.example"]
    assert reach(SEND, chat_id=-5) == ["telegram_send_message with -5"]
    assert reach(SHELL, command="git push origin && make test") == ["shell with git push *", "shell with make test *"]
    assert reach(SHELL, command="echo $(id)") == reach(REQUEST, method="POST") == []


def test_members_get_the_safe_subset_until_a_rule_names_them():
    everything = {"tool": "*", "level": "allow"}
    assert judge(SHELL, everything, member=True, command="ls").verdict == "deny"
    assert judge(SHELL, {"tool": "*", "level": "require_approval"}, member=True, command="ls").verdict == "deny"
    assert judge(SEND, everything | {"who": "everyone"}, member=True, chat_id=1).verdict == "deny"
    opened = {"pattern": "ls *", "level": "require_approval", "who": [7], "approvers": [8]}
    decision = judge(SHELL, opened, member=True, command="ls", policy_context=PolicyContext(is_yolo=True))
    assert (decision.verdict, decision.approvers) == ("ask", (8,))
    assert judge(SHELL, opened, member=True, command="ls; id").verdict == "deny"


def test_the_default_level_is_for_calls_that_no_rule_speaks_of():
    assert judge(FETCH, default="deny", url="a.example").verdict == "deny"
    assert judge(FETCH, {"tool": "fetch", "level": "allow"}, default="deny", url="a.example").verdict == "allow"
    assert judge(catalogue.load()["think"], default="deny").verdict == "allow"


@pytest.mark.parametrize(
    ("tool", "change", "reason"),
    [
        (None, {}, "there is no such tool."),
        (FETCH, {"plugins": Plugins(disabled_tools=("fetch",))}, "the owner has disabled fetch in plugins.json."),
        (spec("fetch", group="bash"), {}, "the group bash is off. The owner can turn it on with /tools."),
        (FETCH, {"offered": ()}, "this agent was not given fetch."),
        (FETCH, {"access": Access(claimed_by=2)}, "the person who asked for it no longer has access."),
    ],
)
def test_an_unavailable_tool_is_refused_even_if_approved(tool, change, reason):
    owner = Caller(user_id=1, name="A", role=Role.OWNER)
    context = CallContext(call_id="c", conversation=Conversation(chat_id=1), caller=owner, by_hand=True)
    lenient = PolicyContext(is_approved=True, is_yolo=True)
    config = PolicyConfig(Permissions(), Plugins(), Access(claimed_by=1), offered={"fetch"})
    assert decide(FETCH, {}, context, lenient, config).verdict == "allow"
    assert decide(tool, {}, context, lenient, replace(config, **change)) == Decision("deny", reason)
