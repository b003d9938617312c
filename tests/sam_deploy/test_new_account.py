"""`dormouse deploy` and `destroy` with the real SAM, in an account with limits.

The stack is a small one with the real parameters and the real recipes of two layers, so that it builds in seconds.
"""

import contextlib
import json
import os
import re
import shutil

import click
import pytest

from dormouse_cli import project, template
from dormouse_cli.deploy import sam as sam_cli
from dormouse_cli.generate import layer_resources
from dormouse_cli.local.server import Server
from dormouse_cli.local.store import Store
from dormouse_cli.local.telegram.api import BotApi
from dormouse_cli.local.telegram.state import TelegramState
from dormouse_cli.main import main
from tests.sam_deploy.conftest import ROOT, TOOLS, Sam, running_ministack

RESOURCES = """
Resources:
  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      AttributeDefinitions: [{AttributeName: id, AttributeType: S}]
      KeySchema: [{AttributeName: id, KeyType: HASH}]
  Function:
    Type: AWS::Serverless::Function
    Properties:
      FunctionName: !Sub ${AWS::StackName}_large
      Runtime: python3.13
      Handler: index.handler
      InlineCode: pass
      MemorySize: !Ref MaxMemory
      Layers: [!Ref CoreLayer, !Ref TextLayer]
"""
OUTPUTS = """
Outputs:
  Link: {Value: "https://t.me/bot"}
  ApiId: {Value: bot}
  WebhookUrl: {Value: "https://bot.example/telegram"}
"""


def write_project(root):
    """The core layer has one library with a command, since that is what could make two builds differ."""
    (root / "layers/core/package").mkdir(parents=True)
    (root / "layers/core/package/__init__.py").write_text("VERSION = 1\n")
    pinned = re.search(r"^jmespath==.*\n(?: +--hash.*\n)+", (ROOT / "layers/core/requirements.txt").read_text(), re.M)
    (root / "layers/core/requirements.txt").write_text(pinned[0])
    shutil.copytree(ROOT / "layers/text", root / "layers/text")
    for name in layer_resources.BUILD_SCRIPTS:
        shutil.copy(ROOT / "layers" / name, root / "layers")
    head = template.default_path().read_text().partition("\nConditions:")[0]
    (root / "template.yaml").write_text(head + RESOURCES + layer_resources.render(root) + OUTPUTS)
    return root


class Account:
    """An account in ministack whose limits a test sets, and the `dormouse` command for it."""

    def __init__(self, sam, telegram_url, capfd):
        self.sam, self._telegram_url, self._capfd = sam, telegram_url, capfd
        self.questions, self.root = [], write_project(sam.folder / "project")

    def limit(self, **limits):
        (self.sam.folder / "limits.json").write_text(json.dumps(limits))

    def run(self, *arguments):
        self._capfd.readouterr()
        main([*arguments, "--stack", "small"], standalone_mode=False)
        return "".join(self._capfd.readouterr())

    def deploy(self, *arguments):
        return self.run(
            "deploy",
            "--verbose",
            f"--set=TelegramApiUrl={self._telegram_url}",
            "--set=ModelProvider=bedrock",
            *arguments,
        )

    def assemble(self, *_):
        for path, text in layer_resources.checksums(self.root).items():
            path.write_text(text)
        return self.root / "template.yaml"

    def stacks(self):
        listed = self.sam.client("cloudformation").describe_stacks()["Stacks"]
        return [each["StackName"] for each in listed if each["StackStatus"] != "DELETE_COMPLETE"]

    def memory(self):
        return self.sam.client("lambda").get_function_configuration(FunctionName="small_large")["MemorySize"]

    def versions(self, layer):
        listed = self.sam.client("lambda").list_layer_versions(LayerName=layer)["LayerVersions"]
        return sorted(each["Version"] for each in listed)

    def bucket(self):
        return self.sam.client("s3").list_buckets()["Buckets"][0]["Name"]

    def uploads(self):
        listed = self.sam.client("s3").list_object_versions(Bucket=self.bucket())
        return {each["Key"] for each in (*listed.get("Versions", ()), *listed.get("DeleteMarkers", ()))}


@pytest.fixture
def account(tmp_path, monkeypatch, capfd):
    (folder := tmp_path / "with a spåce").mkdir()
    sam, telegram_state = Sam(folder), TelegramState(Store(None))
    more = {"PATH": f"{os.environ['PATH']}{os.pathsep}{TOOLS / 'sam/bin'}", "SAM_CLI_POLL_DELAY": "0.5"}
    for name, value in (sam.environment | more | {"XDG_CACHE_HOME": str(folder)}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(folder)
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    sam_cli.folder_of("small").mkdir(parents=True)
    with running_ministack(sam), contextlib.closing(Server(BotApi(telegram_state))) as telegram:
        account = Account(sam, telegram.url, capfd)
        monkeypatch.setattr(project, "assemble", account.assemble)
        monkeypatch.setattr(
            click, "prompt", lambda question, **_: account.questions.append(question) or telegram_state.token
        )
        for name, value in (("bot-token", telegram_state.token), ("webhook-secret", "secret")):
            sam.client("ssm").put_parameter(Name=f"/dormouse/small/{name}", Value=value, Type="SecureString")
        yield account


def built_again(output):
    return set(re.findall(r"Cache is invalid.*\((\w+)\)", output))


def test_a_region_with_no_tenant_isolation_is_refused_before_any_build(account):
    account.limit(has_tenant_isolation=False, max_memory=512)
    with pytest.raises(click.ClickException, match=r"(?s)tenant isolation.*us-east-1 refused it.*another region"):
        account.deploy()
    assert (account.stacks(), list(sam_cli.folder_of("small").iterdir())) == ([], [])


def test_a_capped_account_gets_a_stack_whose_upgrades_publish_only_what_changed(account):
    functions, s3 = account.sam.client("lambda"), account.sam.client("s3")
    account.limit(max_memory=512)
    said = account.deploy()
    assert said.index("Going on with 512 MB") < said.index("Building")
    assert all(words in said for words in ("cannot open heavy pages", "Support Center", "--set MaxMemory=3008"))
    assert (account.memory(), len(account.questions), len(account.stacks())) == (512, 1, 2)  # The other is SAM's.
    first_uploads = account.uploads()

    # The cap is not lifted yet. Core has changed, and an earlier release has left a version behind.
    (account.root / "layers/core/package/__init__.py").write_text("VERSION = 2\n")
    for layer in ("small_text", "small_of_the_owner"):
        functions.publish_layer_version(
            LayerName=layer, Content={"S3Bucket": account.bucket(), "S3Key": min(first_uploads)}
        )
    s3.put_object(Bucket=account.bucket(), Key="small/notes.txt", Body=b"mine")
    account.limit(max_memory=1024)
    said = account.deploy("--set", "MaxMemory=3008", "--rotate", "token")
    assert "Deploying again, with 1024 MB" in said
    assert "cannot open heavy pages" not in said
    assert (account.memory(), len(account.questions), built_again(said)) == (1024, 2, {"CoreLayer"})
    assert (account.versions("small_text"), account.versions("small_of_the_owner")) == ([1], [1])
    [core] = account.versions("small_core")
    uploads = account.uploads()
    assert (core > 1, len(uploads), len(uploads & first_uploads)) == (True, 3, 1)

    # A plain upgrade keeps the cap. Both layers are built again, and come out the same.
    account.limit()
    with (account.root / "layers/build_layer.py").open("a") as script:
        script.write("# A change.\n")
    said = account.deploy()
    assert (account.memory(), built_again(said)) == (1024, {"CoreLayer", "TextLayer"})
    assert (account.versions("small_core"), account.versions("small_text"), account.uploads()) == ([core], [1], uploads)

    said = account.deploy("--set", "MaxMemory=3008")
    assert (account.memory(), built_again(said), "Support Center" in said) == (3008, set(), False)

    tables = account.sam.client("dynamodb")
    [table] = tables.list_tables()["TableNames"]
    backup = tables.create_backup(TableName=table, BackupName="mine")["BackupDetails"]["BackupArn"]
    assert backup in account.run("destroy", "--delete-data", "--yes")
    assert (account.versions("small_core"), account.versions("small_text")) == ([], [])
    assert (account.uploads(), tables.list_tables()["TableNames"]) == ({"small/notes.txt"}, [])


def test_a_first_stack_that_is_refused_after_the_trial_is_cleared_away_and_created_again(account, monkeypatch):
    account.limit()
    build = sam_cli.build
    monkeypatch.setattr(sam_cli, "build", lambda *places: (build(*places), account.limit(max_memory=512)))
    said = account.deploy()
    assert said.index("Deploying again, with 512 MB") < said.index("Clearing away")
    assert (account.memory(), len(account.questions)) == (512, 1)
    assert "35 days" in account.run("destroy", "--yes")
