"""Who can touch what, by the template."""

import re

import pytest

from dormouse_cli import template
from dormouse_cli.generate import access_table
from dormouse_cli.local.aws.iam import Roles

DOCUMENT = template.load()
STACK = template.Template(DOCUMENT, "s", "", {})
FUNCTIONS = STACK.resources("AWS::Serverless::Function")
NAMES = {id_: function["FunctionName"].removeprefix("s_") for id_, function in FUNCTIONS.items()}
ROLES = Roles(STACK)
ISOLATED = {id_ for id_, function in FUNCTIONS.items() if "TenancyConfig" in function}
PAGE = (template.default_path().parent / "docs/safety.md").read_text()
PARSERS = {
    f"s-{name}Layer"
    for name in (
        "Documents",
        "Heic",
        "Pictures",
        "Html",
        "Charts",
        "Chromium",
        "Duckdb",
        "Writing",
        "Workspace",
        "Wasm",
    )
}
CONFIG = STACK.arn("ConfigTable")
SECRETS = f"arn:aws:ssm:{template.REGION}:{template.ACCOUNT}:parameter/dormouse/s/"


def allowed(action, resource, key=""):
    return {NAMES[id_] for id_ in FUNCTIONS if ROLES.allow(id_, action, resource, key)}


def writers(key):
    return {name for action in ("Put", "Update", "Delete") for name in allowed(f"dynamodb:{action}Item", CONFIG, key)}


def test_only_isolated_functions_have_a_parser_or_run_programs():
    assert {id_ for id_, function in FUNCTIONS.items() if PARSERS & set(function["Layers"])} == ISOLATED - {
        "ToolDormouseOpenSkillFunction"
    }  # That opens a zip, which needs no layer.


@pytest.mark.parametrize("logical_id", FUNCTIONS)
def test_an_isolated_function_has_only_its_own_log_group_and_no_other_has_that(logical_id):
    function = FUNCTIONS[logical_id]
    role = STACK.properties(function["Role"].rpartition("/s-")[2])
    group = "IsolatedLogs" if logical_id in ISOLATED else "Logs"
    assert function["LoggingConfig"] == {"LogGroup": STACK.name(group)}
    assert role["ManagedPolicyArns"] == [STACK.name(f"{group}Policy")]
    assert [each["Resource"] for each in STACK.properties(f"{group}Policy")["PolicyDocument"]["Statement"]] == [
        STACK.arn(group)
    ]
    assert logical_id not in ISOLATED or "Policies" not in role
    assert not ROLES.allow(logical_id, "logs:FilterLogEvents", STACK.arn("IsolatedLogs"))


@pytest.mark.parametrize(
    ("secret", "readers"),
    [
        ("anthropic-key", {"agent", "tool_web_search"}),
        ("speech-to-text-key", {"agent"}),
        ("text-to-speech-key", {"tool_tts"}),
        ("named/BANK_TOKEN", {"vault", "mcp_keeper"}),
        ("mcp/mail/PASSWORD", {"vault", "mcp_keeper"}),
        ("sign-ins/mail/1-0", {"tool_mcp", "mcp_keeper"}),
    ],
)
def test_who_can_read_a_secret(secret, readers):
    assert allowed("ssm:GetParameter", SECRETS + secret) == readers


@pytest.mark.parametrize(
    ("kind", "readers"), [("mail", {"tool_mail_read", "tool_mail_send"}), ("calendar", {"tool_calendar"})]
)
def test_only_the_tools_of_an_account_can_read_its_password(kind, readers):
    parts = f"accounts/{kind}/77/a1b2c3".split("/")
    assert allowed("ssm:GetParameter", SECRETS + "/".join(parts)) == readers
    # Listing a folder also gives the values of all that is below it.
    for path in ("/".join(parts[:length]) for length in range(len(parts) + 1)):
        for action in ("GetParameters", "GetParametersByPath", "GetParameterHistory"):
            assert not allowed(f"ssm:{action}", SECRETS + path) | allowed(f"ssm:{action}", SECRETS[:-1])


def test_only_the_agent_can_ask_the_vault():
    assert allowed("lambda:InvokeFunction", STACK.arn("VaultFunction")) == {"agent"}


@pytest.mark.parametrize(
    ("key", "others"),
    [
        ("access", set()),
        ("hooks", set()),
        ("budget", set()),
        ("modes:1001", set()),
        ("ticket:dormouse.vault.SecretForm:1", {"web"}),
        ("permissions", {"dashboard"}),
        ("api-tokens", {"dashboard"}),
        ("plugins", {"tool_gateway"}),
        ("chat:1001", {"webhook"}),
        ("person:1001", {"eraser"}),
        ("an-item-of-tomorrow", set()),
    ],
)
def test_who_can_write_a_config_item(key, others):
    assert writers(key) == {"control"} | others


def test_only_control_can_make_a_link_that_signs_in_or_sets_a_secret():
    for kind in ("api_tokens.SignIn", "vault.SecretForm", "events.SourceForm", "nodes.registry.NodeInvitation"):
        assert allowed("dynamodb:PutItem", CONFIG, f"ticket:dormouse.{kind}:1") == {"control"}


def test_the_table_in_the_docs_is_the_templates():
    assert access_table.rewrite(PAGE, DOCUMENT) == PAGE
    rows = {cells[0]: cells[1:] for line in PAGE.splitlines() if (cells := [c.strip() for c in line.split("|")[1:-1]])}
    for kind in ("Journal", "Memory", "Messages", "Inbox"):
        changes = (allowed(f"dynamodb:{verb}Item", STACK.arn(f"{kind}Table")) for verb in ("Put", "Update", "Delete"))
        assert set(rows[f"Table {kind}"][1].split(", ")) == set().union(*changes)
    assert set(rows["Secret `bot-token`"][0].split(", ")) == allowed("ssm:GetParameter", SECRETS + "bot-token")
    assert set(rows["Log group IsolatedLogs"][1].split(", ")) == {NAMES[id_] for id_ in ISOLATED}


def test_a_new_grant_shows_in_the_table():
    document = template.load()
    statements = document["Resources"]["CanvasRole"]["Properties"]["Policies"][0]["PolicyDocument"]["Statement"]
    statements.append(
        {"Effect": "Allow", "Action": "dynamodb:DeleteItem", "Resource": {"Fn::GetAtt": "JournalTable.Arn"}}
    )
    statements.append({"Effect": "Allow", "Action": "ec2:RunInstances", "Resource": "*"})
    table = access_table.render(document)
    assert re.search(r"\| Table Journal \|.*\| agent, canvas\b", table)
    assert "| Service `ec2` |  | canvas |" in table
