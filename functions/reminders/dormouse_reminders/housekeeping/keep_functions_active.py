"""Pings, once a week, the functions whose callers cannot wait for Lambda to reactivate them after long disuse."""

from dormouse import clock
from dormouse.mcp import management
from dormouse.monitoring.problems import SWEEP_STATE, SweepState
from dormouse.runtime import aws
from dormouse.storage import config_table
from dormouse_reminders.housekeeping.warm_functions import PING

FILE_OPENER = "iso_dormouse_open_file"
WEEK_SECONDS = 7 * 86_400


def run() -> None:
    """Pings them if a new week has begun since the previous sweep. It must run before this sweep stores its time."""
    swept_at = config_table.read(SweepState, SWEEP_STATE).swept_at
    if swept_at and swept_at // WEEK_SECONDS < clock.now() // WEEK_SECONDS:
        aws.start_function(management.KEEPER, PING)
        aws.start_function(FILE_OPENER, PING, TenantId="sweep")
        aws.start_function("eraser", PING)
        aws.start_function("accounts", PING)
        aws.start_function("tool_dormouse_index_history", PING)
