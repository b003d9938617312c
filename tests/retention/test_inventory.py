"""docs/retention.md lists all that is stored. The run of every tool is checked against it too."""

import json
import re
import zipfile
from pathlib import Path

import pytest

from dormouse.telegram.menu import COMMANDS
from dormouse_cli import template
from tests.compatibility.surface import RELEASES
from tests.support import inventory
from tests.support.retention import keep, prune

RESOURCES = template.load()["Resources"]


def test_every_table_is_listed():
    assert sorted(inventory.listed_keys()) == sorted(inventory.SCHEMAS)


def test_the_buckets_fixed_periods_are_the_templates():
    rules = RESOURCES["Bucket"]["Properties"]["LifecycleConfiguration"]["Rules"]
    fixed = {rule["Prefix"]: rule["ExpirationInDays"] for rule in rules if "Prefix" in rule}
    assert f"| A job's steps | {fixed.pop('journal/job:')} days" in inventory.PAGE
    rows = ((row[0].strip("`"), re.match(r"(\d+) days", row[2])) for row in inventory.rows("The bucket"))
    assert {prefix: int(days[1]) for prefix, days in rows if days} == fixed


def test_every_folder_that_a_role_may_write_in_is_listed():
    listed = {prefix.partition("/")[0] for row in inventory.rows("The bucket") for prefix in inventory.patterns(row[0])}
    assert set(re.findall(r"\$\{Bucket\.Arn\}/(\w+)", json.dumps(RESOURCES))) == listed


def test_what_commands_the_sweep_and_pruning_write_is_listed(bot):
    bot.chat("Hello", "Hello.")
    bot.chat("Hello", by=bot.person(77, "Bo"))
    for command in (*COMMANDS, "allow user 77", "verbose 2", "timezone Berlin", "budget daily 3", "secret set A a.com"):
        bot.chat(f"/{command}")
    keep(bot, "history 1")
    prune(bot, after_days=2)
    assert inventory.unlisted_writes(bot) == []


@pytest.mark.parametrize("release", RELEASES)
def test_what_earlier_releases_stored_is_listed(release):
    with zipfile.ZipFile(Path(__file__).parents[1] / "compatibility" / release / "backup.zip") as backup:
        manifest = json.loads(backup.read("manifest.json"))
        tables = {kind: backup.read(each["path"]).splitlines() for kind, each in manifest["tables"].items()}
    items = [(kind, json.loads(line)) for kind, lines in tables.items() for line in lines]
    assert inventory.unlisted(items, manifest["files"]) == []


def test_a_new_kind_of_item_or_file_is_noticed():
    items = [("messages", {"scope": 1, "key": "draft:1"}), ("inbox", {"lane": "later:1", "id": "1"})]
    found = inventory.unlisted(items, ["chats/1/drafts/a", "drafts/a", "chats/1/renders/a"])
    assert found == ["chats/1/drafts/a", "drafts/a", "inbox later:1", "messages draft:1"]
