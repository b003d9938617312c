"""Starts the pruning function once a day, after a change of the retention, and while it has work left."""

from dormouse import clock
from dormouse.retention.progress import FUNCTION, PROGRESS, Progress
from dormouse.retention.settings import DAY, RETENTION, Retention
from dormouse.runtime import aws
from dormouse.storage import config_table


def run() -> None:
    documents, now = config_table.Snapshot(RETENTION, PROGRESS), int(clock.now())
    progress = documents.read(Progress, PROGRESS)
    if not progress.defaults_from:
        progress = config_table.change(Progress, PROGRESS, lambda _: Progress(defaults_from=now, due=now + DAY))
    if progress.is_due(documents.read(Retention, RETENTION), now):
        aws.start_function(FUNCTION, '{"v": 1}')
