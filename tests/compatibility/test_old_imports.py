"""Every import from `dormouse` that worked in an earlier release still does."""

import json
import subprocess
import sys
from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest

from dormouse import aliases
from dormouse.credentials import secret_cache
from dormouse.messaging.entry import MessageContent
from dormouse.storage import bucket
from tests.compatibility import surface

HERE = Path(__file__).parent
OLD_TOOL = '''
from dormouse import config, files, settings
from dormouse.access import ACCESS, Access
from dormouse.identity import Role
from dormouse.money import tab
from dormouse.money.prices import Use
from dormouse.tools.declaration import tool
from dormouse.tools.spec import Effect
from dormouse.tools.wire import CallContext
import dormouse.secrets, json, sys

@tool(effect=Effect.READ_ONLY, role=Role.OWNER)
def paid(context: CallContext) -> str:
    """Spend something."""
    tab.add(Use(services={"brave_search": 2}))
    return dormouse.secrets.BOT_TOKEN

print(json.dumps(paid(json.loads(sys.argv[1]), None)))
'''
THREADS = """
import dormouse, threading
from concurrent.futures import ThreadPoolExecutor

def find(barrier=threading.Barrier(4)):
    barrier.wait()
    from dormouse.zones import find_zone
    return find_zone.__name__

with ThreadPoolExecutor(4) as pool:
    print({each.result() for each in [pool.submit(find) for _ in range(4)]})
"""


@pytest.mark.parametrize("release", surface.RELEASES)
def test_every_name_that_it_defined_can_be_imported_from_the_same_path(release):
    recorded = json.loads((HERE / release / "core-names.json").read_bytes())
    assert sum(map(len, recorded.values())) > 500
    gone = [
        f"{path}.{name}" for path, names in recorded.items() for name in names if not hasattr(import_module(path), name)
    ]
    assert gone == []


def test_every_alias_leads_somewhere_and_hides_nothing():
    defined = surface.core_names(HERE.parents[1])
    for old, new in aliases.MOVED.items():
        assert f"dormouse.{old}" not in defined
        assert import_module(f"dormouse.{old}").__name__ == f"dormouse.{new}"
    for path, names in aliases.RENAMED.items():
        module = import_module(f"dormouse.{path}")
        for old in names:
            assert old not in defined[module.__name__]
            assert attrgetter(old)(module) is not None


def test_an_old_name_is_the_same_object_and_sees_changes(monkeypatch):
    assert import_module("dormouse.files") is bucket
    assert import_module("dormouse.entry").Said is MessageContent
    monkeypatch.setattr(secret_cache, "reloaded_at", 7.0)
    assert import_module("dormouse.secrets").reloaded_at == 7.0


def test_an_old_method_or_field_is_the_new_one():
    report = import_module("dormouse.money.report").Month(counters={"all": {"month": 5}})
    assert report.pots is report.counters
    payer = import_module("dormouse.money.budget").Payer(None, "1:0", None)
    assert payer.pots == payer.cap_groups


def test_threads_can_import_an_old_path_at_once():
    done = subprocess.run([sys.executable, "-c", THREADS], capture_output=True, text=True)
    assert done.stdout.strip() == "{'find_zone'}", done.stderr


def test_a_name_that_never_existed_fails_as_usual():
    with pytest.raises(ModuleNotFoundError):
        import_module("dormouse.nothing")
    with pytest.raises(AttributeError, match="Nothing"):
        _ = import_module("dormouse.entry").Nothing


def test_a_tool_with_old_imports_runs_in_a_new_process():
    context = {"call_id": "c", "conversation": {"chat_id": 1}, "caller": {"user_id": 1, "name": "A", "role": "owner"}}
    event = {"tool": "paid", "arguments": {}, "context": context, "start_by": 2**40, "overflow_url": ""}
    done = subprocess.run([sys.executable, "-c", OLD_TOOL, json.dumps(event)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout.splitlines()[-1])
    assert (result["text"], result["spent"][0]["services"]) == ("bot-token", {"brave_search": 2})
