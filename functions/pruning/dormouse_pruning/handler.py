"""The pruning function's entry point: goes on with the day's pass over all that is stored.

The sweep starts it, and starts it again until the pass is over. Any part of a pass is safe to repeat.
"""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from dormouse import clock
from dormouse.log import logger
from dormouse.retention.progress import PROGRESS, Part, Progress
from dormouse.retention.settings import DAY, RETENTION, Retention
from dormouse.runtime import env_vars
from dormouse.storage import config_table
from dormouse_pruning import chats, journals
from dormouse_pruning.run import PausedError, Run

env_vars.require(env_vars.BUCKET, env_vars.TURNS_QUEUE, *map(env_vars.table, ("config", "journal", "messages")))


@logger.inject_lambda_context(clear_state=True)
def handler(event: dict[str, Any], context: LambdaContext) -> None:
    documents = config_table.Snapshot(RETENTION, PROGRESS)
    retention, run = documents.read(Retention, RETENTION), Run(documents.read(Progress, PROGRESS))
    if not run.progress.defaults_from or not run.progress.is_due(retention, clock.now()):
        return
    if run.progress.part is None or retention != run.progress.retention:
        run.advance(retention=retention, due=int(clock.now()) + DAY, has_woken=False)
        latest = run.cutoffs(None)
        _enter(run, "journals" if latest.history or latest.workspaces or latest.has_files else None)
    try:
        _go_on(run)
    except PausedError:
        logger.info("Pruning goes on after the next sweep", part=run.progress.part)
    run.save()
    if run.deleted:
        logger.info("Pruned", deleted=run.deleted)


def _go_on(run: Run) -> None:
    if run.progress.part == "journals again":
        journals.prune(run)
        _enter(run, None)
    if run.progress.part == "journals":
        journals.prune(run)
        _enter(run, "scopes")
    if run.progress.part == "scopes":
        chats.prune_scopes(run)
        _enter(run, "polls")
    chats.discard_copies(run)
    if run.progress.part == "polls":
        chats.prune_polls(run)
        # This is left to the next run, by when the agent has ended the stretches that it was asked to.
        _enter(run, "journals again" if run.progress.has_woken else None)


def _enter(run: Run, part: Part | None) -> None:
    run.advance(part=part, place="", seq=0)
