"""Calling functions with nothing to do, so that they are ready when there is."""

import json

from dormouse import clock
from dormouse.mcp import management
from dormouse.monitoring.problems import WATCH, SweepState
from dormouse.runtime import aws
from dormouse.storage import config_table

KEPT_WARM = ("webhook", "agent", "control")
FILE_OPENER = "iso_dormouse_open_file"
WEEK_SECONDS = 7 * 86_400
PING = json.dumps({"v": 1, "warm": True})


def keep_warm() -> None:
    for function in KEPT_WARM:
        aws.start_function(function, PING)


def keep_active() -> None:
    """Calls, once a week, the functions whose callers cannot wait for Lambda to reactivate them.

    It must run before the sweep stores its time.
    """
    swept_at = config_table.read(SweepState, WATCH).swept_at
    if swept_at and swept_at // WEEK_SECONDS < clock.now() // WEEK_SECONDS:
        aws.start_function(management.KEEPER, PING)
        aws.start_function(FILE_OPENER, PING, TenantId="sweep")
