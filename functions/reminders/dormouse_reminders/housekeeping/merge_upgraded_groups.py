"""Once a day, has the control function merge whatever is still stored under the new id of an upgraded group."""

from dormouse import clock
from dormouse.configuration import group_upgrades
from dormouse.identity import Record
from dormouse.storage import config_table

MERGED_ID = "groups-merged"
DAY = 86_400


class LastMerge(Record):
    """The stored time at which the sweep last asked for a merge."""

    at: int = 0


def run() -> None:
    if clock.now() - config_table.read(LastMerge, MERGED_ID).at >= DAY:
        group_upgrades.request_merge("all")
        config_table.write(MERGED_ID, LastMerge(at=int(clock.now())), lasts=2 * DAY)
