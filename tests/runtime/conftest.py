"""Fixtures that run functions from what `sam build` made, against the local stack's AWS with IAM enforced."""

import time
from functools import partial

import pytest

from tests.runtime.emulator import Artifacts, Emulators
from tests.runtime.memory import MemoryMeter
from tests.sam_deploy.conftest import built, sam  # noqa: F401
from tests.support.harness import Harness, Reader

meter = MemoryMeter()


def pytest_collection_modifyitems(items):
    for item in items:
        item.add_marker(pytest.mark.timeout(1800))


def pytest_terminal_summary(terminalreporter):
    terminalreporter.section("peak memory (PSS) of the functions that ask for more than 512 MB")
    for line in meter.report():
        terminalreporter.line(line)


@pytest.fixture(scope="session")
def artifacts(sam, built):  # noqa: F811
    return Artifacts(sam.built)


@pytest.fixture(scope="session")
def harness(artifacts):
    """The local stack, with each function under Lambda's runtime in place of the usual worker."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dormouse_cli.local.stack.Processes", partial(Emulators, artifacts))
        patch.setattr("tests.support.harness.WAIT_SECONDS", 240)
        # These functions do not follow the test clock, so people take real time to read.
        patch.setattr(Harness, "person", lambda bot, *who: Reader(bot.telegram_state, *who, time.sleep))
        harness = Harness()
        with harness.stack:
            meter.watch(harness.stack.processes, harness.stack.stopping)
            harness.reset()
            yield harness
