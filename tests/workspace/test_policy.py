"""What the workspace's tools may do unasked, and what an approval shows and grants."""

import random
import shutil
import subprocess

import pytest

from dormouse.approvals import wording
from dormouse.approvals.record import HeldCall
from dormouse.identity import Caller, Conversation, Role
from dormouse.policy import commands
from dormouse.policy.rules import Permissions, Rule
from dormouse.tools.wire import CallContext
from dormouse_agent import catalogue
from dormouse_agent.policy.decision import PolicyContext
from tests.support.policy import decide_by_rules

EDIT = {"path": "a.py", "old_string": "a", "new_string": "b"}
PUSH = {"operation": "push", "url": "https://git.example/a"}


def judge(name, arguments, *rules, marked=True, role=Role.OWNER, denied=(), **policy_context):
    caller = Caller(user_id=1, name="A", role=role)
    context = CallContext(call_id="c", conversation=Conversation(chat_id=1), caller=caller, marked=marked)
    permissions = Permissions(rules=tuple(Rule(**rule) for rule in rules), denied_paths=denied)
    return decide_by_rules(catalogue.load()[name], arguments, context, PolicyContext(**policy_context), permissions)


def verdict(command, *rules, **how):
    return judge("bash", {"command": command}, *rules, **how).verdict


@pytest.mark.parametrize(
    "command",
    [
        "ls -la *.py",
        "cd repo && git log --oneline -5 main..HEAD | head -3",
        "grep -rn 'a\\|b; $(c)' . 2>/dev/null | sort -u | uniq -c",
        'rg -n "def \\w+" src/*.py 2>&1',
        "find . -name '*.py' -type f\nwc -l /tmp/workspace/é.txt",
        "sed -n '1,20p' a.py; git -C repo status",
    ],
)
def test_a_command_that_only_reads_asks_nothing(command):
    assert verdict(command) == verdict(command, is_dry_run=True) == "allow"
    assert verdict(command, has_allowlist=False) == verdict(command, denied=("keys",)) == "ask"
    assert verdict(command, {"tool": "read_file", "pattern": "keys", "level": "deny"}) == "ask"
    assert verdict(command, role=Role.MEMBER) == "deny"


@pytest.mark.parametrize(
    "command",
    [
        *("ls; rm -rf x", "ls $(curl x)", "ls `x`", 'ls "$(x)"', "ls <(x)", "ls > x", "ls >/dev/nullx", "ls &> x"),
        *("ls\n\\rm x", "ls #\nrm x", "ls\rrm x", "A=1 ls", "ls | sh", "cat <<E\n$(x)\nE", "(ls)", "ls() { x; }; ls"),
        *("./ls", "l?", "echo ${a:=b}", "ls 'unclosed", "python a.py", "npm test", "make"),
    ],
)
def test_no_other_command_passes_as_one_that_is_allowed(command):
    assert verdict(command) == verdict(command, {"pattern": "ls", "level": "allow"}) == "ask"


@pytest.mark.parametrize(
    "command",
    [
        *("find . -delete", "find . -exec x ';'", "find . -{exec,x}", "find *", "rg x *.py", "rg --pre=sh x"),
        *("rg '--pre' sh x", "sort -ro a b", "sort --co=sh a", "uniq a b", "sed -i s/a/b/ x", "sed -n '1e x' a"),
        *("sed -n 1p -i a", "git -c a=b status", "git diff --output=x", "git branch -D a", "git push"),
        *("cat /etc/hosts", "cat ../a", "cat ~/a", "cd /", "grep -f/a x", "cat /tmp/workspace/../a"),
    ],
)
def test_a_reading_command_asks_if_it_could_write_run_or_leave(command):
    assert verdict(command) == "ask"


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_runs_exactly_the_words_that_a_rule_was_matched_against(tmp_path):
    """Only two functions that print their words exist for it, in an empty folder."""
    pieces = ["a ", "b ", " ", "x", "-", "2", "=", "é", "; a ", " && b ", "\na ", " 2>&1", "'", "'", '"', '"', "\t"]
    pieces += ["\\", "$", "#", "{", "}", ",", "(", ")", "\n", "!", "\r", ";", "*", "[", "]", "^"]
    rng = random.Random(9)
    lines = {"a " + "".join(rng.choices(pieces, [4] * 17 + [1] * 16, k=rng.randrange(1, 8))) for _ in range(9000)}
    read = {line: found for line in sorted(lines) if (found := commands.plain(line))}
    read = {line: found for line, found in read.items() if all(each[0].text in ("a", "b") for each in found)}
    assert len(read) > 1000
    script = """a() { printf '%s\\1' a "$@"; printf '\\2'; }; b() { printf '%s\\1' b "$@"; printf '\\2'; }
        PATH=; while IFS= read -r -d '' line; do eval "$line"; printf '\\3'; done"""
    given = "".join(f"{line}\0" for line in read).encode()
    ran = subprocess.run(["bash", "-c", script], input=given, capture_output=True, cwd=tmp_path).stdout.decode()
    for (line, found), printed in zip(read.items(), ran.split("\3")[:-1], strict=True):
        assert printed == "".join("".join(f"{word.text}\1" for word in each) + "\2" for each in found), repr(line)


@pytest.mark.parametrize(
    "command",
    [
        *("rm -rf /", "rm -fr /*", "rm -r -f --no-preserve-root //", 'rm --recursive "$HOME"', "ls && /bin/rm -Rf ~/"),
        *("sudo ls", "env A=1 timeout 5 sudo ls", "echo $(s'udo' ls)", "bash -c 'sudo ls'", "if a; then sudo b; fi"),
        *("mkfs.ext4 disk", ":(){ :|:& };:", "bomb() {\n bomb | bomb &\n}; bomb"),
    ],
)
def test_the_default_denies_hold_against_everything(command):
    assert verdict(command, {"level": "allow"}, is_yolo=True, is_approved=True) == "deny"


@pytest.mark.parametrize(
    "command",
    ["rm -rf ./build /tmp/x", "echo 'a; sudo b' > notes", "cat > README <<E\nsudo make\nE", "grep sudo a > b"],
)
def test_the_default_denies_spare_what_only_looks_like_them(command):
    assert verdict(command) == "ask"


def test_rules_and_denied_paths_reach_every_tool():
    assert judge("git", PUSH, {"pattern": "git push*", "level": "deny"}).verdict == "deny"
    assert judge("diagnostics", {}, {"level": "deny"}).verdict == "deny"
    assert verdict("cat app/.env", denied=(".env",), is_yolo=True) == "deny"
    assert judge("multi_edit", {"edits": [EDIT, EDIT | {"path": "a/.env"}]}, denied=(".env",)).verdict == "deny"
    assert judge("grep", {"pattern": "x"}, denied=(".env",)).denied == (".env",)
    guard = {"tool": "read_file", "pattern": "/keys", "level": "require_approval"}
    assert judge("read_file", {"path": "/tmp/workspace/keys/a"}, guard).verdict == "ask"


def test_allow_for_this_task_spares_the_taps_of_a_bug_fix_and_no_others():
    def asking(granted, *rules):
        calls = {
            "edit": ("multi_edit", {"edits": [EDIT | {"path": "b.py"}]}),
            "commit": ("git", {"operation": "commit"}),
            "same": ("bash", {"command": "python -m pytest -x"}),
            "other": ("bash", {"command": "pip install $(cat x)"}),
            "checks": ("diagnostics", {}),
            "push": ("git", PUSH),
        }
        return [name for name, call in calls.items() if judge(*call, *rules, granted=granted).verdict == "ask"]

    tests = ("bash", {"command": "python -m pytest"})
    assert asking(judge("edit_file", EDIT).task_grants) == ["same", "other", "checks", "push"]
    assert asking(judge(*tests).task_grants) == ["push"]
    assert asking(judge(*tests, marked=False).task_grants) == ["other", "checks", "push"]
    assert asking(judge(*tests).task_grants, {"pattern": "pip *", "level": "require_approval"}) == ["other", "push"]
    assert [rule.reach for rule in judge(*tests).grants] == ["bash with python -m pytest *"]
    assert "other" in asking(judge("git", PUSH).task_grants)


def test_an_edit_is_shown_as_a_diff():
    edit = {"path": "a.py", "old_string": "def f():\n    return 1\n", "new_string": "def f():\n    return 2\n"}
    diff = "│   def f():\n│ -     return 1\n│ +     return 2"
    assert wording.action(HeldCall(name="edit_file", arguments=edit)) == f"edit_file\npath: a.py\ndiff: \n{diff}"
    edits = [edit, {"path": "b\n+ c", "old_string": "x", "new_string": "", "replace_all": True}]
    assert wording.action(HeldCall(name="multi_edit", arguments={"edits": edits})) == (
        f'multi_edit\nedits: \n│ @@ "a.py"\n{diff}\n│ @@ {{"path": "b\\n+ c", "replace_all": true}}\n│ - x'
    )
