"""“Always” stores no rule that is as wide as an interpreter."""

import pytest

from dormouse.configuration.plugins import McpServer
from dormouse.identity import Caller, Conversation, Role
from dormouse.mcp.listing import ListedTool
from dormouse.policy import wording
from dormouse.policy.rules import Permissions, Rule
from dormouse.tools.wire import CallContext
from dormouse_agent import catalogue
from dormouse_agent.adapters.stores import mcp_tools
from dormouse_agent.policy.decision import PolicyContext
from tests.support.policy import decide_by_rules

TOOLS = catalogue.load()


def judge(spec, rules=(), granted=(), marked=False, **arguments):
    owner, here = Caller(user_id=1, name="A", role=Role.OWNER), Conversation(chat_id=1)
    context = CallContext(
        call_id="c", conversation=here, caller=owner, marked=marked, seen={"page": "https://a.example"}
    )
    known = PolicyContext(has_allowlist=False, granted=granted)
    return decide_by_rules(spec, arguments, context, known, Permissions(rules=rules))


def test_an_interpreter_or_a_wrapper_gets_no_rule_and_a_task_only_that_command():
    commands = (
        "python; python3.12 -c 'print(1)'; /usr/bin/python3 -; .venv/bin/python -i x.py; python -m timeit x; "
        "python -m pdb x.py; python /dev/stdin; python /usr/lib/timeit.py; bash; sh -c ls; bash -lc ls; node -e 1; "
        "perl -e 1; ruby -e 1; env ls; /usr/bin/env python x.py; xargs ls; npx cowsay; uvx ruff; uv run pytest; "
        "awk 1 f; ssh host ls; timeout 5 ls; nohup ls; git -c a=b log; npm exec x; docker run x; go run x.go; "
        "source x; eval ls; newlang; cat x | python"
    )
    for command in commands.split("; "):
        decision = judge(TOOLS["bash"], command=command)
        assert (decision.verdict, decision.grants) == ("ask", ()), command
        assert judge(TOOLS["bash"], granted=decision.task_grants, command=f"{command} more").verdict == "ask", command
    assert judge(TOOLS["bash"], command="A=1 ls").grants == ()


@pytest.mark.parametrize(
    ("approved", "covered", "other"),
    [
        ("python report.py", "python report.py --month 3", "python -c 'print(1)'"),
        ("python3 -m pytest", "python3 -m pytest -x tests", "python3 -m timeit x"),
        ("bash build.sh", "bash build.sh fast", "bash -c id"),
        ("./build.sh", "./build.sh fast", "./other.sh"),
        ("mkdir a", "mkdir -p b/c", "mkdir a; sh"),
        ("find . -name a -delete", "find . -name a -delete", "find . -exec sh -c id ';'"),
        ("printf -v a b", "printf -v a b", "printf -v 'a[$(id)]' b"),
        ("tar xf a.tar", "tar xf a.tar", "tar xf a.tar --to-command=sh"),
        ("sed -i s/a/b/ f", "sed -i s/a/b/ f", "sed -i '1e id' f"),
        ("pip install rich", "pip install rich", "pip install other"),
        ("git push origin", "git push -u origin main", "git push --receive-pack=sh ."),
        ("git clone a", "git clone --depth 1 b", "git clone -u sh b"),
        ("git config user.name A", "git config user.name A", "git config alias.x '!sh'"),
        ("make test", "make test -j2", "make test SHELL=python"),
        ("npm run build", "npm run build -- --fast", "npm run build --script-shell=python"),
    ],
)
def test_a_rule_covers_the_same_work_and_no_other_program(approved, covered, other):
    rules = judge(TOOLS["bash"], command=approved).grants
    verdicts = [judge(TOOLS["bash"], rules, command=each).verdict for each in (approved, covered, other)]
    assert verdicts == ["allow", "allow", "ask"]


def test_a_wide_rule_that_the_owner_wrote_keeps_its_meaning():
    for pattern, command in (("python *", "python -c 1"), ("git *", "git -c a=b push --exec=x")):
        assert judge(TOOLS["bash"], [Rule(level="allow", pattern=pattern)], command=command).verdict == "allow"
    assert wording.describe(Rule(level="allow", pattern="python *")).endswith("which can run anything")


def test_on_a_node_it_covers_only_the_very_command():
    call = {"action": "run", "node": "laptop"}
    rules = judge(TOOLS["nodes"], **call, command="python3").grants
    assert judge(TOOLS["nodes"], rules, **call, command="python3 -c 1").verdict == "ask"


def test_a_tool_that_evaluates_code_can_be_allowed_only_for_a_task():
    def of_server(name, *parameters):
        schema = {"properties": {each: {} for each in parameters}}
        listed = ListedTool(name=f"mcp__shell__{name}", own_name=name, description="", input_schema=schema)
        return mcp_tools._spec(listed.name, McpServer(name="shell", allowed_tools=(), enabled=True), listed)

    servers = of_server("run_code"), of_server("executeQuery"), of_server("REMOTE_BASH_TOOL"), of_server("do", "script")
    for spec in (TOOLS["browser_eval"], *servers):
        decision = judge(spec, marked=True)
        assert decision.task_grants and not decision.grants, spec.name
    assert judge(of_server("redeem_coupon", "code")).grants
